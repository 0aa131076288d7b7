#pragma once

// A table's text: its records, their cells and the numbers in them. Records and cells are views
// into the file, so that what isn't used can be written back byte for byte.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quad.hpp"

namespace errprop {

struct Dialect {
  char separator = ',';  ///< a space stands for any run of spaces and tabs
  char decimal = '.';
  char newline = '\n';
  bool is_decimal_given = false;  ///< so that the other mark surely groups thousands
};

/// A line, or several where a quoted cell runs on.
struct Record {
  std::string_view text;
  std::string_view ending;
};

/// Take the first record off `rest`; nullopt where it has no ending there.
std::optional<Record> take_record(std::string_view& rest, const Dialect& dialect);

bool is_comment(std::string_view record);

/// The cells as written, quotes and all.
void split_cells(std::string_view record, char separator, std::vector<std::string_view>& cells);

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view not_utf8 = "(not UTF-8)";

/// A cell's text, without its quotes and stray spaces.
std::string cell_text(std::string_view cell);
bool is_empty_cell(std::string_view cell);

/// A number, or the start of a quantity such as 10±1.
bool is_numeric(std::string_view cell);

struct CellNumber {
  enum class Kind { number, missing, ambiguous, text };
  Kind kind;
  double value = 0;
};

/// A number with the other decimal mark is read too, unless that may be grouping thousands.
CellNumber cell_number(std::string_view cell, const Dialect& dialect = {});

/// Of a cell that holds a number: what its double has lost; see `Real`.
Quad cell_digits(std::string_view cell, const Dialect& dialect);

/// For `read_plain_row`: a column that isn't read.
inline constexpr std::size_t no_slot = std::string_view::npos;

/// The quick way through a row without quotes, with a cell for each of `slots` and a plain number
/// in each that is read: numbers[slots[column] * simd::block] is set. False for any other row.
bool read_plain_row(std::string_view record, const Dialect& dialect,
                    const std::vector<std::size_t>& slots, double* numbers);

}  // namespace errprop
