#pragma once

// From the words of a command line or a batch line to whole statements.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace errprop {

/// Whether a name is defined outside the words at hand.
using IsDefined = std::function<bool(std::string_view)>;

/// The statements in a command's arguments, joined again where the shell split one: `x=10 ± 1`.
std::vector<std::string> statements_of_arguments(const std::vector<std::string>& arguments);

/// Without its #.
std::string_view comment_of(std::string_view line);

/// The statements on a line of a batch file, which is like a command line whose quotes are
/// optional.
std::vector<std::string> statements_of_line(std::string_view line, const IsDefined& is_defined);

}  // namespace errprop
