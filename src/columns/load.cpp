#include "columns/load.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "language/binder.hpp"
#include "lowering/make_problem.hpp"
#include "simd/kernels.hpp"

namespace errprop {
namespace {

void append(Series& series, const Series& more, std::size_t first, std::size_t count) {
  const auto part = [&](const auto& all) { return std::span(all).subspan(first, count); };
  if (!more.sigmas.empty()) {
    series.sigmas.reserve(series.values.capacity());
    series.sigmas.resize(series.values.size());
    series.sigmas.append_range(part(more.sigmas));
  }
  if (!more.digits.empty()) series.digits.append_range(part(more.digits));
  series.values.append_range(part(more.values));
  if (!series.sigmas.empty()) series.sigmas.resize(series.values.size());
}

/// So that it needn't move again.
void make_room(Series& series, double fraction_read) {
  const std::size_t size = series.values.size();
  if (size + simd::block > series.values.capacity() && fraction_read > 0)
    series.values.reserve(
        static_cast<std::size_t>(static_cast<double>(size) * std::max(2.0, 1.2 / fraction_read)));
}

}  // namespace

LoadedGroups load_rows(Source& table, const Problem& problem, std::size_t count,
                       const std::vector<std::size_t>& key_columns, const Options& options,
                       const std::function<SeriesReader()>& make_reader) {
  LoadedGroups groups;
  if (key_columns.empty()) groups.series.emplace_back(count);
  const auto add = [&](const std::vector<Series>& more, const std::vector<std::string>& keys) {
    const std::size_t rows = more[0].values.size();
    const std::size_t step = keys.empty() ? rows : 1;
    for (std::size_t row = 0; row < rows; row += step) {
      const std::size_t group = groups.index.of(keys, row);
      if (group == groups.series.size()) groups.series.emplace_back(count);
      for (std::size_t i = 0; i < count; ++i) {
        if (keys.empty()) make_room(groups.series[group][i], table.fraction_read());
        append(groups.series[group][i], more[i], row, step);
      }
    }
  };
  table.scan(problem, key_columns, options, [&]() -> Scanner {
    return [&, read = make_reader()](ScannedRows rows) mutable {
      std::vector<Series> more(count);
      for (Series& series : more) series.values.reserve(rows.block.size);
      std::vector<Fault> faults = read(rows.block, more);
      for (const Fault& fault : std::views::reverse(faults)) {
        if (!rows.keys.empty())
          rows.keys.erase(rows.keys.begin() + static_cast<std::ptrdiff_t>(fault.row));
      }
      return ScanOutcome{std::move(faults), [&add, more = std::move(more),
                                             keys = std::move(rows.keys)] { add(more, keys); }};
    };
  });
  return groups;
}

LoadedGroups load_inputs(Source& table, const Problem& problem,
                         const std::vector<std::size_t>& key_columns, const Options& options,
                         bool with_digits) {
  return load_rows(
      table, problem, problem.inputs.size(), key_columns, options, [&]() -> SeriesReader {
        return [with_digits, inputs = RowInputs(problem, table.slot_names(), simd::block)](
                   const ColumnBlock& block, std::vector<Series>& series) mutable {
          return append_rows(inputs, block, series, with_digits);
        };
      });
}

Problem problem_of_series(std::vector<Statement> inputs, const std::vector<Statement>& others) {
  const std::size_t count = inputs.size();
  std::ranges::copy_if(others, std::back_inserter(inputs), is_value);
  const std::vector<Defined> definitions = bind_names(std::move(inputs), nullptr, 0);
  Problem problem;
  for (const Defined& input : std::span(definitions).first(count))
    problem.inputs.push_back(quantity_of(*input, input));
  return problem;
}

LoadedGroups load_columns(Source& table, const std::vector<std::size_t>& columns,
                          const std::vector<std::size_t>& key_columns, const Options& options) {
  Problem problem;
  for (const std::size_t column : columns)
    add_input(problem, table.headings()[column].name, {.value = table.number_in(column)});
  return load_inputs(table, problem, key_columns, options);
}

}  // namespace errprop
