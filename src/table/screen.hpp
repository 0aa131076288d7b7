#pragma once

// Which rows of a block need no sampling, from a few dozen points a row in place of thousands.

#include "table/stencil.hpp"

namespace errprop {

class Screen {
 public:
  explicit Screen(Stencil& stencil);

  /// For each row, a cautious estimate of how far the linear intervals' ends are off, as a share of
  /// their half-width. NaN where a probe leaves the domain.
  const double* misses();

  /// For each row, the farthest that 2σ along one axis takes the formula from its tangent, over u.
  const double* bends();

 private:
  void probe_along_gradient();
  void probe_axes();
  void probe_diagonals();
  /// largest = max(largest, |residual|·weight), or NaN once either is.
  void note(double* largest, const double* residuals, double weight) const;

  enum Array : std::size_t { along, shift, curvature, ones, minus_ones, first_weight };
  Stencil* stencil_;
  simd::Rows arrays_;
  std::vector<std::pair<std::size_t, const double*>> direction_;
};

}  // namespace errprop
