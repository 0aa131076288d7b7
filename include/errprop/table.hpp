#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace errprop {

/// A table in a text file, which is read as a stream.
struct TableFile {
  std::string path;               ///< "-" for standard input
  std::optional<char> separator;  ///< a space stands for any run of spaces and tabs
  std::optional<char> decimal;    ///< each is detected unless it is given
  std::string encoding;           ///< as iconv names it; empty for UTF-8
  bool ignores_units = false;     ///< take each column as the plain number in it
};

/// Cells that are costly to convert, as those of a data frame may be. Each function gives `count`
/// of them from the top. Of a column that the job doesn't use, it asks for a few.
struct DeferredCells {
  std::size_t rows = 0;
  /// They must last as long as the job runs. Unset for a column of text.
  std::function<std::span<const double>(std::size_t count)> numbers;
  /// For a column of text, and one that names groups.
  std::function<std::vector<std::string>(std::size_t count)> texts;
};

/// A column in memory. Its numbers are not copied, and NaN is a missing cell.
struct Column {
  std::string title;  ///< as in a file's header: "x", "x_err" or "L (cm)"
  std::span<const double> numbers;
  std::optional<DeferredCells> deferred;  ///< in place of those
};

/// All of one length.
using Columns = std::vector<Column>;

using Table = std::variant<TableFile, Columns>;

}  // namespace errprop
