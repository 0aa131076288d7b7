#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// What is done with the errors that travel with a table; see `with_carried_errors`.
enum class Carried { none, read, traced };

inline Carried carried_for(const Options& options) {
  return options.budget ? Carried::traced : Carried::read;
}

/// The problem of each row of a table, with an input for each column that the statements name.
/// Unless none are carried, its shared inputs come first. Adds notes on how columns are read.
Problem row_problem(Source& table, std::vector<Statement> statements, std::vector<Note>& notes,
                    Carried carried);

/// Whether all the results are reductions over rows, or formulas of those and of typed inputs.
bool is_reduction(const std::vector<Statement>& statements);

}  // namespace errprop
