#pragma once

#include <vector>

#include "model/joint.hpp"
#include "model/model.hpp"

namespace errprop {

/// How finely a formula is evaluated, the rounding of its inputs and constants included.
struct Resolution {
  double at_centre = 0;  ///< a bound on the rounding error at the stated inputs
  /// The same, and the distance from the stated value, as medians over points within ±2σ. The
  /// centre may be special: x*y/y is exact at x = 0.
  double typical = 0;
  double spread = 0;
  double value = 0;
};

/// One for each output of a program.
std::vector<Resolution> resolutions(const Program& program, const StatedInputs& stated);

/// Those of the distance of each comparison, floor and the like from its step.
std::vector<Resolution> step_resolutions(const Model& model, const Joint& joint);

}  // namespace errprop
