#pragma once

#include "errprop/report.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Whether the job has names without values, and no uncertainty anywhere.
bool lacks_values(const std::vector<Statement>& statements);

/// The working of each result, with every name that has no value as an uncertain input.
Report formulas_alone(std::vector<Statement> statements);

}  // namespace errprop
