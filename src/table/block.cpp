#include "table/block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "language/quantity.hpp"

namespace errprop {
namespace {

/// A cell's text, short enough for a message.
std::string excerpt(const std::string& text) {
  std::size_t length = 0;
  while (length < std::min<std::size_t>(text.size(), 24))
    length += character_length(text.substr(length));
  return length < text.size() ? text.substr(0, length) + "..." : text;
}

}  // namespace

BlockReader::BlockReader(const FileSource& table, const Problem& problem)
    : table_(&table),
      uses_(uses_of_slots(problem, table.used_columns().size())),
      judge_(table),
      slot_of_column_(table.layout().columns.size(), no_slot),
      numbers_(uses_.size()) {
  block_.digits = [this](std::size_t slot, std::size_t row) { return digits_of(slot, row); };
  for (std::size_t slot = 0; slot < uses_.size(); ++slot) {
    const std::size_t column = table.used_columns()[slot];
    block_.columns.push_back(numbers_[slot]);
    slot_of_column_[column] = slot;
    has_plain_rows_ &= !uses_[slot].takes_quantities || table.samples()[column].quantities == 0;
  }
  has_plain_rows_ &= !uses_.empty();
}

void BlockReader::open(const Chunk& chunk) {
  chunk_ = &chunk;
  rest_ = chunk.text;
  stop_.reset();
  judge_.restart();
  block_.position = chunk.first_line;
  block_.size = 0;
}

bool BlockReader::read() {
  const Dialect& dialect = table_->layout().dialect;
  lines_.clear();
  rows_.clear();
  block_.faults.clear();
  block_.quantities.clear();
  block_.position += block_.size;
  for (block_.size = 0; block_.size < simd::block;) {
    const auto record = take_record(rest_, dialect);
    if (!record) break;
    Line& line = lines_.emplace_back(Line{*record});
    if (!has_plain_rows_ || is_comment(record->text) ||
        !read_plain_row(record->text, dialect, slot_of_column_, numbers_[0] + block_.size)) {
      try {
        line.kind = judge_.kind_of(record->text, rest_);
      } catch (const Error& error) {
        stop_ = table_->at_line(number_of(line), error);
        lines_.pop_back();
        rest_ = {};
        break;
      }
      if (line.kind != LineKind::row) continue;
      split_cells(record->text, dialect.separator, cells_);
      read_row(line);
    }
    rows_.push_back(record->text);
    ++block_.size;
  }
  return !lines_.empty();
}

std::vector<std::string> BlockReader::keys(const std::vector<std::size_t>& columns) {
  std::vector<std::string> keys(columns.empty() ? 0 : rows_.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    split_cells(rows_[row], table_->layout().dialect.separator, cells_);
    for (const std::size_t column : columns) {
      const std::string text = column < cells_.size() ? cell_text(cells_[column]) : "";
      if (text == not_utf8)
        throw table_->at_line(
            line_of(row), Error("this group's name is not UTF-8", "give the table's --encoding"));
      (keys[row] += text) += key_separator;
    }
  }
  return keys;
}

Quad BlockReader::digits_of(std::size_t slot, std::size_t row) {
  const Dialect& dialect = table_->layout().dialect;
  split_cells(rows_[row], dialect.separator, cells_);
  const std::size_t column = table_->used_columns()[slot];
  return column < cells_.size() ? cell_digits(cells_[column], dialect) : 0;
}

void BlockReader::read_row(Line& line) {
  const Layout& layout = table_->layout();
  const std::size_t width = layout.columns.size();
  if (cells_.size() != width) {
    // With spaces for separators, there is no telling which cell is the empty one.
    const bool is_short = cells_.size() < width;
    if (is_short ? layout.dialect.separator == ' '
                 : !std::all_of(cells_.begin() + std::ssize(layout.columns), cells_.end(),
                                is_empty_cell)) {
      block_.faults.push_back(
          {block_.size, std::nullopt,
           fmt::format("the row has {} cells for {} columns", cells_.size(), width)});
    } else if (!is_short) {
      line.spare_bytes =
          line.record.text.size() - spanning(line.record.text, cells_[width - 1]).size();
    }
    line.missing_cells = is_short ? width - cells_.size() : 0;
    cells_.resize(width);
  }
  const bool is_readable = block_.faults.empty() || block_.faults.back().row != block_.size;
  for (std::size_t slot = 0; slot < block_.columns.size(); ++slot) {
    const std::string_view cell = is_readable ? cells_[table_->used_columns()[slot]] : "";
    const auto [kind, value] = cell_number(cell, layout.dialect);
    numbers_[slot][block_.size] = kind == CellNumber::Kind::number ? value : undefined;
    if (kind == CellNumber::Kind::ambiguous || kind == CellNumber::Kind::text)
      read_cell(slot, cell, kind);
    if (kind == CellNumber::Kind::number && uses_[slot].takes_quantities &&
        table_->samples()[table_->used_columns()[slot]].quantities > 0)
      fail(slot, "has no uncertainty, though other cells of its column do");
  }
}

void BlockReader::fail(std::size_t slot, std::string_view what) {
  numbers_[slot][block_.size] = undefined;
  block_.faults.push_back(
      {block_.size, slot, fmt::format("{} {}", table_->column_in(slot).name, what)});
}

/// HEPData writes some uncertainties as 5%.
void BlockReader::read_share(std::size_t slot, const std::string& text) {
  const Dialect& dialect = table_->layout().dialect;
  const CellNumber share = cell_number(std::string_view(text).substr(0, text.size() - 1), dialect);
  if (share.kind != CellNumber::Kind::number)
    return fail(slot, "is not a number: " + excerpt(text));
  const CellNumber value =
      cell_number(cells_[table_->used_columns()[uses_[slot].error_of.value()]], dialect);
  numbers_[slot][block_.size] = share.value / 100 * std::abs(value.value);
}

/// One that is neither a plain number nor missing.
void BlockReader::read_cell(std::size_t slot, std::string_view cell, CellNumber::Kind kind) {
  const auto fail = [&](std::string_view what) { this->fail(slot, what); };
  const SlotUse& use = uses_[slot];
  const std::string text = cell_text(cell);
  const bool is_limit = text.starts_with('<') || text.starts_with('>') || text.starts_with("≤") ||
                        text.starts_with("≥");
  if (use.limits)
    return (void)(numbers_[slot][block_.size] = text == "=" || fold_case(text) == "false" ? 0 : 1);
  if (use.is_dof && (fold_case(text).starts_with("inf") || text == "∞")) return;
  if (is_limit) return fail("is only a limit: " + excerpt(text));
  if (text == not_utf8) return fail("is not UTF-8 (give the table's --encoding)");
  if (text.ends_with('%') && use.error_of) return read_share(slot, text);
  if (kind == CellNumber::Kind::ambiguous)
    return fail(fmt::format("is ambiguous: {} may group thousands (use --decimal)", text));
  try {
    std::optional<WrittenQuantity> quantity =
        use.takes_quantities ? parse_quantity({text, text}) : std::nullopt;
    if (!quantity || quantity->has_columns() || !quantity->terms.empty() ||
        !quantity->readings.empty()) {
      return fail("is not a number: " + excerpt(text));
    }
    const std::string& unit = table_->column_in(slot).unit;
    if (!quantity->unit.text.empty() && quantity->unit.text != unit) {
      return fail(fmt::format("is in {}: give its unit in the header", quantity->unit.text));
    }
    quantity->spot = {};
    block_.quantities.push_back({block_.size, slot, *std::move(quantity)});
  } catch (const Error& error) {
    fail(fmt::format("is not a number: {} ({})", excerpt(text), error.what()));
  }
}

}  // namespace errprop
