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

/// A series for each of some inputs that `bind_columns` has seen. Their uncertainties may be
/// computed from the values among `others`. A row that lacks one of their cells is left out, with a
/// note. Without key columns there is one group. `with_digits` keeps those that a double loses.
LoadedGroups load_series(Source& table, std::vector<Statement> inputs,
                         const std::vector<Statement>& others,
                         const std::vector<std::size_t>& key_columns, const Options& options,
                         bool with_digits = false);

/// Likewise, of the plain numbers in some columns.
LoadedGroups load_columns(Source& table, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& key_columns, const Options& options);

}  // namespace errprop
