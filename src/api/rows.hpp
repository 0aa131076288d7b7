#pragma once

#include "errprop/rows.hpp"
#include "errprop/table.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Apply a job to each row of some columns, on all cores.
std::vector<ResultColumn> answer_rows(std::vector<Statement> statements, const Columns& columns,
                                      const Options& options);

}  // namespace errprop
