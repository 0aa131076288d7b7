#pragma once

#include "errprop/working.hpp"
#include "symbolic/algebra.hpp"

namespace errprop {

Notation notation_of(const Expr& e);

/// In parentheses, if it is a sum.
Notation notation_of_factor(const Expr& e);

/// A name; or anything else, as the text that it is.
Notation notation_of_name(std::string_view name);

/// ∂of/∂in
Notation notation_of_partial(const Notation& of, std::string_view in);

/// A number that is written already, such as 1.5e-7, and its unit.
Notation notation_of_figure(std::string_view digits, std::string_view unit = {});

Notation operator+(Notation a, const Notation& b);
inline Notation verbatim(std::string_view text) {
  return {std::string(text), std::string(text), std::string(text)};
}

// LaTeX can't break a line within large brackets or under a root, so these give up their usual
// form where it would run off the page.
Notation bracketed(const Notation& inside);
Notation root_of(const Notation& inside);
Notation quotient_of(const Notation& above, const Notation& below);

}  // namespace errprop
