#include "table/block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "language/quantity.hpp"

namespace errprop {
namespace {

/// A value with normal or two-sided uncertainties, and nothing else.
bool is_plain(const Quantity& quantity) {
  return quantity.readings.empty() && quantity.arguments.empty() && !quantity.min &&
         !quantity.max && !quantity.log_prior &&
         std::ranges::none_of(quantity.uncertainties, [](const Uncertainty& u) {
           return u.k || u.dof || u.shape != nullptr;
         });
}

/// A cell's text, short enough for a message.
std::string excerpt(const std::string& text) {
  std::size_t length = 0;
  while (length < std::min<std::size_t>(text.size(), 24))
    length += character_length(text.substr(length));
  return length < text.size() ? text.substr(0, length) + "..." : text;
}

}  // namespace

RowBlock::RowBlock(const Table& table, std::vector<NamedQuantity> inputs,
                   std::vector<bool> is_correlated)
    : table_(&table),
      inputs_(std::move(inputs)),
      is_correlated_(std::move(is_correlated)),
      slots_(table.used_columns().size()),
      takes_quantities_(slots_),
      slot_of_column_(table.layout().columns.size(), no_slot),
      numbers_(slots_),
      arrays_(3 * inputs_.size()) {
  for (std::size_t slot = 0; slot < slots_; ++slot) columns_.push_back(numbers_[slot]);
  std::vector<bool> needs_number(slots_);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Quantity quantity = *inputs_[i].quantity;
    sources_.push_back(!quantity.has_columns() ? Source::fixed
                       : is_plain(quantity)    ? Source::plain
                                               : Source::general);
    for (const Number* number : quantity.columns()) {
      (number == &quantity.value && quantity.is_bare() ? takes_quantities_
                                                       : needs_number)[number->slot] = true;
    }
    for (const Uncertainty& uncertainty : quantity.uncertainties) {
      if (uncertainty.plus.is_column()) unsigned_slots_.push_back(uncertainty.plus.slot);
    }
    std::fill_n(arrays_[3 * i], 3 * simd::block, 0.0);
    if (sources_[i] != Source::fixed) continue;
    const Input fixed = input(i, 0);
    for (std::size_t row = 0; row < simd::block; ++row) set(i, row, fixed);
  }
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    takes_quantities_[slot] = takes_quantities_[slot] && !needs_number[slot];
    slot_of_column_[table.used_columns()[slot]] = slot;
  }
}

const std::string& RowBlock::name_of(std::size_t slot) const {
  return table_->layout().columns[table_->used_columns()[slot]].name;
}

void RowBlock::read(std::string_view& text) {
  const Dialect& dialect = table_->layout().dialect;
  lines_.clear();
  for (size_ = 0; size_ < simd::block;) {
    const auto record = take_record(text, dialect);
    if (!record) break;
    Line& line = lines_.emplace_back(Line{*record});
    if (is_comment(record->text)) continue;
    faults_[size_].clear();
    quantities_[size_].clear();
    if (!read_quickly(record->text)) {
      split_cells(record->text, dialect.separator, cells_);
      const bool is_rule = contains(record->text, "---") &&
                           record->text.find_first_not_of("-+|,; \t") == std::string_view::npos;
      if (is_rule || std::ranges::all_of(cells_, is_empty_cell)) continue;
      read_row(line);
    }
    line.is_row = true;
    ++size_;
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (sources_[i] != Source::fixed) compute(i);
  }
}

bool RowBlock::read_quickly(std::string_view record) {
  double* numbers = numbers_[0] + size_;
  return slots_ != 0 &&
         read_plain_row(record, table_->layout().dialect, slot_of_column_, numbers) &&
         std::ranges::none_of(unsigned_slots_,
                              [&](std::size_t slot) { return numbers[slot * simd::block] < 0; });
}

void RowBlock::read_row(Line& line) {
  const Layout& layout = table_->layout();
  const std::size_t width = layout.columns.size();
  if (cells_.size() != width) {
    // With spaces for separators, there is no telling which cell is the empty one.
    const bool is_short = cells_.size() < width;
    if (is_short ? layout.dialect.separator == ' '
                 : !std::all_of(cells_.begin() + std::ssize(layout.columns), cells_.end(),
                                is_empty_cell)) {
      faults_[size_].push_back(
          {std::nullopt, fmt::format("the row has {} cells for {} columns", cells_.size(), width)});
    } else if (!is_short) {
      line.spare_bytes =
          line.record.text.size() - spanning(line.record.text, cells_[width - 1]).size();
    }
    line.missing_cells = is_short ? width - cells_.size() : 0;
    cells_.resize(width);
  }
  double* numbers = numbers_[0] + size_;
  const bool is_readable = faults_[size_].empty();
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    numbers[slot * simd::block] = undefined;
    if (!is_readable) continue;
    const std::string_view cell = cells_[table_->used_columns()[slot]];
    const auto [kind, value] = cell_number(cell, layout.dialect);
    numbers[slot * simd::block] = value;
    if (kind != CellNumber::Kind::number ||
        (value < 0 && std::ranges::count(unsigned_slots_, slot) != 0))
      read_cell(slot, cell);
  }
}

