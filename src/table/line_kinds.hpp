#pragma once

#include <optional>

#include "table/file_source.hpp"

namespace errprop {

enum class LineKind {
  row,
  blank,  // or a rule of dashes
  comment,
  header,  // the same one again
  units,   // likewise
};

/// Says what each line below the header is, so that no row is lost as something else. Each thread
/// needs its own.
class LineJudge {
 public:
  explicit LineJudge(const FileSource& table) : table_(&table), layout_(&table.layout()) {}

  /// Of a record that is no plain row, and that the text `after` follows. Throws, without a place,
  /// where it can't be told or ends the table.
  LineKind kind_of(std::string_view record, std::string_view after);

  /// Call this when the lines come from another text.
  void restart() { gap_end_ = nullptr; }

  /// Whether a row is a spreadsheet's sum of the others, by its label.
  [[nodiscard]] bool is_summary(std::string_view record) const;

 private:
  bool looks_like_row(std::string_view line);
  bool starts_table(std::string_view record, std::string_view after);

  const FileSource* table_;
  const Layout* layout_;
  std::vector<std::string_view> cells_;
  std::string replaced_;           ///< which those may refer to
  const char* gap_end_ = nullptr;  ///< of the last blank line or comment
};

}  // namespace errprop
