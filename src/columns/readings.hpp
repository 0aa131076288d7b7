#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// An input for each of `names` that is a column of simultaneous readings, and their correlations.
std::vector<Statement> read_readings(Source& table, const std::vector<std::string>& names,
                                     const Options& options);

}  // namespace errprop
