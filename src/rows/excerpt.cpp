#include "rows/excerpt.hpp"

#include <algorithm>

namespace errprop {

const ColumnBlock& Excerpt::of(const ColumnBlock& whole, std::span<const std::size_t> rows) {
  block_ = {.size = rows.size(), .position = whole.position};
  numbers_.resize(whole.columns.size() * rows.size());
  for (double* copy = numbers_.data(); const double* column : whole.columns) {
    block_.columns.push_back(copy);
    copy = std::ranges::transform(rows, copy, [&](std::size_t row) { return column[row]; }).out;
  }
  for (const Fault& fault : whole.faults) {
    const auto place = std::ranges::lower_bound(rows, fault.row);
    if (place != rows.end() && *place == fault.row)
      block_.faults.emplace_back(fault).row = place - rows.begin();
  }
  if (whole.digits)
    block_.digits = [&whole, rows](std::size_t slot, std::size_t row) {
      return whole.digits(slot, rows[row]);
    };
  return block_;
}

}  // namespace errprop
