#pragma once

#include "formula/evaluator.hpp"
#include "model/model.hpp"
#include "table/block.hpp"
#include "table/watched.hpp"

namespace errprop {

/// The linear method for a whole block of rows, from one short stencil. It says in which rows it
/// is precise; the others need the full walk of derivative/partials.hpp.
///
/// It works along independent axes z, on which the inputs are x + σ·L·z with L·Lᵀ their
/// correlations.
class Stencil {
 public:
  /// `places` has the block's index for each input of `model`, whose one result this is for.
  Stencil(const Model& model, const RowBlock& block, const std::vector<std::size_t>& places);

  void run();

  /// The rows that were run, rounded up for the kernels.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const double* values() const { return arrays_[value_row]; }
  /// NaN where it isn't precise.
  [[nodiscard]] const double* uncertainties() const { return arrays_[u_row]; }

  /// The axes that move the result, by the index of their input.
  [[nodiscard]] const std::vector<std::size_t>& axes() const { return axes_; }
  /// ∂f/∂z along an axis.
  [[nodiscard]] const double* gradient(std::size_t axis) const { return per_input_[3 * axis + 1]; }
  /// The shift of the result by inputs that aren't normal, at most; infinite where one is far from
  /// it.
  [[nodiscard]] const double* departures() const { return arrays_[departure_row]; }

  /// Choose a direction to probe in: a weight in each row for each of some axes.
  void aim(const std::vector<std::pair<std::size_t, const double*>>& weights);
  /// How far the formula is from its tangent at `t` times that direction.
  const double* residuals(double t);

  /// Note, from the last probe, how far the formula's inner parts have swung.
  void watch();
  /// The widest of those swings, over that at which a peak could hide between probes.
  [[nodiscard]] const double* swings() const { return arrays_[swing_row]; }

 private:
  enum Array : std::size_t {
    value_row,
    u_row,
    departure_row,
    noise_row,
    error_row,
    rate_row,
    residual_row,
    step_row,
    swing_row,
    first_value_row,
    array_count = first_value_row + 4
  };

  void differentiate(std::size_t input);
  void factor_correlations();
  [[nodiscard]] const double* factor(std::size_t input, std::size_t axis) const;
  void centre(std::size_t input);
  double* slope(std::size_t input) { return per_input_[3 * input]; }
  double* direction(std::size_t input) { return per_input_[3 * input + 2]; }

  const Model* model_;
  const RowBlock* block_;
  const std::vector<std::size_t>* places_;
  const std::vector<std::size_t>* used_;
  Watched watched_;
  Evaluator evaluator_;
  simd::Rows watched_centres_;
  std::size_t size_ = 0;
  std::vector<std::size_t> correlated_;  ///< inputs, ascending
  std::vector<std::size_t> axes_;
  std::vector<std::size_t> moved_;  ///< the inputs that the present direction moves
  simd::Rows arrays_{array_count};
  simd::Rows per_input_;
  simd::Rows factor_;  ///< L among the correlated inputs, by rows
};

}  // namespace errprop
