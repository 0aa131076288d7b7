#pragma once

#include "errprop/options.hpp"
#include "errprop/rows.hpp"
#include "errprop/table.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Apply a job to each row of a table: on all cores, in order, and in constant memory, unless it
/// uses reductions, which are then over the rows that have the same text in the columns `by`.
RowCounts apply_to_table(std::vector<Statement> statements, const TableFile& file,
                         const std::vector<std::string>& by, const TableOutput& output,
                         const Options& options);

}  // namespace errprop
