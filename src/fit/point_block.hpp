#pragma once

#include <optional>

#include "fit/jacobian.hpp"
#include "formula/evaluator.hpp"
#include "rows/series.hpp"

namespace errprop {

/// A model at given parameters, in one block of the data's rows. Each thread needs its own.
class PointBlock {
 public:
  PointBlock(const FitModel& model, const std::vector<Series>& data,
             const std::vector<double>& parameters, bool with_slopes);

  /// Take the rows from `first`. Lanes past the last row repeat that one.
  void load(std::size_t first, bool with_errors);
  /// At the present inputs.
  void evaluate();

  /// The block's part of some data, which is good until the next call with that `spare`.
  const double* view(const std::vector<double>& data, std::size_t spare);
  double* input(std::size_t index) {
    return jacobian ? jacobian->input(index) : evaluator_->input(index);
  }
  [[nodiscard]] const double* values() const {
    return jacobian ? jacobian->values() : evaluator_->output();
  }

  const FitModel& model;
  const std::vector<Series>& data;
  std::optional<Jacobian> jacobian;
  std::size_t size = 0;
  std::size_t lanes = 0;  ///< that, rounded up for the kernels
  const double* y = nullptr;

 private:
  void copy(const std::vector<double>& from, double* to) const;

  std::optional<Evaluator> evaluator_;  ///< which is quicker, where no slope is needed
  simd::Rows spares_;
  std::size_t first_ = 0;
  bool with_errors_ = false;
};

}  // namespace errprop
