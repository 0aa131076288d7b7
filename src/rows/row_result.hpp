#pragma once

#include "errprop/rows.hpp"
#include "model/problem.hpp"

namespace errprop {

/// These give a row's two sides to about 1%.
inline constexpr std::uint64_t draws_a_row = 4096;

/// A result, as a table's row has it.
RowResult row_result(const Result& result, const Options& options);
RowMethods row_methods(const Result& result);

/// A column with a result as its one row.
ResultColumn column_of(const Result& result, const Options& options);
/// Those of a report on a problem, which needn't have its details.
std::vector<ResultColumn> columns_of(const Problem& problem, const Report& report,
                                     const Options& options);

/// The options with which each of many rows, or groups, is answered.
Options options_for_rows(Options options);

inline RowResult linear_row(double value, double u) {
  return {value, u, u, u, Method::linear, true};
}

}  // namespace errprop
