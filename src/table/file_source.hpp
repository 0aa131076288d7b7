#pragma once

#include "base/file.hpp"
#include "errprop/table.hpp"
#include "table/layout.hpp"

namespace errprop {

/// A table in a file, read in chunks of whole records.
class FileSource : public Source {
 public:
  /// `names` are those that the job may be looking for; see `detect_layout`.
  FileSource(const TableFile& file, const std::vector<std::string>& names);

  [[nodiscard]] std::string name() const override { return file_.name(); }
  [[nodiscard]] const std::vector<Heading>& headings() const override { return layout_.columns; }
  [[nodiscard]] bool has_header() const override { return layout_.header.has_value(); }
  [[nodiscard]] bool holds_quantities(std::size_t column) const override;
  [[nodiscard]] double largest_at_start(std::size_t column) const override;
  std::vector<Series> load(const Problem& problem, const Options& options,
                           bool with_digits) override;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::size_t lines_before_rows() const;
  [[nodiscard]] double fraction_read() const { return file_.fraction_read(); }

  /// Call this once all the columns have their slots.
  void settle_decimal();

  /// About `bytes` of records, each with its ending.
  std::optional<std::string> next_chunk(std::size_t bytes);

 private:
  void fill(std::size_t size);
  [[nodiscard]] std::vector<std::string_view> first_cells(std::size_t column) const;

  InputFile file_;
  std::optional<char> decimal_;
  std::string start_;  ///< what `layout_` refers to
  std::string waiting_;
  bool has_ended_ = false;
  Layout layout_;
};

}  // namespace errprop
