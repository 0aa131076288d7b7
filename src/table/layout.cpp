#include "table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "base/number.hpp"
#include "base/text.hpp"
#include "errprop/error.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

/// Rows of data that are enough to show the separator, and lines that may stand above them.
constexpr std::size_t rows_to_see = 40;
constexpr std::size_t lines_to_see = 2000;

struct Line {
  Record record;
  bool is_comment;
  std::vector<std::string> cells;
  std::size_t width = 0;  ///< up to the last cell that isn't empty
  std::size_t numbers = 0;
  std::size_t texts = 0;
};

Line line_of(Record record, char separator) {
  Line line{record, is_comment(record.text)};
  std::vector<std::string_view> cells;
  std::string_view text = record.text;
  if (line.is_comment) text.remove_prefix(std::min(text.find_first_not_of("# "), text.size()));
  if (text.starts_with("Data: ") && separator == ' ')
    text.remove_prefix(text.find(' '));  // as NIST has it
  split_cells(text, separator, cells);
  for (const std::string_view cell : cells) {
    const bool is_number = is_numeric(cell);
    // Where spaces part the cells, `t (s)` and `t / s` are still one each.
    const bool is_open = !line.cells.empty() && line.cells.back().ends_with(" /");
    const bool is_unit = separator == ' ' && !is_number &&
                         ("(["sv.contains(cell.substr(0, 1)) || cell == "/" || is_open);
    if (is_unit && line.numbers == 0 && !line.cells.empty() &&
        !"(["sv.contains(line.cells.back().substr(0, 1))) {
      line.cells.back() += " " + cell_text(cell);
      continue;
    }
    line.cells.push_back(cell_text(cell));
    line.numbers += static_cast<std::size_t>(is_number);
    line.texts +=
        static_cast<std::size_t>(!is_number && cell_number(cell).kind == CellNumber::Kind::text);
    if (!line.cells.back().empty()) line.width = line.cells.size();
  }
  return line;
}

/// The start of a table, as it reads with one separator.
class Reading {
 public:
  Reading(std::string_view text, const Dialect& dialect, const std::set<std::string>& names)
      : dialect_(dialect), text_(text) {
    std::map<std::size_t, std::size_t> widths;
    for (std::size_t rows = 0; rows < rows_to_see && lines_.size() < lines_to_see;) {
      const auto record = take_record(text, dialect);
      if (!record) break;
      const Line& line = lines_.emplace_back(line_of(*record, dialect.separator));
      if (line.is_comment || line.numbers == 0) continue;
      // Later rows count for more, since a preamble may hold numbers too.
      widths[line.cells.size()] += ++rows + rows_to_see;
    }
    if (!widths.empty())
      width_ =
          std::ranges::max_element(widths, {}, [](const auto& pair) { return pair.second; })->first;
    find_named_header(names);
    if (names_found() == 0) find_first_row();
  }

  [[nodiscard]] std::size_t names_found() const { return std::get<1>(match_); }

  /// Higher for the likelier separator.
  [[nodiscard]] auto merit() const {
    double numbers = 0;
    double texts = 1e-9;
    for (std::size_t i = first_row_; i < lines_.size(); ++i) {
      if (lines_[i].is_comment) continue;
      numbers += static_cast<double>(lines_[i].numbers);
      texts += static_cast<double>(lines_[i].texts);
    }
    return std::tuple(match_, width_ > 0, std::lround(10 * numbers / (numbers + texts)),
                      width_ > 1);
  }

  [[nodiscard]] Layout layout() const {
    Layout layout{dialect_};
    std::size_t next = first_row_;
    if (header_) {
      const Line& header = lines_[*header_];
      layout.header = header.record;

      std::vector<std::string> titles = header.cells;
      if (has_row_names(header)) titles.insert(titles.begin(), "@1");
      layout.columns = headings_of(titles);
      if (next < lines_.size() && read_units(lines_[next], layout.columns, names_found() > 0))
        layout.units = lines_[next++].record;
    }
    for (std::size_t i = 0; !header_ && i < width_; ++i)
      layout.columns.push_back({fmt::format("@{}", i + 1)});
    layout.preamble = text_.substr(0, offset_of(header_.value_or(next)));
    layout.rows = text_.substr(offset_of(next));
    return layout;
  }

 private:
  [[nodiscard]] std::size_t offset_of(std::size_t line) const {
    return line == 0 ? 0 : spanning(text_, lines_[line - 1].record.ending).size();
  }

