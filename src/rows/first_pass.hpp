#pragma once

// The linear result of those rows that are plainly linear, in a fraction of the usual time.
//
// Most rows of most tables are benign: each part of the formula is of a modest size, and moves by
// far more than even a float's rounding. Their slopes need no bounds on their errors, and floats
// are enough to screen them, if they need that (rows/bend_bound.hpp). This pass only ever accepts a
// row; any doubt leaves it to the engine.

#include <optional>
#include <vector>

#include "derivative/differentiator.hpp"
#include "errprop/rows.hpp"
#include "propagation/screen.hpp"
#include "rows/bend_bound.hpp"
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
  /// These return how many have failed in all. The first is quicker, but gives up where many would.
  std::optional<std::size_t> drop_unbounded_rows();
  std::size_t drop_curved_rows();
  template <typename Passes>
  std::size_t keep_rows(Passes passes);

  const Model& model_;
  NodeId output_;
  RowInputs& inputs_;
  std::size_t width_ = inputs_.stated().width;
  std::vector<NodeId> parts_;       ///< every operand in the formula
  std::vector<NodeId> may_cancel_;  ///< the parts that are no products, descending
  Differentiator differentiator_;
  BendBound bound_;
  Screen<float> screen_;
  Tangent tangent_;
  bool are_parts_independent_;  ///< the two operands of each operation, unless they are the same
  simd::Rows spreads_;          ///< by node: its linear uncertainty, or more
  /// What a relative error of 1 in every part would do to the result; NaN in a row that has failed.
  simd::Rows roundings_;
};

}  // namespace errprop
