#pragma once

#include <span>

#include "model/joint.hpp"

namespace errprop {

/// The linear method for one result, in one job or in many rows, laid out as `StatedInputs` are.
///
/// It works along independent axes z, on which the inputs are x + σ·F·z. An input that has no
/// correlation is its own axis.
struct Tangent {
  simd::Array value;
  simd::Array slopes;  ///< σ·∂f/∂x, by input
  simd::Array errors;  ///< of those

  simd::Array gradient;  ///< ∂f/∂z, by axis
  simd::Array u;         ///< its length

  /// Of one point.
  static Tangent of(double value, std::span<const double> slopes, std::span<const double> errors) {
    return {{value}, {std::from_range, slopes}, {std::from_range, errors}};
  }

  /// Set the last two from the others.
  void combine(const StatedInputs& stated);
};

}  // namespace errprop