  /// R writes a header that is one cell short, above rows that start with a name or their number.
  [[nodiscard]] bool has_row_names(const Line& header) const {
    if (header.cells.size() + 1 != width_) return false;
    std::size_t rows = 0;
    std::array<bool, 3> are{true, true, header.cells.size() > 1};  // quoted, text, counted
    for (const Line& line : std::span(lines_).subspan(first_row_)) {
      if (line.is_comment || line.numbers == 0) continue;
      if (line.width != width_ && line.cells.back().empty() && rows == 0) return false;
      are[0] &= line.record.text.starts_with('"') && header.record.text.starts_with('"');
      are[1] &= !is_numeric(line.cells[0]) && is_numeric(line.cells.back());
      are[2] &= line.cells[0] == std::to_string(++rows);
    }
    return are[0] || (are[1] && header.cells.size() == numeric_columns_after_first()) ||
           (are[2] && rows > 2);
  }

  [[nodiscard]] std::size_t numeric_columns_after_first() const {
    const std::vector<bool> numeric = numeric_columns();
    return std::count(numeric.begin() + 1, numeric.end(), true);
  }

  /// Those in which most rows of the usual width have a number.
  [[nodiscard]] std::vector<bool> numeric_columns() const {
    std::vector<int> votes(width_);
    int lateness = 0;  // since settings come first
    for (const Line& line : lines_) {
      if (line.is_comment || line.numbers == 0 || line.cells.size() != width_) continue;
      ++lateness;
      for (std::size_t i = 0; i < width_; ++i)
        votes[i] += is_numeric(line.cells[i])                                   ? lateness
                    : cell_number(line.cells[i]).kind == CellNumber::Kind::text ? -lateness
                                                                                : 0;
    }
    std::vector<bool> numeric(width_);
    for (std::size_t i = 0; i < width_; ++i) numeric[i] = votes[i] > 0;
    return numeric;
  }

  /// A setting such as `Record Length,2500`: it has a word where the rows below have numbers. Or
  /// the one number that stands above a diffractometer's columns.
  [[nodiscard]] bool is_setting(const Line& line, const std::vector<bool>& numeric) const {
    if (line.cells.size() != width_)
      return line.texts > 0 || (line.cells.size() == 1 && width_ > 2 && dialect_.separator == ' ');
    for (std::size_t i = 0; i < width_; ++i) {
      if (numeric[i] && name_length(line.cells[i]) != 0 &&
          cell_number(line.cells[i]).kind == CellNumber::Kind::text)
        return true;
    }
    return false;
  }

  [[nodiscard]] bool fits(const Line& line) const {
    const bool has_short_rows =
        dialect_.separator != ' ' && width_ > 1 && line.cells.size() > width_;
    return width_ == 0 || line.cells.size() == width_ || line.width + 1 == width_ || has_short_rows;
  }

  void find_named_header(const std::set<std::string>& names) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const Line& line = lines_[i];
      std::set<std::string> found;
      for (const std::string& cell : line.cells) {
        if (!cell.empty() && is_digit(cell[0]) && read_number(cell)) continue;
        const Heading heading = heading_of(cell);
        for (const std::string& name :
             {key_of(heading.name), key_of(heading.short_name), key_of(cell)}) {
          if (names.contains(name)) found.insert(name);
        }
      }
      // Prose in a comment is no header unless it fits the data exactly.
      const bool is_exact = line.cells.size() == width_;
      const std::tuple match(fits(line) && (is_exact || !line.is_comment), found.size(), is_exact,
                             !line.is_comment);
      if (found.empty() || (line.is_comment && !is_exact && width_ != 0) || match < match_)
        continue;
      if (match == match_ && (line.numbers > 0 || has_data_since_header(i))) continue;
      match_ = match;
      header_ = i;
      first_row_ = i + 1;
    }
  }

  [[nodiscard]] bool has_data_since_header(std::size_t end) const {
    return std::any_of(&lines_[first_row_], &lines_[end],
                       [](const Line& line) { return !line.is_comment && line.numbers > 0; });
  }

  void find_first_row() {
    const std::vector<bool> numeric = numeric_columns();
    for (; first_row_ < lines_.size(); ++first_row_) {
      const Line& line = lines_[first_row_];
      if (line.is_comment || line.width == 0) continue;
      if (line.numbers > 0 && !is_setting(line, numeric)) break;
      const bool has_gaps =
          line.texts + std::ranges::count(line.cells, "") < line.cells.size();  // NA and the like
      std::vector<Heading> unused(line.cells.size());
      if (header_ && *header_ + 1 == first_row_ && read_units(line, unused, false)) continue;
      if (has_gaps && line.numbers == 0 && line.cells.size() == width_) break;
      header_ = line.numbers == 0 && line.texts > 0 && fits(line) ? std::optional(first_row_)
                                                                  : std::nullopt;
    }
    if (header_) first_row_ = *header_ + 1;
  }

  static bool read_units(const Line& line, std::vector<Heading>& columns, bool is_under_names) {
    if (line.numbers > 0 || line.cells.size() != columns.size()) return false;
    const bool has_bare_units = std::ranges::any_of(line.cells, [](const std::string& cell) {
      return name_length(cell) != 0 && try_unit(cell);
    });
    std::vector<std::string> units;
    for (const std::string& cell : line.cells) {
      const bool is_bracketed = cell.size() > 1 && "(["sv.contains(cell.substr(0, 1));
      // Among bare units, VizieR's [cm/s2] is that of a logarithm.
      units.push_back(is_bracketed && cell[0] == '[' && has_bare_units ? ""
                      : is_bracketed                                   ? heading_of("_" + cell).unit
                      : cell_number(cell).kind == CellNumber::Kind::missing ? ""
                                                                            : cell);
    }
    const auto known = std::ranges::count_if(
        units, [](const std::string& unit) { return !unit.empty() && try_unit(unit); });
    const auto is_gap = [](const std::string& cell) {
      return cell.size() > 1 && cell[0] != '-' &&
             cell_number(cell).kind == CellNumber::Kind::missing;
    };
    if (std::ranges::any_of(line.cells, is_gap)) return false;  // a row of data, as in A,NA,NA
    // Different words that aren't known are still units, and are refused where they are used.
    const bool are_words =
        line.texts > 1 &&
        std::set(line.cells.begin(), line.cells.end()).size() == line.cells.size() &&
        line.texts == line.width && is_under_names;
    if (!are_words && (2 * static_cast<std::size_t>(known) <= line.texts || known == 0))
      return false;
    for (std::size_t i = 0; i < units.size(); ++i) {
      if (columns[i].unit.empty()) columns[i].unit = units[i];
    }
    return true;
  }

  Dialect dialect_;
  std::string_view text_;
  std::vector<Line> lines_;
  std::size_t width_ = 0;  ///< of most rows of data
  std::tuple<bool, std::size_t, bool, bool> match_;
  std::optional<std::size_t> header_;
  std::size_t first_row_ = 0;
};

}  // namespace

