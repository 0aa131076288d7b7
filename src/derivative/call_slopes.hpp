#pragma once

#include "implicit/runner.hpp"

namespace errprop {

/// The value and the slopes of a `solve` or an `integral` at some points, from central differences
/// of the whole call in each of its arguments.
class CallSlopes {
 public:
  CallSlopes(const Call& call, std::size_t width);

  /// `errors` may be null.
  void evaluate(Arguments<double> arguments, std::size_t n, double* values, double* errors);

  /// In one argument, at the points that were last evaluated. A slope is NaN where no step
  /// suits it.
  void difference(Arguments<double> arguments, std::size_t argument, std::size_t n,
                  const double* values);

  [[nodiscard]] double* slopes(std::size_t argument) { return slopes_[2 * argument]; }
  [[nodiscard]] const double* errors(std::size_t argument) const {
    return slopes_[2 * argument + 1];
  }

 private:
  bool try_step(Arguments<double> arguments, std::size_t argument, std::size_t n,
                const double* values, double share);

  std::unique_ptr<Runner<double>> runner_;
  simd::Rows slopes_;
  simd::Rows stencil_;  ///< four values, and the moved argument
};

}  // namespace errprop
