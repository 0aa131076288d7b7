#pragma once

#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Whether some formula is named after a typed list, and so is a model of it.
bool has_typed_model(const std::vector<Statement>& statements);

/// As a fit of a table whose columns are the lists that the models use.
Report fit_typed_lists(std::vector<Statement> statements, const Options& options);

}  // namespace errprop
