#pragma once

// All of the library.

#include <string>
#include <vector>

#include "errprop/batch.hpp"
#include "errprop/error.hpp"
#include "errprop/format.hpp"
#include "errprop/interruption.hpp"
#include "errprop/job.hpp"

namespace errprop {

/// Answer a job, written as on the command line: `evaluate({"x/y", "x=10±1", "y=2±0.1"})`.
/// Throws `Error`. May be called from several threads at once.
Report evaluate(const std::vector<std::string>& statements, const Options& options = {});

std::string_view version();

}  // namespace errprop
