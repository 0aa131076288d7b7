#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "errprop/text.hpp"

namespace errprop {

/// Whether the one mark in `text` (`12,500`, `1.234`) could as well be grouping thousands.
bool may_group_thousands(std::string_view text, char mark);

/// A number rounded to a few digits for a message.
std::string brief(double value);

/// A fraction as a percentage for a message, never rounded to 0% or 100%.
std::string percent(double fraction);

/// A unit in the last of the first `digits` significant digits of `u`, once it is rounded.
double last_place(double u, int digits);

}  // namespace errprop
