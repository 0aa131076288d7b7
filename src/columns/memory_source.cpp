#include "columns/memory_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/interruption.hpp"
#include "base/text.hpp"
#include "simd/kernels.hpp"

namespace errprop {
namespace {

std::size_t rows_of(const Column& column) {
  return column.deferred ? column.deferred->rows : column.numbers.size();
}

bool is_text(const Column& column) { return column.deferred && !column.deferred->numbers; }

std::span<const double> numbers_of(const Column& column, std::size_t rows) {
  return column.deferred ? column.deferred->numbers(rows) : column.numbers.first(rows);
}

ColumnSample sample_of(const Column& column, std::size_t rows) {
  if (is_text(column)) {
    const auto empty = std::ranges::count(column.deferred->texts(rows), "");
    return {.texts = rows - static_cast<std::size_t>(empty)};
  }
  ColumnSample sample;
  for (const double x : numbers_of(column, rows)) {
    sample.cells.push_back(x);
    sample.numbers += std::isnan(x) ? 0 : 1;
    sample.largest = std::fmax(sample.largest, std::abs(x));
  }
  return sample;
}

}  // namespace

MemorySource::MemorySource(Columns columns)
    : columns_(std::move(columns)), numbers_(columns_.size()) {
  std::vector<std::string> titles;
  for (const Column& column : columns_) {
    if (rows_of(column) != rows()) {
      throw Error(fmt::format("the columns differ in length: {} has {} rows, and {} has {}",
                              columns_[0].title, rows(), column.title, rows_of(column)));
    }
    titles.push_back(as_typed(column.title));
    samples_.push_back(sample_of(column, std::min(rows(), first_rows)));
  }
  headings_ = headings_of(titles);
}

std::size_t MemorySource::rows() const { return columns_.empty() ? 0 : rows_of(columns_[0]); }

ColumnBlock MemorySource::block(std::size_t first, std::size_t most) const {
  ColumnBlock block{.size = std::min(most, rows() - first), .position = first};
  const std::scoped_lock lock(fetching_);
  for (const std::size_t column : used_columns()) {
    if (is_text(columns_[column]))
      throw Error(fmt::format("the job needs real numbers, and {} holds something else",
                              columns_[column].title),
                  "convert it, with NaN for a missing cell and 1 for a flag that is set");
    if (numbers_[column] == nullptr) numbers_[column] = numbers_of(columns_[column], rows()).data();
    block.columns.push_back(numbers_[column] + first);
  }
  return block;
}

void MemorySource::scan(const Problem& /*problem*/, const std::vector<std::size_t>& key_columns,
                        const Options& options, const std::function<Scanner()>& make_scanner) {
  std::map<std::size_t, std::vector<std::string>> labels;
  for (const std::size_t column : key_columns) {
    if (const auto& cells = columns_[column].deferred) labels[column] = cells->texts(rows());
  }
  const auto key_of_row = [&](std::size_t row) {
    std::string key;
    for (const std::size_t column : key_columns) {
      key += columns_[column].deferred ? labels[column][row]
                                       : fmt::to_string(columns_[column].numbers[row]);
      key += key_separator;
    }
    return key;
  };
  Scanner scanner = make_scanner();
  std::size_t incomplete = 0;
  std::string first_gap;
  for (std::size_t first = 0; first < rows(); first += simd::block) {
    allow_interruption();
    const ColumnBlock some = block(first, simd::block);
    const auto place = [&](std::size_t row) { return fmt::format("row {}", first + row + 1); };
    std::vector<std::string> keys(key_columns.empty() ? 0 : some.size);
    for (std::size_t row = 0; row < keys.size(); ++row) keys[row] = key_of_row(first + row);
    ScanOutcome outcome = scanner({some, std::move(keys), place});
    for (const Fault& fault : outcome.faults) {
      if (fault.is_missing && incomplete++ != 0) continue;
      first_gap = fmt::format("{}: {}", place(fault.row), fault.cause);
      if (!fault.is_missing) throw Error(first_gap, "mend the row, or leave it out");
    }
    outcome.use();
  }
  if (incomplete != 0) options.notify(incomplete_rows(incomplete, first_gap));
}

}  // namespace errprop
