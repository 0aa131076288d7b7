#pragma once

#include "columns/groups.hpp"
#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "language/statement.hpp"
#include "model/covariance.hpp"

namespace errprop {

/// The names by which a job of fits may mean a column.
std::vector<std::string> fit_column_names(const std::vector<Statement>& statements);

/// Fit the job's models, compare those of one column, and propagate its other formulas.
/// That is for each group, in order; or without key columns, for the whole table.
void fit_groups(const std::vector<Statement>& statements, Source& table,
                const std::vector<std::size_t>& key_columns, const Covariance* covariance,
                const Options& options, const GroupUse& use);

/// Fit them to the whole table, and return the job that is left for the rows of another: its other
/// statements, with the parameters as inputs.
std::vector<Statement> after_fits(const std::vector<Statement>& statements, Source& table,
                                  const Covariance* covariance, const Options& options);

}  // namespace errprop
