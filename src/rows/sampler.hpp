#pragma once

#include <optional>

#include "errprop/rows.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/rare_branch.hpp"
#include "propagation/taylor.hpp"
#include "rows/curvature.hpp"
#include "rows/inputs.hpp"

namespace errprop {

/// Answers by draws the rows that are merely curved: their inputs are normal, and their formula is
/// smooth and within the digits of a double. It judges them as a one-liner is judged, but keeps
/// its set-up from row to row, which would take as long as the draws. Each thread needs its own.
class RowSampler {
 public:
  static bool suits(const Model& model, const Options& options);

  /// It refers to its arguments.
  RowSampler(const Model& model, RowInputs& inputs, const Options& options);

  /// Call this whenever the inputs have loaded other rows.
  void forget_rows() { curvature_.forget_rows(); }

  /// Given the linear result, and the rounding of the formula around there. Nullopt where the row
  /// needs more.
  std::optional<RowResult> answer(std::size_t row, double value, double u, double rounding);

 private:
  void take_inputs(std::size_t row);

  const Model& model_;
  RowInputs& inputs_;
  const Options& options_;
  RowCurvature curvature_;
  SteepParts steep_parts_;
  Program program_;
  std::optional<Joint> shapes_;  ///< of some row; all that are answered here have the same
  StatedInputs stated_;          ///< of the present row
  Population population_;
  std::optional<Simulation> simulation_;
  Taylor taylor_;
};

}  // namespace errprop
