#pragma once

#include "symbolic/algebra.hpp"

namespace errprop {

/// The shortest of a few forms: as it stands, with common factors taken out, and over a common
/// denominator. The arguments of functions stay as they were typed.
Expr simplified(const Expr& e);

/// Of two forms of one thing; the first, if they are as long.
inline Expr shorter(const Expr& a, const Expr& b) { return b->operations < a->operations ? b : a; }

}  // namespace errprop
