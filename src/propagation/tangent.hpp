#pragma once

#include <vector>

#include "model/joint.hpp"

namespace errprop {

/// The linear method for one result, in one job or in many rows, laid out as `StatedInputs` are.
///
/// It works along independent axes z, on which the inputs are x + σ·F·z. An input that has no
/// correlation is its own axis.
struct Tangent {
  std::vector<double> value;
  std::vector<double> slopes;  ///< σ·∂f/∂x, by input
  std::vector<double> errors;  ///< of those

  std::vector<double> gradient;  ///< ∂f/∂z, by axis
  std::vector<double> u;         ///< its length

  /// Set the last two from the others.
  void combine(const StatedInputs& stated);
};

}  // namespace errprop
