#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/quantity.hpp"

namespace errprop {

/// Why a row can't give some number.
struct Fault {
  std::size_t row;
  std::optional<std::size_t> slot;  ///< none where the whole row is at fault
  std::string cause;
  bool is_missing = false;  ///< an empty cell, rather than a bad one
};

/// Some rows of the columns that a problem reads, wherever they come from.
struct ColumnBlock {
  /// A cell such as `10±1`, in place of the bare value of an input.
  struct QuantityCell {
    std::size_t row;
    std::size_t slot;
    Quantity quantity;
  };

  std::size_t size = 0;
  /// A number for its first row, which those of the others follow, and which rises through the
  /// table.
  std::size_t position = 0;
  std::vector<const double*> columns;  ///< by slot; NaN where a cell has no plain number
  /// For cells that are NaN, in the order of their rows. Any other such cell is missing.
  std::vector<Fault> faults;
  std::vector<QuantityCell> quantities;
  CellDigits digits;  ///< unset where the doubles are all there is

  /// Add a slot that the table lacks, whose doubles are all there is.
  void append(const double* column) {
    if (digits)
      digits = [known = columns.size(), given = std::move(digits)](std::size_t slot,
                                                                   std::size_t row) {
        return slot < known ? given(slot, row) : 0;
      };
    columns.push_back(column);
  }

  [[nodiscard]] Row row(std::size_t index) const { return {columns.data(), index, &digits}; }
};

}  // namespace errprop
