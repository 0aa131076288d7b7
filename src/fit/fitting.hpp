#pragma once

#include "columns/source.hpp"
#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "language/statement.hpp"

namespace errprop {

/// The names by which a job of fits may mean a column.
std::vector<std::string> fit_column_names(const std::vector<Statement>& statements);

/// Fit the job's models, compare those of one column, and propagate its other formulas.
Report fit_and_propagate(const std::vector<Statement>& statements, Source& table,
                         const Options& options);

}  // namespace errprop
