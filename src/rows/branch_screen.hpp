#pragma once

#include "formula/evaluator.hpp"
#include "model/model.hpp"
#include "propagation/tangent.hpp"
#include "rows/inputs.hpp"

namespace errprop {

/// Tells the rows in which a branch of a model's one result may lie within reach. It moves each
/// input alone that far, and adds up in quadrature how much nearer each takes the branch. A lone
/// kink that those probes cross, and find no outlier behind, is harmless, as that of max(x,0) is.
class BranchScreen {
 public:
  /// For up to `width` rows at a time. Each thread needs its own.
  BranchScreen(const Model& model, std::size_t width);

  void run(const RowInputs& inputs, const Tangent& tangent);
  [[nodiscard]] bool may_branch(std::size_t row) const { return rows_[near][row] != 0; }

 private:
  enum Row : std::size_t { near, crossed, farthest, row_count };
  enum MarginRow : std::size_t { centre, squares, sum, approach, margin_row_count };

  /// Of the evaluator's inputs, as they stand, and their mirror image.
  template <typename Place>
  void probe(Place place, std::size_t size);
  double* row(std::size_t margin, MarginRow which) {
    return rows_[row_count + margin * margin_row_count + which];
  }

  Program program_;  ///< gives each branch's margin, and then the result
  std::size_t margins_ = program_.outputs.size() - 1;
  bool has_lone_kink_ = false;
  const double* values_ = nullptr;  ///< of the result, at the stated inputs
  Evaluator evaluator_;
  simd::Rows rows_;
  simd::Rows reaches_;  ///< by input
};

}  // namespace errprop
