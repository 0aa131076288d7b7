#include "table/dialect.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/number.hpp"
#include "base/text.hpp"
#include "errprop/error.hpp"
#include "simd/kernels.hpp"

namespace errprop {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool separates(char c, char separator) { return c == separator || (separator == ' ' && c == '\t'); }

/// Where the cell that starts at `at` ends: at a separator, a newline or the end of the text. A
/// quote counts only at its start, so that 5" is just text. `npos` where one is never closed.
std::size_t cell_end(std::string_view text, std::size_t at, char separator, char newline) {
  while (at < text.size() && text[at] == ' ' && separator != ' ') ++at;
  while (at < text.size() && text[at] == '"') {  // "" closes the cell and opens it again
    at = text.find('"', at + 1);
    if (at++ == npos) return npos;
  }
  while (at < text.size() && !separates(text[at], separator) && text[at] != newline) ++at;
  return at;
}

/// Where the finite number that starts at `first` ends; null where there is none.
const char* plain_number(const char* first, const char* last, char decimal, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] = fast_float::from_chars_advanced(first, last, value, options);
  return error == std::errc{} && std::isfinite(value) ? end : nullptr;
}

/// The digits of 1,234,567.8 or 1 234, where they are grouped in threes by `mark`.
std::optional<std::string> ungrouped(std::string text, char mark) {
  const std::size_t first = text.find(mark);
  if (first == npos || !may_group_thousands(text.substr(0, first + 4), mark)) return std::nullopt;
  std::size_t at = first;
  for (; at + 3 < text.size() && text[at] == mark; at += 3) text.erase(at, 1);
  const bool are_digits = std::all_of(&text[first], &text[at], is_digit);
  return are_digits && !is_digit(text[at]) && text[at] != mark ? std::optional(text) : std::nullopt;
}

/// A number with a decimal point, and without its groups.
std::string tidied(std::string text, char decimal) {
  for (const char mark : {' ', '\'', ',', '.'}) {
    if (mark != decimal || text.contains(decimal == '.' ? "," : "."))
      text = ungrouped(text, mark).value_or(text);
  }
  std::ranges::replace(text, ',', '.');
  std::ranges::replace(text, 'D', 'e');  // as Fortran writes it
  return text;
}

/// As #N/A and #DIV/0! are, in any language.
bool is_spreadsheet_error(std::string_view cell) {
  constexpr std::array unmarked{"#N/A",    "#NV",      "#N/D", "#N/B",      "#I/T",
                                "#SAKNAS", "#PUUTTUU", "#YOK", "#HIÁNYZIK", "#Н/Д"};
  if (!cell.starts_with('#') || cell.size() < 3) return false;
  const bool is_capital = std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
  return (is_capital && (cell.ends_with('!') || cell.ends_with('?'))) ||
         std::ranges::contains(unmarked, cell);
}

CellNumber untidy_number(std::string text, const Dialect& dialect) {
  const char decimal = dialect.decimal;
  using Kind = CellNumber::Kind;
  static constexpr std::array<std::string_view, 13> absent{
      "", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "---", "—", "?", "."};
  if (text.empty() || !is_digit(text.back())) {
    if (std::ranges::find(absent, fold_case(text)) != absent.end() || is_spreadsheet_error(text))
      return {Kind::missing};
  }
  if (!dialect.is_decimal_given && may_group_thousands(text, decimal == '.' ? ',' : '.'))
    return {Kind::ambiguous};
  text = tidied(std::move(text), decimal);
  const auto value = read_number(text);
  return value ? CellNumber{Kind::number, *value} : CellNumber{Kind::text};
}

}  // namespace

std::optional<Record> take_record(std::string_view& rest, const Dialect& dialect) {
  std::size_t end = rest.find(dialect.newline);
  if (end != npos && rest.substr(0, end).contains('"') && !is_comment(rest.substr(0, end))) {
    end = cell_end(rest, 0, dialect.separator, dialect.newline);
    while (end < rest.size() && rest[end] != dialect.newline)
      end = cell_end(rest, end + 1, dialect.separator, dialect.newline);
  }
  if (end >= rest.size()) return std::nullopt;
  const std::size_t length = end > 0 && rest[end - 1] == '\r' ? end - 1 : end;
  const Record record{rest.substr(0, length), rest.substr(length, end + 1 - length)};
  rest.remove_prefix(end + 1);
  return record;
}

bool is_comment(std::string_view record) {
  const std::size_t first = record.find_first_not_of(' ');
  if (first == npos || record[first] != '#') return false;
  const std::string_view rest = record.substr(first);
  return !is_spreadsheet_error(rest.substr(0, rest.find_first_of(",;|\t ")));
}

void split_cells(std::string_view record, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t at = 0; at <= record.size();) {
    const std::size_t end = std::min(cell_end(record, at, separator, separator), record.size());
    if (separator != ' ' || end > at) cells.emplace_back(record.data() + at, end - at);
    at = end + 1;
  }
}

std::string cell_text(std::string_view cell) {
  cell = trim(cell);
  std::string text(cell);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
    text.clear();
    for (std::size_t i = 1; i + 1 < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  }
  try {
    return std::string(trim(as_typed(text)));
  } catch (const Error&) {
    return std::string(not_utf8);  // only a fault if the cell is used
  }
}

bool is_empty_cell(std::string_view cell) { return trim(cell).empty() || trim(cell) == "\"\""; }

CellNumber cell_number(std::string_view cell, const Dialect& dialect) {
  cell = trim(cell);
  double value = 0;
  const char* end = cell.data() + cell.size();
  if (!cell.empty() && plain_number(cell.data(), end, dialect.decimal, value) == end)
    return {CellNumber::Kind::number, value};
  return untidy_number(cell_text(cell), dialect);
}

bool is_numeric(std::string_view cell) {
  const CellNumber::Kind kind = cell_number(cell).kind;
  if (kind != CellNumber::Kind::text) return kind != CellNumber::Kind::missing;
  const std::string text = cell_text(cell);
  const std::size_t digits = text.find_first_not_of("+-(0123456789.,");
  return text.find_first_of("0123456789") < digits &&
         (text.contains("±") || text.contains("+-") || text.contains("+/-") || text.ends_with(')'));
}

Quad cell_digits(std::string_view cell, const Dialect& dialect) {
  if (cell.size() <= std::numeric_limits<double>::digits10) return 0;
  const std::string text = tidied(cell_text(cell), dialect.decimal);
  return read_number(text) ? Real::of(text, 0).full : 0;
}

[[gnu::flatten]] bool read_plain_row(std::string_view record, const Dialect& dialect,
                                     const std::vector<std::size_t>& slots, double* numbers) {
  const char separator = dialect.separator;
  const char decimal = dialect.decimal;
  if (decimal == separator) return false;
  const char* at = record.data();
  const char* const end = at + record.size();
  for (const std::size_t& slot : slots) {
    while (at != end && *at == ' ') ++at;
    if (at == end) return false;
    if (slot != no_slot) {
      at = plain_number(at, end, decimal, numbers[slot * simd::block]);
      if (at == nullptr) return false;
    } else {
      if (*at == '"' || (separator == ' ' && *at == '\t')) return false;
      while (at != end && !separates(*at, separator)) ++at;
    }
    if (at == end) return &slot == &slots.back();
    if (*at++ != separator) return false;
  }
  return false;
}

}  // namespace errprop
