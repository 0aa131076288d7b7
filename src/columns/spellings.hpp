#pragma once

// How tables name the columns that go with a value: its uncertainties, correlations and flags.

#include <optional>
#include <string>
#include <vector>

#include "columns/source.hpp"

namespace errprop {

/// One uncertainty of a column.
struct ErrorColumns {
  std::size_t plus;
  std::optional<std::size_t> minus;
  double k = 1;       ///< how many standard uncertainties the cells hold
  std::string label;  ///< "stat", "syst" and the like, where there are several
  std::optional<std::size_t> dof;
};

struct ErrorSearch {
  std::vector<ErrorColumns> found;
  std::vector<std::size_t> rivals;     ///< several that could each be it, or one side alone
  std::optional<std::size_t> suspect;  ///< where none is found: a column that might be one
};

/// The columns named `stem` within a pattern such as "{}_err": those that match in case, if any do.
std::vector<std::size_t> columns_matching(const Source& table, std::string_view pattern,
                                          std::string_view stem);

/// `used` are the columns that the job names itself, and which are therefore no suspects.
ErrorSearch find_errors(const Source& table, std::size_t column,
                        const std::vector<std::size_t>& used);

/// The column that marks those of its rows which are only limits.
std::optional<std::size_t> find_limit_flag(const Source& table, std::size_t column);

struct CorrelationColumn {
  std::size_t a;  ///< places among `uncertain`
  std::size_t b;
  std::size_t column;
  bool is_sure;  ///< else it is a covariance, or doesn't say of which pair it is
};

/// Those of any two of some columns.
std::vector<CorrelationColumn> find_correlations(const Source& table,
                                                 const std::vector<std::size_t>& uncertain,
                                                 const std::vector<std::size_t>& used);

}  // namespace errprop
