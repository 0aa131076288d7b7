#pragma once

#include <vector>

#include "simd/buffer.hpp"

namespace errprop {

/// One result in those rows of a block that are plainly linear. Two arrays are far quicker to fill
/// than a `RowResult` for each.
struct PlainRows {
  simd::Array values;  ///< by row; empty where none is plain
  simd::Array us;
  std::vector<std::size_t> others;  ///< the rows in which those mean nothing, in order

  /// The row of the i-th result that isn't here.
  [[nodiscard]] std::size_t row_of_other(std::size_t i) const {
    return values.empty() ? i : others[i];
  }
};

}  // namespace errprop