/// One that isn't the plain number that most are.
void RowBlock::read_cell(std::size_t slot, std::string_view cell) {
  numbers_[slot][size_] = undefined;
  const auto fail = [&](std::string_view what, bool is_missing = false) {
    faults_[size_].push_back({slot, fmt::format("{} {}", name_of(slot), what), is_missing});
  };
  const CellNumber::Kind kind = cell_number(cell, table_->layout().dialect).kind;
  if (kind == CellNumber::Kind::missing) return fail("is missing", true);
  if (kind == CellNumber::Kind::number) return fail("is negative");
  const std::string text = cell_text(cell);
  if (kind == CellNumber::Kind::ambiguous)
    return fail(fmt::format("is ambiguous: {} may group thousands (use --decimal)", text));
  try {
    std::optional<WrittenQuantity> quantity =
        takes_quantities_[slot] ? parse_quantity({text, text}) : std::nullopt;
    if (!quantity || quantity->has_columns() || !quantity->log_density_terms.empty() ||
        !quantity->readings.empty()) {
      return fail("is not a number: " + excerpt(text));
    }
    const std::string& unit = table_->layout().columns[table_->used_columns()[slot]].unit;
    if (!quantity->unit.text.empty() && quantity->unit.text != unit) {
      return fail(fmt::format("is in {}: give its unit in the header", quantity->unit.text));
    }
    quantity->spot = {};
    quantities_[size_].emplace_back(slot, *std::move(quantity));
  } catch (const Error& error) {
    fail(fmt::format("is not a number: {} ({})", excerpt(text), error.what()));
  }
}

void RowBlock::compute(std::size_t input) {
  const Quantity& quantity = *inputs_[input].quantity;
  double* values = arrays_[3 * input];
  double* sigmas = arrays_[3 * input + 1];
  double* departures = arrays_[3 * input + 2];
  const bool is_plain = sources_[input] == Source::plain;
  if (is_plain) {
    for (std::size_t i = 0; i < size_; ++i) values[i] = row(i)[quantity.value];
    std::fill_n(sigmas, 2 * simd::block, 0.0);  // and the departures
    for (const Uncertainty& uncertainty : quantity.uncertainties) {
      for (std::size_t i = 0; i < size_; ++i) {
        const auto [below, above] = sides_of(uncertainty, values[i], row(i));
        sigmas[i] =
            sigmas[i] == 0 ? below / 2 + above / 2 : std::hypot(sigmas[i], below / 2 + above / 2);
        departures[i] += std::abs(above - below);
      }
    }
  }
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_plain && quantities_[i].empty()) continue;
    try {
      set(input, i, this->input(input, i));
    } catch (const Error&) {
      values[i] = sigmas[i] = undefined;  // whoever asks for the whole input is told why
    }
  }
}

void RowBlock::set(std::size_t input, std::size_t row, const Input& made) {
  arrays_[3 * input][row] = made.summary.value;
  arrays_[3 * input + 1][row] = made.summary.u;
  arrays_[3 * input + 2][row] = made.warnings.empty() ? departure(made) : infinity;
}

Input RowBlock::input(std::size_t input, std::size_t row) {
  const Quantity& written = *inputs_[input].quantity;
  const auto make = [&](const Quantity& quantity) {
    return make_input(inputs_[input].name, quantity, this->row(row), is_correlated_[input]);
  };
  for (const auto& [slot, cell] : quantities_[row]) {
    if (!written.value.is_column() || written.value.slot != slot) continue;
    Quantity quantity = written;
    std::tie(quantity.value, quantity.uncertainties) = std::tie(cell.value, cell.uncertainties);
    std::tie(quantity.family, quantity.arguments) = std::tie(cell.family, cell.arguments);
    if (cell.min) quantity.min = cell.min;
    if (cell.max) quantity.max = cell.max;
    quantity.log_prior |= cell.log_prior;
    return make(quantity);
  }
  if (sources_[input] == Source::plain) return make(written);

  constexpr std::size_t most_kept = 1024;
  std::pair<std::size_t, std::vector<double>> key(input, {});
  for (const std::size_t slot : written.slots()) key.second.push_back(numbers_[slot][row]);
  if (std::ranges::any_of(key.second, [](double x) { return std::isnan(x); }))
    throw Error("a cell is missing");
  if (const auto known = made_.find(key); known != made_.end()) return known->second;
  if (made_.size() > most_kept)
    std::erase_if(made_, [](const auto& entry) { return !entry.first.second.empty(); });
  return made_.emplace(key, make(written)).first->second;
}

}  // namespace errprop
