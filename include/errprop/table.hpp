#pragma once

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

/// A column of numbers in memory, which is not copied. NaN is a missing cell.
struct Column {
  std::string title;  ///< as in a file's header: "x", "x_err" or "L (cm)"
  std::span<const double> numbers;
};

/// All of one length.
using Columns = std::vector<Column>;

using Table = std::variant<TableFile, Columns>;

}  // namespace errprop
