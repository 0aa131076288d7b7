#pragma once

#include "language/statement.hpp"
#include "table/table.hpp"

namespace errprop {

/// An input for each of `names` that is a column of simultaneous readings, and their correlations.
std::vector<Statement> read_readings(const std::string& path, const std::vector<std::string>& names,
                                     const DialectHints& hints, const Notify& notify);

}  // namespace errprop
