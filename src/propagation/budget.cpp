#include "propagation/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"

namespace errprop {
namespace {

/// Shares that add up to within this of 1 leave nothing to correlations but rounding.
constexpr double share_rounding = 1e-12;

/// The draws are sure of no more.
constexpr int most_validated_digits = 4;

std::string name_of(const Input& input, std::size_t component) {
  const std::string& label = input.components[component].label;
  if (input.components.size() == 1 &&
      (label.empty() || input.summary.name.ends_with(']') || input.summary.name == label))
    return input.summary.name;
  return fmt::format("{}[{}]", input.summary.name,
                     label.empty() ? std::to_string(component + 1) : label);
}

}  // namespace

void add_budget(Result& result, const Problem::Output& output, const Taylor& taylor,
                const Joint& joint) {
  if (!taylor.linear) return;
  const bool has_shares = taylor.linear->u > 0;
  double independent = 0;
  for (const std::size_t i : output.inputs) {
    const Input& input = joint.inputs[i];
    const double slope = taylor.tangent.slopes[i];
    independent += taylor.relative_slopes[i] * taylor.relative_slopes[i];
    const double second_order_share = taylor.second_order ? taylor.second_order_shares[i] : 0;
    result.second_order_share += second_order_share;
    for (std::size_t c = 0; c < input.components.size(); ++c) {
      const Component& component = input.components[c];
      const double part = component.u > 0 ? component.u / input.summary.u : 0;
      result.budget.push_back({
          .name = name_of(input, c),
          .input = i,
          .distribution = std::string(component.distribution),
          .u = component.u,
          .dof = component.dof,
          .sensitivity = slope / input.summary.u,
          .contribution = std::abs(slope) * part,
          .share = has_shares ? taylor.relative_slopes[i] * taylor.relative_slopes[i] * part * part
                              : undefined,
          .second_order_share = second_order_share * part * part,
          .stated = component.stated.value_or(component.u),
          .typed = component.typed,
      });
    }
  }
  result.correlation_share =
      has_shares && std::abs(1 - independent) > share_rounding ? 1 - independent : 0;
  std::ranges::stable_sort(result.budget, std::greater{}, [](const BudgetRow& row) {
    return std::pair(row.contribution, row.second_order_share);
  });
}

Validation validate(const Linear& linear, const MonteCarlo& monte_carlo, int digits) {
  const double delta = last_place(linear.u, digits) / 2;
  const double d_low = std::abs(linear.interval.low - monte_carlo.interval.low);
  const double d_high = std::abs(linear.interval.high - monte_carlo.interval.high);
  int most = 0;
  while (most < most_validated_digits &&
         std::max(d_low, d_high) <= last_place(linear.u, most + 1) / 2)
    ++most;
  return {delta, d_low, d_high, d_low <= delta && d_high <= delta, most};
}

}  // namespace errprop
