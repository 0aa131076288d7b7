#pragma once

#include <vector>

#include "derivative/differentiator.hpp"
#include "fit/fit_model.hpp"

namespace errprop {

/// A model's value and slopes at a block of points. Each thread needs its own.
class Jacobian {
 public:
  explicit Jacobian(const FitModel& model);

  /// Where the caller puts each point's value of an input.
  double* input(std::size_t index) { return inputs_[index]; }
  /// Where it puts the σ of a variable that has errors.
  double* sigmas(std::size_t index) { return sigmas_[index]; }

  /// For `size` points, a multiple of `simd::lanes`.
  void run(std::size_t size, bool with_errors);

  [[nodiscard]] const double* values() const {
    return differentiator_.at(output_, Differentiator::value);
  }
  /// ∂f/∂parameter, or σ·∂f/∂variable, by input; 0 where there is none.
  [[nodiscard]] const double* slopes(std::size_t input) const { return slopes_[input]; }

  // After a run with errors:
  [[nodiscard]] const double* errors(std::size_t input) const { return errors_[input]; }
  [[nodiscard]] const double* noise() const {
    return differentiator_.at(output_, Differentiator::noise);
  }

 private:
  void differentiate_alone(std::size_t point);

  const FitModel* model_;
  NodeId output_;
  std::size_t count_;  ///< of the inputs
  Differentiator differentiator_;
  simd::Rows inputs_;
  simd::Rows sigmas_;
  simd::Rows slopes_;
  simd::Rows errors_;
};

}  // namespace errprop
