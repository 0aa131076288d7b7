#pragma once

// From what the methods found to the result that a report holds.

#include "propagation/warnings.hpp"

namespace errprop {

Result result_of(const Findings& findings, const Options& options, Detail detail);

/// Add the warnings of an output's inputs and of those in the conditions, each once: a fit gives
/// the same to all its parameters.
void inherit_warnings(std::vector<Warning>& warnings, const Model& model,
                      const Problem::Output& output, const Joint& joint);

}  // namespace errprop
