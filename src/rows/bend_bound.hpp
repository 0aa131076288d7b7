#pragma once

// Shows that a row is linear without probing it, where its errors are small.
//
// Within t standard deviations of the stated inputs, a part of the formula moves by at most t times
// its spread, and leaves its tangent by at most about t² times its bend. A part takes over the
// bends of its operands by way of its slopes, and adds one of its own:
//
//     a·b                           spread(a)·spread(b)
//     a/x, a power, root, exp, log  its spread, times that of x over its `radius` in x
//
// For x/y at 10 ± 0.1 and 2 ± 0.04, the spread is 0.12 and the bend 0.0024, which is 0.022 of u.
// Other functions can bend where they have no slope, as cos does at 0, and so get no bound.

#include "derivative/differentiator.hpp"

namespace errprop {

class BendBound {
 public:
  BendBound(const Graph& graph, std::size_t width);

  /// Bound the bend of the differentiator's last output. `spreads` has the spread of each node.
  /// False where the formula has an operation for which no bound is known.
  bool run(const Differentiator& differentiator, const simd::Rows& spreads, std::size_t size);

  /// Whether that shows a row with this u to be linear. If not, it may still be.
  [[nodiscard]] bool holds(NodeId output, std::size_t row, double u) const {
    return bends_[output][row] <= most_bend * u;
  }

 private:
  /// As a share of a spread. It moves the end of a 95% interval by 1.96 times as much of its
  /// half-width, and the terms beyond the square add half of that again: just under
  /// `surely_linear`.
  static constexpr double most_bend = 0.04;

  simd::Rows bends_;  ///< by node; NaN in a row where some part bends too much
};

}  // namespace errprop
