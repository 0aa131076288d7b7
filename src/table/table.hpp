#pragma once

#include <functional>

#include "base/file.hpp"
#include "table/layout.hpp"

namespace errprop {

/// Tells the user how a table was read.
using Notify = std::function<void(const std::string&)>;

/// A table in a file, read in chunks of whole records.
class Table {
 public:
  /// `names` are those that the job may be looking for; see `detect_layout`.
  Table(const std::string& path, const std::vector<std::string>& names, const DialectHints& hints);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::size_t lines_before_rows() const;
  [[nodiscard]] double fraction_read() const { return file_.fraction_read(); }

  /// The place of a column among those that are read as numbers, which it joins if it must.
  std::size_t slot_of(std::size_t column);
  /// By slot.
  [[nodiscard]] const std::vector<std::size_t>& used_columns() const { return used_; }
  [[nodiscard]] const Column& column_in(std::size_t slot) const {
    return layout_.columns[used_[slot]];
  }
  [[nodiscard]] std::vector<std::string> slot_names() const;
  /// Call this once all the columns have their slots.
  void settle_decimal();

  /// About `bytes` of records, each with its ending.
  std::optional<std::string> next_chunk(std::size_t bytes);

 private:
  void fill(std::size_t size);

  InputFile file_;
  std::optional<char> decimal_;
  std::string start_;  ///< what `layout_` refers to
  std::string waiting_;
  bool has_ended_ = false;
  Layout layout_;
  std::vector<std::size_t> used_;
};

}  // namespace errprop
