#pragma once

// Mistakes in a formula, and what may have been meant by each.

#include <span>

#include "formula/tokens.hpp"

namespace errprop {

// Each of these takes the rest of the formula from the fault on, or the word at fault.

[[noreturn]] void refuse_plus_minus(Spot rest);
[[noreturn]] void refuse_character(Spot rest);
[[noreturn]] void refuse_function(Spot name);
/// In the parentheses of `function`, which is `Op::constant` where they only group.
[[noreturn]] void refuse_comma(Spot comma, Op function);
[[noreturn]] void refuse_juxtaposition(Spot next, std::span<const Token> before);

/// The ways to write `product` for some factors that have no sign between them. Below a slash,
/// h/2pi divides by both and 1/2mv^2 by the first, unless they are `one_word`.
std::vector<Fix> product_fixes(Spot factors, const std::string& product, bool one_word = false);

}  // namespace errprop
