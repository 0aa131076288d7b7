#include "rows/row_result.hpp"

#include <fmt/format.h>

#include "base/quad.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

/// What a value lacks as a double.
double remainder_of(const Result& result, double value, double centred) {
  const auto [high, low] = result.in_full().best.origin;
  return result.centred ? static_cast<double>(Quad{high} - value + low + centred) : 0;
}

}  // namespace

RowResult row_result(const Result& result, const Options& options) {
  const Best& best = result.best;
  RowResult row{
      best.value,  best.u,
      best.minus,  best.plus,
      best.method, result.monte_carlo ? result.linear_holds : best.method == Method::linear};
  for (const Warning& warning : result.warnings) row.warnings.add(warning.code);
  row.is_median = options.method == Method::automatic && best.two_sided;
  if (result.monte_carlo && row.warnings.has(WarningCode::outside_domain))
    row.outside_domain = static_cast<float>(result.monte_carlo->invalid_fraction);
  if (best.method != Method::linear) row.k = expanded_of(result, options.coverage_factor).k;
  row.remainder = remainder_of(result, best.value, result.in_full().best.value);
  return row;
}

ResultColumn column_of(const Result& result, const Options& options) {
  ResultColumn column{result.name, result.unit, false, {row_result(result, options)}};
  if (options.all_methods) column.methods = {row_methods(result)};
  return column;
}

std::vector<ResultColumn> columns_of(const Problem& problem, const Report& report,
                                     const Options& options) {
  std::vector<ResultColumn> columns;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    ResultColumn& column = columns.emplace_back(column_of(report.results[i], options));
    std::tie(column.name, column.unit) = std::tie(problem.results[i].name, problem.results[i].unit);
  }
  for (const Probability& probability : report.probabilities)
    columns.emplace_back(column_of(as_result(probability), options)).is_probability = true;
  return columns;
}

Options options_for_rows(Options options) {
  if (options.steps || options.target)
    throw Error(fmt::format("{} describes one job, not a table's rows",
                            options.steps ? "--steps" : "--target"));
  if (options.samples > limits::draws_per_row)
    throw Error(fmt::format("a table's row takes at most {} draws", limits::draws_per_row));
  options.samples = options.samples.value_or(draws_a_row);
  options.threads = 1;
  options.density = options.details = options.budget = false;
  options.progress = nullptr;
  return options;
}

RowMethods row_methods(const Result& result) {
  const auto figures = [&](auto Result::* which) {
    const auto& method = result.*which;
    if (!method) return RowMethods::Figures{};
    return RowMethods::Figures{
        method->value, method->u,
        remainder_of(result, method->value, (result.in_full().*which)->value)};
  };
  return {figures(&Result::linear), figures(&Result::second_order), figures(&Result::monte_carlo)};
}

}  // namespace errprop
