#pragma once

#include <string>
#include <vector>

#include "errprop/error.hpp"
#include "errprop/options.hpp"
#include "errprop/report.hpp"

namespace errprop {

/// Answer a job, written as on the command line: `evaluate({"x/y", "x=10±1", "y=2±0.1"})`.
/// Throws `Error`. May be called from several threads at once.
Report evaluate(const std::vector<std::string>& statements, const Options& options = {});

/// A result as it should be quoted, without its name: "5.00 ± 0.56".
std::string quote(const Result& result, int digits = 2);

std::string_view version();

}  // namespace errprop
