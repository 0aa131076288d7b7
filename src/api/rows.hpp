#pragma once

#include "errprop/rows.hpp"
#include "errprop/table.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Apply a job to each row of some columns, on all cores.
std::vector<ResultColumn> answer_rows(std::vector<Statement> statements, const Columns& columns,
                                      const Options& options);

/// Likewise, into the caller's arrays.
std::vector<AddedColumn> added_columns(std::vector<Statement> statements, const Columns& columns,
                                       const std::vector<std::string>& by, const MakeColumn& make,
                                       const Options& options);

}  // namespace errprop
