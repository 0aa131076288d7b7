#pragma once

// A job's statements, from the arguments and the files that they name.

#include "cli/command.hpp"
#include "language/statement.hpp"

namespace errprop {

/// The inputs and correlations that --readings gives for those of `names` that are its columns.
std::vector<Statement> readings_for(const std::vector<std::string>& names, const Command& command);

/// The arguments, the model file and the readings, as one job. Arguments override the file's
/// inputs.
std::vector<Statement> gather_statements(const Command& command);

/// A line for standard error. --quiet keeps only those that start with "warning".
void write_note(const std::string& note, const Command& command);

}  // namespace errprop
