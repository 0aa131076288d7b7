#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Add an input for each of `names` that is a column of `table`, whose rows are joint draws.
void add_draws(std::vector<Statement>& statements, Source& table,
               const std::vector<std::string>& names, const Options& options);

}  // namespace errprop
