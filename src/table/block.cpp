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

BlockReader::BlockReader(const FileSource& table, std::vector<bool> takes_quantities)
    : table_(&table),
      takes_quantities_(std::move(takes_quantities)),
      slot_of_column_(table.layout().columns.size(), no_slot),
      numbers_(takes_quantities_.size()) {
  block_.digits = [this](std::size_t slot, std::size_t row) { return digits_of(slot, row); };
  for (std::size_t slot = 0; slot < takes_quantities_.size(); ++slot) {
    block_.columns.push_back(numbers_[slot]);
    slot_of_column_[table.used_columns()[slot]] = slot;
  }
}

void BlockReader::read(std::string_view& text) {
  const Dialect& dialect = table_->layout().dialect;
  lines_.clear();
  rows_.clear();
  block_.faults.clear();
  block_.quantities.clear();
  for (block_.size = 0; block_.size < simd::block;) {
    const auto record = take_record(text, dialect);
    if (!record) break;
    Line& line = lines_.emplace_back(Line{*record});
    if (is_comment(record->text)) continue;
    if (block_.columns.empty() ||
        !read_plain_row(record->text, dialect, slot_of_column_, numbers_[0] + block_.size)) {
      split_cells(record->text, dialect.separator, cells_);
      const bool is_rule = contains(record->text, "---") &&
                           record->text.find_first_not_of("-+|,; \t") == std::string_view::npos;
      if (is_rule || std::ranges::all_of(cells_, is_empty_cell)) continue;
      read_row(line);
    }
    line.is_row = true;
    rows_.push_back(record->text);
    ++block_.size;
  }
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
  }
}

/// One that is neither a plain number nor missing.
void BlockReader::read_cell(std::size_t slot, std::string_view cell, CellNumber::Kind kind) {
  const auto fail = [&](std::string_view what) {
    block_.faults.push_back(
        {block_.size, slot, fmt::format("{} {}", table_->column_in(slot).name, what)});
  };
  const std::string text = cell_text(cell);
  if (kind == CellNumber::Kind::ambiguous)
    return fail(fmt::format("is ambiguous: {} may group thousands (use --decimal)", text));
  try {
    std::optional<WrittenQuantity> quantity =
        takes_quantities_[slot] ? parse_quantity({text, text}) : std::nullopt;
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
