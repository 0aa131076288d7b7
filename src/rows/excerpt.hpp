#pragma once

#include <span>
#include <vector>

#include "rows/columns.hpp"

namespace errprop {

/// Some rows of a block that has no `quantities`, as a block of their own.
class Excerpt {
 public:
  /// `rows` ascend. It is good until the next call, and as long as the arguments are.
  const ColumnBlock& of(const ColumnBlock& whole, std::span<const std::size_t> rows);

 private:
  std::vector<double> numbers_;
  ColumnBlock block_;
};

}  // namespace errprop
