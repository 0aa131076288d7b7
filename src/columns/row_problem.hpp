#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// The problem of each row of a table, with an input for each column that the statements name.
/// Adds notes on how those are read.
Problem row_problem(Source& table, std::vector<Statement> statements, std::vector<Note>& notes);

}  // namespace errprop
