#pragma once

#include <vector>

#include "rows/columns.hpp"
#include "rows/slots.hpp"
#include "simd/buffer.hpp"
#include "table/file_source.hpp"
#include "table/line_kinds.hpp"

namespace errprop {

/// Reads the records of a table into columns of numbers, up to `simd::block` rows at a time. Each
/// thread needs its own.
class BlockReader {
 public:
  /// The problem says what each column's cells may hold.
  BlockReader(const FileSource& table, const Problem& problem);
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  ~BlockReader() = default;

  struct Line {
    Record record;
    LineKind kind = LineKind::row;
    /// What takes the record to the header's width: cells to add, and bytes of empty ones to drop.
    std::size_t missing_cells = 0;
    std::size_t spare_bytes = 0;
  };

  /// Start on a chunk, which must outlive its reading.
  void open(const Chunk& chunk);
  /// Take the next block of the chunk's rows. False at its end.
  bool read();
  /// The fault in a line that has ended the reading, after the last block.
  [[nodiscard]] const std::optional<Error>& stop() const { return stop_; }
  [[nodiscard]] std::size_t number_of(const Line& line) const {
    return chunk_->line_of(line.record.text, table_->layout().dialect.newline);
  }
  [[nodiscard]] std::size_t line_of(std::size_t row) const {
    return chunk_->line_of(rows_[row], table_->layout().dialect.newline);
  }
  /// For each row, the texts in some columns, each followed by `key_separator`.
  std::vector<std::string> keys(const std::vector<std::size_t>& columns);
  [[nodiscard]] bool is_summary(const Line& line) const {
    return judge_.is_summary(line.record.text);
  }

  [[nodiscard]] const FileSource& table() const { return *table_; }
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] const ColumnBlock& block() const { return block_; }

 private:
  Quad digits_of(std::size_t slot, std::size_t row);
  void read_row(Line& line);
  void read_share(std::size_t slot, const std::string& text);
  void fail(std::size_t slot, std::string_view what);
  void read_cell(std::size_t slot, std::string_view cell, CellNumber::Kind kind);

  const FileSource* table_;
  std::vector<SlotUse> uses_;
  LineJudge judge_;
  bool has_plain_rows_ = true;  ///< whose cells may all be plain numbers
  const Chunk* chunk_ = nullptr;
  std::string_view rest_;
  std::optional<Error> stop_;
  std::vector<std::size_t> slot_of_column_;
  std::vector<Line> lines_;
  std::vector<std::string_view> rows_;  ///< the text of each
  std::vector<std::string_view> cells_;
  simd::Rows numbers_;  ///< by slot
  ColumnBlock block_;
};

}  // namespace errprop
