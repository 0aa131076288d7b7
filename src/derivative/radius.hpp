#pragma once

#include <algorithm>
#include <cmath>

#include "simd/operations.hpp"

namespace errprop {

/// How far one operand of an operation at (a, b) can move before the operation meets a pole, a
/// kink, a jump or the edge of its domain, or else before its slope changes by a factor of order 1.
/// That is about the radius of convergence of its Taylor series, and it sets the step of its
/// differences: ln(a) at 0.001 takes a step far below 0.001, whatever the uncertainty of a.
///
/// It is 0 where the operation has no derivative.
[[gnu::always_inline]] inline double radius(Op op, bool of_b, double a, double b) {
  const double size = std::abs(a);
  const auto to_integer = [](double x) { return std::abs(x - std::round(x)); };
  const auto to_pole_of_gamma = [&] { return a > 0 ? a : to_integer(a); };
  switch (op) {
    case Op::exp:
    case Op::expm1:
    case Op::sin:
    case Op::cos:
    case Op::sinh:
    case Op::cosh:
    case Op::tanh:
    case Op::quick_exp:
    case Op::quick_sin:
    case Op::quick_cos: return 1;
    case Op::sqrt:
    case Op::cbrt:
    case Op::ln:
    case Op::log:
    case Op::log2:
    case Op::log10:
    case Op::abs:
    case Op::sign:
    case Op::select:
    case Op::quick_log10:
    case Op::quick_log: return size;
    case Op::divide: return of_b || a == 0 ? std::abs(b) : size;
    case Op::pow:
    case Op::quick_pow:
      if (!of_b) return size / (1 + std::abs(b));
      return a == 0 ? std::abs(b) : size == 1 ? 1 : 1 / std::abs(std::log(size));
    case Op::log1p: return 1 + a;
    case Op::tan:
    case Op::quick_tan: return std::abs(std::cos(a));
    case Op::asin:
    case Op::acos:
    case Op::atanh: return 1 - size;
    case Op::acosh: return a - 1;
    case Op::atan:
    case Op::asinh: return std::max(1.0, size);
    case Op::erf:
    case Op::erfc: return 1 / (1 + size);
    case Op::tgamma: return std::min(1.0, to_pole_of_gamma());
    case Op::lgamma: return to_pole_of_gamma();
    case Op::hypot:
    case Op::atan2: return std::max(size, std::abs(b));
    case Op::less:
    case Op::less_equal:
    case Op::greater:
    case Op::greater_equal:
    case Op::equal:
    case Op::not_equal:
    case Op::any_margin:
    case Op::min:
    case Op::max: return std::abs(a - b);
    case Op::both:
    case Op::either: return of_b ? std::abs(b) : size;
    case Op::floor:
    case Op::ceil: return to_integer(a);
    case Op::round: return to_integer(a + 0.5);
    case Op::add:
    case Op::subtract:
    case Op::negate:
    case Op::multiply:
    case Op::nearest_turn:
    case Op::kelvin:
    case Op::routine:
    case Op::variable:
    case Op::input:
    case Op::constant:
    case Op::anchor: break;  // straight in each operand
  }
  return HUGE_VAL;
}

}  // namespace errprop
