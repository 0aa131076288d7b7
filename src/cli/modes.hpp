#pragma once

// The ways to run a command. Each gives the exit status.

#include "command.hpp"

namespace errprop {

/// A one-liner, or a fit.
int run_job(const Command& command);
int run_batch(const Command& command, const std::string& path);
int run_table(const Command& command, const std::string& path);

}  // namespace errprop
