#pragma once

#include <vector>

#include "rows/inputs.hpp"

namespace errprop {

/// An input's value and u in each row.
struct Series {
  std::vector<double> values;
  std::vector<double> sigmas;  ///< empty where all are 0
  std::vector<Quad> digits;    ///< where they are asked for; see `Real`
};

/// Add each input's value and u in a block's rows to its series. A row with a fault is left out,
/// and the faults are returned in order.
std::vector<Fault> append_rows(RowInputs& inputs, const ColumnBlock& block,
                               std::vector<Series>& series, bool with_digits = false);

}  // namespace errprop
