#pragma once

// From what a caller gives to what the engines take.

#include <memory>
#include "columns/source.hpp"
#include "errprop/job.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Throws unless each option is within its range.
void check(const Options& options);

/// `names` are those that the job may be looking for, which tell a file's header from its title.
std::unique_ptr<Source> open(const Table& table, const std::vector<std::string>& names);

/// The inputs and correlations for those of `names` that are columns of `readings`.
void add_readings(std::vector<Statement>& statements, const Table& readings,
                  const std::vector<std::string>& names, const Options& options);

/// The words, the model file and the readings, as one job.
std::vector<Statement> gather_statements(const std::vector<std::string>& words,
                                         const Sources& sources, const Options& options);

}  // namespace errprop
