#include "columns/memory_source.hpp"
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "base/text.hpp"
#include "simd/kernels.hpp"

namespace errprop {

MemorySource::MemorySource(Columns columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles;
  for (const auto& [title, numbers] : columns_) {
    if (numbers.size() != rows()) {
      throw Error(fmt::format("the columns differ in length: {} has {} rows, and {} has {}",
                              columns_[0].title, rows(), title, numbers.size()));
    }
    titles.push_back(as_typed(title));
    ColumnSample& sample = samples_.emplace_back(ColumnSample{std::min(rows(), first_rows)});
    for (const double x : numbers.first(sample.numbers))
      sample.largest = std::fmax(sample.largest, std::abs(x));
  }
  headings_ = headings_of(titles);
}

ColumnBlock MemorySource::block(std::size_t first, std::size_t most) const {
  ColumnBlock block{.size = std::min(most, rows() - first), .position = first};
  for (const std::size_t column : used_columns())
    block.columns.push_back(columns_[column].numbers.data() + first);
  return block;
}

void MemorySource::scan(const Problem& /*problem*/, const std::vector<std::size_t>& key_columns,
                        const Options& options, const std::function<Scanner()>& make_scanner) {
  Scanner scanner = make_scanner();
  std::size_t incomplete = 0;
  std::string first_gap;
  for (std::size_t first = 0; first < rows(); first += simd::block) {
    const ColumnBlock some = block(first, simd::block);
    const auto place = [&](std::size_t row) { return fmt::format("row {}", first + row + 1); };
    std::vector<std::string> keys(key_columns.empty() ? 0 : some.size);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      for (const std::size_t column : key_columns)
        keys[row] += fmt::format("{}{}", columns_[column].numbers[first + row], key_separator);
    }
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
