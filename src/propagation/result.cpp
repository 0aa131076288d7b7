#include "propagation/result.hpp"

#include <algorithm>
#include <cmath>

#include "propagation/budget.hpp"
#include "propagation/components.hpp"
#include "propagation/target.hpp"

namespace errprop {
namespace {

/// Two conventions for few dof are told apart where they differ by this share of a width.
constexpr double notable_difference = 0.05;

void add_draws(Result& result, const Sampling::Outcome& sampled, Method quoted,
               const Options& options) {
  const MonteCarlo& own = result.monte_carlo.emplace(sampled.figures);
  result.linear_holds = sampled.verdict.method == Method::linear;
  result.moments_hold = result.linear_holds || sampled.verdict.moments_hold;
  result.sobol = sampled.sobol;
  if (quoted == Method::monte_carlo) {
    result.best = best_of(sampled.quotable, sampled.verdict.is_multimodal);
    result.best.dof = sampled.dof;
  }
  const auto differs = [](double a, double b, double width) {
    return std::abs(a - b) > notable_difference * width;
  };
  const auto [low, high] = sampled.quotable.interval;
  result.conventions_differ =
      !options.coverage_factor && (differs(own.interval.low, low, (high - low) / 2) ||
                                   differs(own.interval.high, high, (high - low) / 2));
  if (quoted == Method::monte_carlo)
    result.conventions_differ |=
        differs(best_of(own, sampled.verdict.is_multimodal).u, result.best.u, result.best.u);
}

/// A table's column has one meaning: the formula's value. Its sides run from there to the ends of
/// the central 68% of the draws, unless those miss a rare branch that only the sd shows.
Best about_stated_value(Best best, double value, const MonteCarlo& drawn, bool has_rare_branch) {
  best.value = value;
  best.two_sided = false;
  best.minus = std::max(value - (drawn.median - drawn.minus), 0.0);
  best.plus = std::max(drawn.median + drawn.plus - value, 0.0);
  if ((has_rare_branch || best.minus + best.plus == 0) && drawn.u > 0)
    best.minus = best.plus = drawn.u;
  best.u = best.minus / 2 + best.plus / 2;
  return best;
}

}  // namespace

void inherit_warnings(std::vector<Warning>& warnings, const Model& model,
                      const Problem::Output& output, const Joint& joint) {
  std::vector<std::size_t> inputs = model.all_conditions
                                        ? inputs_of(model.graph, *model.all_conditions)
                                        : std::vector<std::size_t>();
  inputs.insert(inputs.end(), output.inputs.begin(), output.inputs.end());
  for (const std::size_t i : inputs) {
    for (const Warning& warning : joint.inputs[i].warnings) {
      if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
    }
  }
}

Result result_of(const Findings& findings, const Options& options, Detail detail) {
  const auto& [model, output, joint, taylor, sampled, quoted, probed, branches] = findings;
  Result result{.linear = taylor.linear, .second_order = taylor.second_order};
  if (quoted == Method::linear) result.best = best_of(taylor.linear.value());
  if (quoted == Method::second_order) result.best = best_of(taylor.second_order.value());
  if (taylor.linear) result.best.dof = taylor.linear->dof;
  if (sampled != nullptr) add_draws(result, *sampled, quoted, options);
  for (const WarningCode code : find_warnings(findings)) {
    result.warnings.push_back(
        {code, detail == Detail::full ? explain(code, findings) : std::string()});
  }
  inherit_warnings(result.warnings, model, output, joint);
  if (detail == Detail::row && options.method == Method::automatic && quoted != Method::linear) {
    const bool has_value = std::isfinite(taylor.value);
    result.best =
        about_stated_value(result.best, has_value ? taylor.value : sampled->quotable.median,
                           sampled->quotable, branches.rare.has_value());
    result.best.two_sided = !has_value;
  }
  if (detail == Detail::row) return result;

  result.name = output.name;
  result.formula = output.formula;
  result.unit = output.unit;
  result.typed_unit = output.typed_unit;
  result.comparison = output.comparison;
  if (options.details) add_budget(result, output, taylor, joint);
  if (quoted == Method::linear || result.moments_hold)
    result.components = components_of(output, taylor.tangent, joint);
  if (options.target && !output.comparison)
    add_allowances(result, output, taylor, joint, *options.target);
  if ((options.steps || options.budget) && output.working)
    result.working = std::make_shared<const Working>(output.working(options.steps));
  if (options.budget && result.linear && result.monte_carlo)
    result.jcgm101 = validate(*result.linear, *result.monte_carlo, options.digits);
  return result;
}

}  // namespace errprop
