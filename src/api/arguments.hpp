#pragma once

// From what a caller gives to what the engines take.

#include <memory>

#include "columns/source.hpp"
#include "errprop/job.hpp"
#include "language/statement.hpp"
#include "supplied/covariance.hpp"

namespace errprop {

/// Throws unless each option is within its range.
void check(const Options& options);

/// `names` are those that the job may be looking for, which tell a file's header from its title.
std::unique_ptr<Source> open(const Table& table, const std::vector<std::string>& names);

/// Add the inputs and correlations that the sources have for `names`. Returns a covariance that is
/// of a column's rows instead.
std::optional<Covariance> add_supplied(std::vector<Statement>& statements, const Sources& sources,
                                       std::vector<std::string> names, const Options& options);
/// For a job that has no use for that.
void refuse_row_covariance(const std::optional<Covariance>& covariance);

/// The words and the model file, as one job.
std::vector<Statement> typed_statements(const std::vector<std::string>& words,
                                        const std::optional<std::string>& model_file = {});

}  // namespace errprop
