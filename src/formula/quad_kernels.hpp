#pragma once

#include <array>

#include "base/quad.hpp"
#include "simd/operations.hpp"

namespace errprop {

/// One operation in quadruple precision.
Quad apply_quad(Op op, const std::array<Quad, 3>& operands);

/// A number with a bound on its error.
struct Bounded {
  Real real;
  double error = 0;
};

/// An operation on constants. A value that can't be told from zero is zero, as cos(90°) is, and
/// operands that can't be told from a step lie on it, so that floor(0.29*100) is 29.
Bounded fold(Op op, const std::array<Bounded, 3>& operands);

}  // namespace errprop