Layout detect_layout(std::string_view start, const std::vector<std::string>& names,
                     std::optional<char> separator) {
  const std::string_view text =
      start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::set<std::string> folded;
  for (const std::string& name : names) folded.insert(key_of(name));
  const char newline = text.contains("\n") ? '\n' : '\r';

  std::optional<Reading> best;
  const auto consider = [&](char candidate) {
    Reading reading(text, {candidate, '.', newline}, folded);
    if (!best || reading.merit() > best->merit()) best = std::move(reading);
  };
  for (const char candidate : {'\t', ';', '|', ',', ' '}) {
    if (separator ? candidate == separator : text.contains(candidate)) consider(candidate);
  }
  // A table of one column reads the same with any separator that it lacks.
  if (!separator && !text.contains(";") && (!best || best->names_found() < 2)) {
    const std::optional<Reading> other = std::exchange(best, std::nullopt);
    consider(';');
    if (other && other->merit() > best.value().merit()) best = other;
  }
  Layout layout = best.value().layout();
  layout.preamble = spanning(start, layout.preamble);
  if (!separator && layout.columns.size() == 1 && !layout.rows.contains(","))
    layout.dialect.separator = ',';
  return layout;
}

char detect_decimal(const Layout& layout, const std::vector<std::size_t>& columns) {
  std::array<int, 2> for_comma{};  // by the other columns, and by the used ones
  std::string ambiguous;
  std::vector<std::string_view> cells;
  std::string_view rest = layout.rows;
  for (std::size_t rows = 0; rows < 10 * rows_to_see || (for_comma[1] == 0 && !ambiguous.empty());
       ++rows) {
    const auto record = take_record(rest, layout.dialect);
    if (!record) break;
    if (is_comment(record->text)) continue;
    split_cells(record->text, layout.dialect.separator, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t at = cells[i].find_last_of(".,");
      if (at == std::string_view::npos) continue;
      const bool is_used = std::ranges::find(columns, i) != columns.end();
      const char mark = cells[i][at];
      const CellNumber::Kind kind =
          cell_number(cells[i], {.decimal = mark == '.' ? ',' : '.'}).kind;
      if (kind == CellNumber::Kind::ambiguous && mark == ',' && is_used)
        ambiguous = cell_text(cells[i]);
      // A mark that stands twice, as in 1.234.567, groups thousands, and so the other one is
      // decimal.
      const bool is_decimal = cells[i].find(mark) == at;
      if (kind == CellNumber::Kind::number)
        for_comma[is_used ? 1 : 0] += (mark == ',') == is_decimal ? 1 : -1;
    }
  }
  if (for_comma[1] != 0) return for_comma[1] > 0 ? ',' : '.';
  if (for_comma[0] > 0 && (layout.dialect.separator != ',' || !ambiguous.empty())) return ',';
  if (ambiguous.empty()) return '.';
  throw Error(
      fmt::format("'{}' in the table is ambiguous: its comma could be decimal, or group thousands",
                  ambiguous),
      "say which with --decimal comma or --decimal point");
}

}  // namespace errprop
