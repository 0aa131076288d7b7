#pragma once

#include "columns/source.hpp"
#include "rows/engine.hpp"

namespace errprop {

/// The job of each row. Where its formulas use reductions, as p=x/sum(x) does, the table is scanned
/// for those first, and each becomes linear in the row's own inputs, the shared ones and the rest.
RowJob row_job(Source& table, const Problem& problem, const std::vector<std::size_t>& key_columns,
               const Options& options);

}  // namespace errprop
