#include "table/line_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"

namespace errprop {
namespace {

/// The lines that are looked through for the first row of another table.
constexpr int lines_ahead = 3;

bool is_rule(std::string_view record) {
  return record.contains("---") && record.find_first_not_of("-+|,;: \t") == std::string_view::npos;
}

}  // namespace

/// It has the header's width, and a number in each column that the job reads.
bool LineJudge::looks_like_row(std::string_view line) {
  split_cells(replaced_ = replaced(line, "\"", "'"), layout_->dialect.separator, cells_);
  const auto is_number = [&](std::size_t column) {
    return is_numeric(cells_[column]) ||
           cell_number(cells_[column]).kind == CellNumber::Kind::missing;
  };
  return cells_.size() == layout_->columns.size() &&
         std::ranges::all_of(table_->used_columns(), is_number) &&
         std::ranges::any_of(cells_, is_numeric);
}

/// It has no number, but different names where the table has numbers; and numbers follow.
bool LineJudge::starts_table(std::string_view record, std::string_view after) {
  if (std::ranges::any_of(cells_, is_numeric)) return false;
  const std::vector<ColumnSample>& samples = table_->samples();
  std::set<std::string> names;
  std::size_t numeric_columns = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].is_text() || samples[i].numbers + samples[i].quantities == 0) continue;
    ++numeric_columns;
    if (i < cells_.size() && cell_number(cells_[i]).kind == CellNumber::Kind::text &&
        name_length(cell_text(cells_[i])) != 0)
      names.insert(cell_text(cells_[i]));
  }
  const bool is_apart = record.data() == gap_end_ || cells_.size() > layout_->columns.size();
  if (names.size() < (is_apart ? 1 : 2) || (is_apart && cells_.size() == 1 && numeric_columns > 1))
    return false;
  for (int i = 0; i < lines_ahead; ++i) {
    const std::optional<Record> next = take_record(after, layout_->dialect);
    if (!next) break;
    split_cells(next->text, layout_->dialect.separator, cells_);
    if (!is_comment(next->text) && std::ranges::any_of(cells_, is_numeric)) return true;
  }
  return false;
}

LineKind LineJudge::kind_of(std::string_view record, std::string_view after) {
  const Dialect& dialect = layout_->dialect;
  const std::string_view text =
      trim(record.starts_with(byte_order_mark) ? record.substr(byte_order_mark.size()) : record);
  if (layout_->header && text == trim(layout_->header->text)) return LineKind::header;
  if (layout_->units && text == trim(layout_->units->text)) return LineKind::units;
  if (is_comment(record)) {
    const ColumnSample& first = table_->samples()[0];
    if (text.size() > 1 && !is_space(text[1]) && first.numbers + first.quantities <= first.texts &&
        looks_like_row(text))
      throw Error("this line could be a comment, or a row whose name starts with #",
                  "put a space after the # for a comment, or the name in double quotes for a row");
    gap_end_ = after.data();
    return LineKind::comment;
  }
  for (std::size_t at = record.find(dialect.newline); at != std::string_view::npos;
       at = record.find(dialect.newline, at + 1)) {
    const std::string_view rest = record.substr(at + 1);
    if (looks_like_row(trim(rest.substr(0, rest.find(dialect.newline)))))
      throw Error("a quote in this row runs on over lines that look like rows",
                  R"(if it is a ditto mark or an inch sign, remove it, or write it """")");
  }
  split_cells(record, dialect.separator, cells_);
  if (is_rule(record) || std::ranges::all_of(cells_, is_empty_cell)) {
    gap_end_ = after.data();
    return LineKind::blank;
  }
  if (starts_table(record, after))
    throw Error("another table starts here, with other columns",
                "put each table in a file of its own");
  return LineKind::row;
}

bool LineJudge::is_summary(std::string_view record) const {
  if (is_digit(record[0])) return false;
  constexpr std::array labels{"mean",
                              "average",
                              "avg",
                              "median",
                              "sum",
                              "total",
                              "stdev",
                              "std dev",
                              "std. dev.",
                              "standard deviation",
                              "mittelwert",
                              "summe",
                              "standardabweichung"};
  std::string label =
      fold_case(cell_text(record.substr(0, record.find(layout_->dialect.separator))));
  if (label.ends_with(':')) label.pop_back();
  // Among other labels, std is a calibration standard.
  return std::ranges::contains(labels, label) ||
         ((label == "std" || label == "sd") && !table_->samples()[0].is_text());
}

}  // namespace errprop
