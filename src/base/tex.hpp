#pragma once

// Names and text for LaTeX. It is all ASCII, so any engine compiles it.

#include <string>
#include <string_view>

namespace errprop {

/// Any text, to be set as it is.
std::string tex_text(std::string_view text);

/// In math mode: a name as a symbol, with Greek letters and its subscript, and anything else as the
/// text that it is.
std::string tex_name(std::string_view name);

/// A name for a terminal: θ₁ for theta1.
std::string typeset_name(std::string_view name);

}  // namespace errprop
