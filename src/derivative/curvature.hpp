#pragma once

#include <functional>
#include <span>
#include <vector>

#include "derivative/differentiator.hpp"

namespace errprop {

/// The correlation matrix R of the inputs.
struct Correlations {
  const std::vector<bool>* is_correlated = nullptr;               ///< by input; null where none is
  std::function<std::vector<double>(std::vector<double>)> times;  ///< v → R·v
};

/// All that the second-order method needs of the Hessian H, which is in units of the inputs' σ.
/// Each is a diagonal, with an entry for each input.
struct Curvature {
  double scale = 1;              ///< H is divided by this, so that its squares stay in range
  std::vector<double> diagonal;  ///< of H
  std::vector<double> once;      ///< of H·R
  std::vector<double> twice;     ///< of H·R·H·R
};

/// From the whole of H/scale for some inputs, by rows.
Curvature curvature_from(std::vector<double> hessian, const std::vector<std::size_t>& inputs,
                         std::size_t input_count, const Correlations& correlations);

/// Of the output that `differentiator` has last differentiated, at one point.
Curvature curvature_of(const Differentiator& differentiator, std::span<const double> sigmas,
                       const Correlations& correlations, double scale);

}  // namespace errprop
