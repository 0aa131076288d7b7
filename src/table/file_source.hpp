#pragma once

#include <algorithm>
#include <deque>

#include "base/file.hpp"
#include "errprop/table.hpp"
#include "table/layout.hpp"

namespace errprop {

struct Chunk {
  std::string text;
  std::size_t first_line;  ///< in the file, counted from 1
  std::size_t lines;

  [[nodiscard]] std::size_t line_of(std::string_view record, char newline) const {
    return first_line + std::count(text.data(), record.data(), newline);
  }
};

/// A table in a file, read in chunks of whole records.
class FileSource : public Source {
 public:
  /// `names` are those that the job may be looking for; see `detect_layout`.
  FileSource(const TableFile& file, const std::vector<std::string>& names);

  [[nodiscard]] std::string name() const override { return file_.name(); }
  [[nodiscard]] const std::vector<Heading>& headings() const override { return layout_.columns; }
  [[nodiscard]] bool has_header() const override { return layout_.header.has_value(); }
  [[nodiscard]] const std::vector<ColumnSample>& samples() const override { return samples_; }
  [[nodiscard]] bool ignores_units() const override { return ignores_units_; }
  void scan(const Problem& problem, const std::vector<std::size_t>& key_columns,
            const Options& options, const std::function<Scanner()>& make_scanner) override;

  [[nodiscard]] const Layout& layout() const { return layout_; }

  [[nodiscard]] double fraction_read() const override { return file_.fraction_read(); }

  /// Call this once all the columns have their slots.
  void settle_decimal();

  /// An error at a line of the file.
  [[nodiscard]] Error at_line(std::size_t line, Error error) const;

  /// About `bytes` of records, each with its ending. Unless the file does, they don't end in a line
  /// without numbers, which is judged by what follows it.
  std::optional<Chunk> next_chunk(std::size_t bytes);

  /// Keep what the next scan reads, so that `next_chunk` gives it once more. A pipe can't be
  /// rewound.
  void keep_chunks() { keeps_chunks_ = true; }

 private:
  void fill(std::size_t size);
  void take_samples();
  void require_utf8_header(bool is_needed) const;

  InputFile file_;
  std::optional<char> decimal_;
  bool ignores_units_;
  std::string start_;  ///< what `layout_` refers to
  std::string waiting_;
  bool has_ended_ = false;
  Layout layout_;
  std::vector<ColumnSample> samples_;
  std::size_t next_line_ = 0;
  bool keeps_chunks_ = false;
  std::deque<Chunk> kept_;
};

}  // namespace errprop
