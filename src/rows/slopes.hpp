#pragma once

#include "derivative/differentiator.hpp"
#include "formula/evaluator.hpp"
#include "model/model.hpp"
#include "propagation/tangent.hpp"
#include "rows/inputs.hpp"

namespace errprop {

/// The value and slopes of each of a model's results, in the rows of a block, on axes that all the
/// results share. A row that doubles blur is redone with more digits. Each thread needs its own.
class RowSlopes {
 public:
  /// Its value is NaN where a row has none, and its slopes are 0 where it has none of those.
  struct Found : Tangent {
    simd::Array remainders;  ///< what each value lacks as a double
    simd::Array noise;       ///< the rounding of the formula in doubles
    simd::Array rounding;    ///< that of the value as it is given
  };

  /// `needs_scatter` asks for digits enough to tell apart rows that have no errors of their own.
  RowSlopes(const Model& model, std::vector<std::string> names, bool needs_scatter = false);

  /// As `RowInputs::load`.
  std::size_t load(const ColumnBlock& block, std::size_t first);

  [[nodiscard]] const Found& of(std::size_t result) const { return found_[result]; }
  /// Laid out as the slopes are; empty where all are infinite.
  [[nodiscard]] const std::vector<double>& dofs() const { return dofs_; }
  RowInputs& inputs() { return inputs_; }
  [[nodiscard]] std::size_t width() const { return width_; }

 private:
  void differentiate(std::size_t result, std::size_t size);
  void redo(std::size_t result, std::size_t row);
  Joint joint(std::size_t row, Frame frame);

  const Model* model_;
  bool needs_scatter_;
  std::size_t width_;
  RowInputs inputs_;
  Differentiator differentiator_;
  Evaluator evaluator_;  ///< for the rounding, which slopes don't carry from exact inputs
  std::vector<Found> found_;
  bool has_dofs_;
  std::vector<double> dofs_;
  Row first_row_;
};

}  // namespace errprop
