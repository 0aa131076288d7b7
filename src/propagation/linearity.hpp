#pragma once

// Whether the linear result holds: the one criterion. propagation/screen.hpp estimates it where
// there are no draws.

namespace errprop {

/// A method holds where the ends of its intervals are off by at most this share of their
/// half-width, and its u by at most this share of the sd. It is less than one sees in a plot of two
/// error bars.
inline constexpr double linearity_tolerance = 1.0 / 8;

/// The screen only estimates the miss, so a row goes without draws only a little inside the
/// tolerance.
inline constexpr double surely_linear = 0.96 * linearity_tolerance;

/// The point with 2.5% of a normal distribution above it.
inline constexpr double z95 = 1.959963984540054;

/// A spread of fewer rounding errors than this can't be judged to that tolerance.
inline constexpr double fewest_roundings = 16;

/// What the probes saw of one result at one point.
struct Nonlinearity {
  double miss =
      0;  ///< how far the linear intervals' ends may be off, as a share of their half-width
  double bend = 0;    ///< how far the formula is from its tangent 2σ out, in its own unit
  double spread = 0;  ///< about the sd that its curvature alone gives it, likewise
  bool leaves_domain = false;

  [[nodiscard]] bool is_plain() const { return miss <= linearity_tolerance && !leaves_domain; }
};

}  // namespace errprop
