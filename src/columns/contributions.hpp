#pragma once

// Finding the columns that rows/parts.hpp writes.

#include "columns/source.hpp"

namespace errprop {

std::optional<std::size_t> column_named(const Source& table, const std::string& name);

/// By the order of its columns, which a catalogue's flux_flag doesn't share.
bool is_written_by_errprop(const Source& table, std::size_t column);

/// A column that holds the contribution of one source to another column.
struct Contribution {
  std::string source;
  std::size_t column;
  std::optional<std::size_t> dof;
};

/// Those named as the column is, with `infix` and a source after that: "_shared_" or "_from_".
std::vector<Contribution> contributions_to(const Source& table, std::size_t column,
                                           std::string_view infix);

/// In some of the first rows.
bool has_dof(const Source& table, const Contribution& part, double dof);

struct EstimateDof {
  double value;
  bool is_whole;  ///< all of the own error rests on the estimate
};

/// Where a column's own error rests on the same estimate as some shared ones, as a new reading does
/// on the scatter of its fit. `name` has a column NAME_own. The total then has fewer dof than
/// separate estimates would give it.
std::optional<EstimateDof> dof_of_one_estimate(const Source& table, const std::string& name,
                                               const std::vector<Contribution>& shared);

}  // namespace errprop
