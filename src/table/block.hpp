#pragma once

#include <vector>

#include "rows/columns.hpp"
#include "simd/buffer.hpp"
#include "table/file_source.hpp"

namespace errprop {

/// Reads the records of a table into columns of numbers, up to `simd::block` rows at a time. Each
/// thread needs its own.
class BlockReader {
 public:
  /// `takes_quantities` says for each of the table's slots whether a cell may hold a whole
  /// quantity.
  BlockReader(const FileSource& table, std::vector<bool> takes_quantities);
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  ~BlockReader() = default;

  struct Line {
    Record record;
    bool is_row = false;  ///< not a comment, and not empty
    /// What takes the record to the header's width: cells to add, and bytes of empty ones to drop.
    std::size_t missing_cells = 0;
    std::size_t spare_bytes = 0;
  };

  /// Take records off `text` until the block is full.
  void read(std::string_view& text);

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] const ColumnBlock& block() const { return block_; }

 private:
  Quad digits_of(std::size_t slot, std::size_t row);
  void read_row(Line& line);
  void read_cell(std::size_t slot, std::string_view cell, CellNumber::Kind kind);

  const FileSource* table_;
  std::vector<bool> takes_quantities_;
  std::vector<std::size_t> slot_of_column_;
  std::vector<Line> lines_;
  std::vector<std::string_view> rows_;  ///< the text of each
  std::vector<std::string_view> cells_;
  simd::Rows numbers_;  ///< by slot
  ColumnBlock block_;
};

}  // namespace errprop
