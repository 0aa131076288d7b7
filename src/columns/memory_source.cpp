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
  ColumnBlock block{.size = std::min(most, rows() - first)};
  for (const std::size_t column : used_columns())
    block.columns.push_back(columns_[column].numbers.data() + first);
  return block;
}

std::vector<Series> MemorySource::load(const Problem& problem, const Options& options,
                                       bool with_digits) {
  std::vector<Series> series(problem.inputs.size());
  for (Series& one : series) one.values.reserve(rows());
  RowInputs inputs(problem, slot_names(), simd::block);
  const std::vector<Fault> faults = append_rows(inputs, block(0, rows()), series, with_digits);
  const auto described = [](const Fault& fault) {
    return fmt::format("row {}: {}", fault.row + 1, fault.cause);
  };
  for (const Fault& fault : faults) {
    if (!fault.is_missing) throw Error(described(fault), "mend the row, or leave it out");
  }
  if (!faults.empty()) options.notify(incomplete_rows(faults.size(), described(faults[0])));
  return series;
}

}  // namespace errprop
