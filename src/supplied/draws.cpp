#include "supplied/draws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "columns/load.hpp"
#include "columns/pairing.hpp"
#include "distribution/symmetric.hpp"
#include "distribution/tails.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

/// With fewer, a 95% interval would hang on one or two of them.
constexpr double fewest_draws = 100;

/// Their shares of the whole.
std::vector<double> shares_of(std::vector<double> weights, const Source& table) {
  const double sum = std::reduce(weights.begin(), weights.end());
  if (weights.empty()) throw Error(fmt::format("{} has no complete row of draws", table.name()));
  if (std::ranges::min(weights) < 0 || !(sum > 0 && sum < infinity))
    throw Error(fmt::format("the weights in {} must be 0 or more, and not all 0", table.name()),
                "if they are logarithms, take their exp first");
  for (double& weight : weights) weight /= sum;
  return weights;
}

/// See `departure`.
double departure_of(const std::vector<double>& deviations, const std::vector<double>& shares,
                    double sd) {
  std::vector<std::pair<double, double>> sorted(std::from_range,
                                                std::views::zip(deviations, shares));
  std::ranges::sort(sorted);
  double worst = 0;
  double below = 0;
  auto next = sorted.begin();
  for (const double z : {-2.0, -1.0, 1.0, 2.0}) {
    for (const double wanted = normal_tail(-z);
         next + 1 != sorted.end() && below + next->second < wanted; ++next)
      below += next->second;
    worst = std::max(worst, std::abs(next->first - z * sd));
  }
  return worst;
}

/// How many successive draws of a chain count as one, by the scatter of the means of its batches.
double autocorrelation_time(const std::vector<double>& deviations,
                            const std::vector<double>& shares, double sd) {
  constexpr std::size_t batches = 20;
  constexpr double beyond_chance = 2.5;  // which independent draws pass once in 3,000 times
  double between = 0;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    double sum = 0;
    for (std::size_t k = batch * shares.size() / batches; k < (batch + 1) * shares.size() / batches;
         ++k)
      sum += shares[k] * deviations[k] / sd;
    between += sum * sum;
  }
  const double time =
      between / std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  return time > beyond_chance ? time : 1;
}

/// From the draws themselves, which keeps the digits of a correlation near 1.
Matrix factor_of(const JointDraws& draws, const std::vector<double>& shares,
                 const std::vector<double>& sds) {
  const std::size_t n = sds.size();
  const std::size_t length = std::max(shares.size(), n);
  std::vector<double> rows(n * length);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t k = 0; k < shares.size() && sds[i] > 0; ++k)
      rows[i * length + k] = draws.deviations[i][k] * std::sqrt(shares[k]) / sds[i];
  }
  return triangular_factor(rows, n) | std::views::chunk(n) | std::ranges::to<Matrix>();
}

}  // namespace

void add_draws(std::vector<Statement>& statements, Source& table,
               const std::vector<std::string>& names, const Options& options) {
  std::vector<Statement> inputs;
  const std::optional<std::size_t> weight =
      find_column(table, "weight", {}).or_else([&] { return find_column(table, "weights", {}); });
  for (const std::string& name : names) {
    const auto column = find_column(table, name, names);
    if (!column) continue;
    if (column == weight)
      throw Error(fmt::format("the column {} of {} weighs its draws, and so can't be an input",
                              name, table.name()),
                  "if it is a quantity, give it another name there");
    bind_columns(inputs.emplace_back(bare_column_input(table, name, *column)), table);
  }
  if (inputs.empty()) {
    if (names.empty()) throw Error(fmt::format("the job names no column of {}", table.name()));
    refuse_missing_column(table, names[0]);
  }
  if (inputs.size() > limits::reading_columns)
    throw Error(fmt::format("the job uses too many columns of draws: the limit is {}",
                            limits::reading_columns));
  std::vector<Statement> wanted = inputs;
  if (weight)
    bind_columns(wanted.emplace_back(bare_column_input(table, "(weight)", *weight)), table);
  std::vector<Series> series =
      std::move(load_inputs(table, problem_of_series(wanted, {}), {}, options).series[0]);
  const std::vector<double> shares =
      shares_of(weight ? series.back().values : std::vector(series[0].values.size(), 1.0), table);

  const auto draws = std::make_shared<JointDraws>();
  std::partial_sum(shares.begin(), shares.end(), std::back_inserter(draws->cumulative));
  draws->effective_size = 1 / std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  std::vector<double> sds;
  double longest_time = 1;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!series[i].sigmas.empty())
      throw Error(fmt::format("the draws of {} must be plain numbers", inputs[i].name));
    std::vector<double>& deviations = draws->deviations.emplace_back(std::move(series[i].values));
    const double first = deviations[0];
    for (double& x : deviations) x -= first;
    const double mean = std::inner_product(shares.begin(), shares.end(), deviations.begin(), 0.0);
    double variance = 0;
    for (auto [x, share] : std::views::zip(deviations, shares))
      variance += share * std::pow(x -= mean, 2);
    draws->departures.push_back(
        departure_of(deviations, shares, sds.emplace_back(std::sqrt(variance))));
    longest_time = std::max(longest_time, autocorrelation_time(deviations, shares, sds.back()));
    inputs[i].quantity.value = {first + mean};
  }
  draws->effective_size /= longest_time;
  const auto block = std::make_shared<const CorrelatedBlock>(factor_of(*draws, shares, sds));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Quantity& quantity = inputs[i].quantity;
    quantity.limit_flag.reset();
    if (sds[i] == 0) continue;
    quantity.uncertainties = {{{sds[i]}}};
    quantity.block = block;
    quantity.draws = draws;
    quantity.row_in_block = i;
    if (draws->effective_size >= fewest_draws) continue;
    quantity.warnings.push_back(
        {WarningCode::unsettled,
         fmt::format("{} has in effect only {:.0f} independent draws, too few for their tails. Run "
                     "the chain longer; or if its rows are repeated readings, use --readings.",
                     table.name(), draws->effective_size)});
  }
  statements.append_range(inputs);
}

}  // namespace errprop
