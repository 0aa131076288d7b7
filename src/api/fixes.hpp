#pragma once

#include <string>
#include <vector>

#include "errprop/error.hpp"

namespace errprop {

/// How far a job can be checked without its data.
enum class Checked { spelling, whole };

/// An error's own fixes mend one spot. Carry each on through the errors that it leaves, so that
/// what is offered runs: 4pi^2L needs two signs, and sin(i)/sin(r) two units.
void complete_fixes(Error& error, const std::vector<std::string>& words, Checked checked);

}  // namespace errprop
