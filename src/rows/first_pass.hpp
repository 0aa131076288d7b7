#pragma once

// The linear result of those rows that are plainly linear, in half the usual time.
//
// Most rows of most tables are benign: each part of the formula is of a modest size, and moves by
// far more than even a float's rounding. Their slopes need no bounds on their errors, and floats
// are enough to screen them. This pass only ever accepts a row; any doubt leaves it to the engine.

#include <vector>
#include "derivative/differentiator.hpp"
#include "errprop/rows.hpp"
#include "propagation/screen.hpp"
#include "rows/inputs.hpp"
#include "rows/plain_rows.hpp"

namespace errprop {

class FirstPass {
 public:
  static bool suits(const Model& model, const RowInputs& inputs, const Options& options);

  /// For the rows that `inputs` loads. It refers to its arguments. Each thread needs its own.
  FirstPass(const Model& model, RowInputs& inputs, Reach reach);

  void answer(const ColumnBlock& block, PlainRows& plain);

 private:
  bool differentiate();
  /// Returns how many rows may yet pass.
  std::size_t find_roundings();
  /// Returns how many have failed in all.
  std::size_t drop_curved_rows();

  const Model& model_;
  NodeId output_;
  RowInputs& inputs_;
  std::size_t width_ = inputs_.stated().width;
  std::vector<NodeId> parts_;       ///< every operand in the formula
  std::vector<NodeId> may_cancel_;  ///< the parts that are no products, descending
  Differentiator differentiator_;
  Screen<float> screen_;
  Tangent tangent_;
  simd::Rows spreads_;  ///< by node: how far it moves at most, if each input moves by σ
  /// What a relative error of 1 in every part would do to the result; NaN in a row that has failed.
  simd::Rows roundings_;
};

}  // namespace errprop
