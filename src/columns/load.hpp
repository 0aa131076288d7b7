#pragma once

// Whole columns in memory, for a fit, for readings or for a matrix.

#include "columns/groups.hpp"
#include "language/statement.hpp"
#include "rows/series.hpp"

namespace errprop {

struct LoadedGroups {
  GroupIndex index;
  std::vector<std::vector<Series>> series;  ///< by group, and by input
};

/// Of some inputs that `bind_columns` has seen. Their uncertainties may be computed from the values
/// among `others`.
Problem problem_of_series(std::vector<Statement> inputs, const std::vector<Statement>& others);

/// Adds a block's rows to each series, and returns the faults of those that it leaves out.
using SeriesReader =
    std::move_only_function<std::vector<Fault>(const ColumnBlock&, std::vector<Series>&)>;

/// `count` series. Each thread makes its own reader. Without key columns there is one group.
LoadedGroups load_rows(Source& table, const Problem& problem, std::size_t count,
                       const std::vector<std::size_t>& key_columns, const Options& options,
                       const std::function<SeriesReader()>& make_reader);

/// A series for each input. A row that lacks one of their cells is left out, with a note.
/// `with_digits` keeps those that a double loses.
LoadedGroups load_inputs(Source& table, const Problem& problem,
                         const std::vector<std::size_t>& key_columns, const Options& options,
                         bool with_digits = false);

/// Likewise, of the plain numbers in some columns.
LoadedGroups load_columns(Source& table, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& key_columns, const Options& options);

}  // namespace errprop
