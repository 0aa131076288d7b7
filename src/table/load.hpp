#pragma once

#include "language/statement.hpp"
#include "rows/series.hpp"
#include "table/table.hpp"

namespace errprop {

/// Read whole columns, for inputs that `bind_columns` has seen. A row that lacks one of their cells
/// is left out, with a note. A bad cell is an error.
std::vector<Series> load_series(Table& table, const std::vector<Statement>& inputs,
                                unsigned threads, const Notify& notify);

}  // namespace errprop
