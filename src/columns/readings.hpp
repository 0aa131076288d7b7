#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Add to a job an input for each of `names` that is a column of simultaneous readings, and their
/// correlations. Its own inputs whose values are columns become such readings too.
void read_readings(Source& table, std::vector<Statement>& job,
                   const std::vector<std::string>& names, const Options& options);

}  // namespace errprop
