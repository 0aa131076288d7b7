#include "propagation/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "formula/evaluator.hpp"
#include "propagation/blame.hpp"

namespace errprop {
namespace {

/// A linear u below this share of the true spread is negligible.
constexpr double negligible_slope = 0.2;
/// Draws outside the domain are no concern below this share, unless Monte Carlo is quoted.
constexpr double notable_invalid = 1e-4;
/// An uncertainty of fewer rounding errors than this is near the resolution of a double.
constexpr double fewest_roundings = 16;

double largest(const std::vector<double>& scores) {
  return scores.empty() ? 0 : std::ranges::max(scores);
}

/// The spread as far as it shows without draws.
double probed_spread(const Taylor& taylor) {
  double spread = taylor.second_order ? taylor.second_order->u : 0;
  for (const Partials::Axis& axis : taylor.partials.axes) {
    const double bend = std::fmin(std::abs(axis.below + 2 * axis.first.value),
                                  std::abs(axis.above - 2 * axis.first.value));
    spread = std::fmax(spread, bend / 4 - 8 * taylor.partials.resolution);
  }
  return spread;
}

/// Whether a result of 0 ± 0 is only what is left of a number too small for a double.
bool underflows(const Evidence& evidence) {
  Evaluator evaluator(evidence.output.program, simd::lanes);
  evaluator.centre_on(evidence.joint.values);
  std::feclearexcept(FE_UNDERFLOW);
  evaluator.run(simd::lanes);
  return std::fetestexcept(FE_UNDERFLOW) != 0;
}

bool is_at_precision_limit(const Evidence& evidence) {
  const Taylor& taylor = evidence.taylor;
  if (!taylor.linear) return false;
  const double u = taylor.second_order ? taylor.second_order->u : taylor.linear->u;
  if (evidence.sampled != nullptr && evidence.sampled->verdict.method == Method::monte_carlo)
    return false;
  return u > 0 ? u <= fewest_roundings * taylor.partials.resolution
               : taylor.linear->value == 0 && underflows(evidence);
}

/// Why the linear result fails, or without draws, why it may.
void add_causes(const Evidence& evidence, const Linear& linear, std::vector<Doubt>& doubts) {
  const Taylor& taylor = evidence.taylor;
  const bool is_known = evidence.sampled != nullptr;
  const double spread = is_known ? evidence.sampled->verdict.spread : probed_spread(taylor);
  const double bend = largest(bending(taylor)) - fewest_roundings * taylor.partials.resolution;
  const double shape = largest(non_normality(taylor, evidence.joint, evidence.output));
  const double threshold = notable_shift * linear.u / (is_known ? 3 : 1);
  const bool is_shaped = shape > threshold || !evidence.model.conditions.empty() ||
                         (is_known && shape > bend && shape > 0);
  const double shift =
      taylor.second_order ? 2 * std::abs(taylor.second_order->value - linear.value) : 0;
  if (linear.u < negligible_slope * spread && (bend > linear.u || !is_shaped)) {
    doubts.push_back(Doubt::zero_slope);
  } else if (std::max(bend, shift) > threshold || (is_known && !is_shaped)) {
    doubts.push_back(Doubt::nonlinear);
  }
  if (is_shaped) doubts.push_back(Doubt::not_normal);
}

std::string advice(const Evidence& evidence) {
  if (evidence.sampled == nullptr) return "Leave out --method to check it by Monte Carlo.";
  return evidence.sampled->verdict.method == Method::second_order ? "Quote the second-order result."
                                                                  : "Quote the Monte Carlo result.";
}

std::string how_far_off(const Evidence& evidence) {
  if (evidence.sampled == nullptr) return "the linear interval may be wrong";
  const double miss = evidence.sampled->verdict.linear_miss;
  return miss < 1 ? fmt::format("the linear interval is off by {} of the half-width", percent(miss))
                  : "the linear interval is far off";
}

std::string names_of(const std::vector<std::size_t>& inputs, const Joint& joint) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const std::size_t i : inputs) names.push_back(joint.inputs[i].summary.name);
  return listed(names);
}

std::string explain_domain(const Evidence& evidence) {
  const auto edge = nearest_domain_edge(evidence.model, evidence.output, evidence.joint);
  const std::string part = edge ? edge->part : evidence.output.formula;
  const std::string fix =
      edge ? fmt::format("If {0} can't lie there, say so: add ,{1} to {0}.", edge->input,
                         edge->bound)
           : "If the inputs can't lie there, say so with min=, max= or given(…).";
  if (evidence.sampled == nullptr)
    return fmt::format("{} has no real value within 2σ of the inputs. {}", part, fix);
  const double share = evidence.sampled->figures.invalid_fraction;
  return fmt::format(
      "{} has no real value in {} of the draws; the Monte Carlo figures describe the other {}. {}",
      part, percent(share), percent(1 - share), fix);
}

std::string explain_shape(const Evidence& evidence) {
  const auto& [model, output, joint, taylor, sampled, quoted] = evidence;
  const std::string inputs = chief_inputs(non_normality(taylor, joint, output), joint, output);
  if (!std::isfinite(taylor.partials.value)) {
    return fmt::format(
        "The formula has no real value at the stated {}, so only Monte Carlo, which keeps to the "
        "bounds and conditions, can answer.",
        inputs);
  }
  if (!model.conditions.empty()) {
    return fmt::format("The Taylor methods ignore the condition {}, and {}. {}",
                       listed(model.conditions), how_far_off(evidence), advice(evidence));
  }
  return fmt::format("The distribution of {} is not normal, and {}. {}", inputs,
                     how_far_off(evidence), advice(evidence));
}

}  // namespace

std::vector<Doubt> find_doubts(const Evidence& evidence) {
  const auto& [model, output, joint, taylor, sampled, quoted] = evidence;
  std::vector<Doubt> doubts;
  const auto leaves_domain = [](const Partials::Axis& axis) {
    return std::isnan(axis.below) || std::isnan(axis.above);
  };
  if (sampled != nullptr
          ? (quoted == Method::monte_carlo ? sampled->figures.invalid_fraction > 0
                                           : sampled->verdict.invalid_fraction > notable_invalid)
          : std::ranges::any_of(taylor.partials.axes, leaves_domain)) {
    doubts.push_back(Doubt::outside_domain);
  }
  if (!std::isfinite(taylor.partials.value)) {
    doubts.push_back(Doubt::not_normal);
  } else if (!taylor.second_order) {
    doubts.push_back(Doubt::not_smooth);
  }
  if (taylor.linear && (sampled == nullptr || sampled->verdict.method != Method::linear))
    add_causes(evidence, *taylor.linear, doubts);
  if (sampled != nullptr && !sampled->verdict.moments_settle) doubts.push_back(Doubt::no_moments);
  if (is_at_precision_limit(evidence)) doubts.push_back(Doubt::precision_limit);
  if (sampled != nullptr && !sampled->settled) doubts.push_back(Doubt::unsettled);
  if (!taylor.unequal_dof.empty()) doubts.push_back(Doubt::correlation);
  return doubts;
}

std::string explain(Doubt doubt, const Evidence& evidence) {
  const auto& [model, output, joint, taylor, sampled, quoted] = evidence;
  switch (doubt) {
    case Doubt::zero_slope:
      return fmt::format(
          "The formula is far flatter in {} at the stated value than around it, so the linear u "
          "({}) misses the "
          "real spread. {}",
          chief_inputs(bending(taylor), joint, output), brief(taylor.linear.value().u),
          advice(evidence));
    case Doubt::nonlinear:
      return fmt::format("The formula is not straight across the uncertainty of {}, and {}. {}",
                         chief_inputs(bending(taylor), joint, output), how_far_off(evidence),
                         advice(evidence));
    case Doubt::not_normal: return explain_shape(evidence);
    case Doubt::outside_domain: return explain_domain(evidence);
    case Doubt::no_moments: {
      const auto pole = nearest_pole(model, output, joint);
      return fmt::format("{}, so the mean and sd don't settle. Quote the interval with the result.",
                         pole ? fmt::format("The denominator in {} is only {:.1f}σ from zero",
                                            pole->division, pole->sigmas)
                              : fmt::format("Rare draws of {} give extreme results",
                                            chief_inputs(bending(taylor), joint, output)));
    }
    case Doubt::not_smooth:
      return fmt::format(
          "The formula has a kink, a jump or an edge at the stated {}, so there is no {} result.{}",
          taylor.rough_inputs.empty() ? "inputs" : names_of(taylor.rough_inputs, joint),
          taylor.linear ? "second-order" : "linear or second-order",
          taylor.linear ? "" : " " + advice(evidence));
    case Doubt::precision_limit:
      return taylor.partials.value == 0 && taylor.partials.resolution < 1e-300
                 ? "A value is too small for a double, and became 0. Work with its logarithm, or "
                   "in other units."
                 : fmt::format(
                       "The uncertainty is near the rounding error of a double here ({}), so the "
                       "last digits and Monte Carlo can't be trusted. Subtract the large offset "
                       "from {} first.",
                       brief(taylor.partials.resolution), chief_inputs({}, joint, output));
    case Doubt::unsettled:
      return fmt::format(
          "Monte Carlo stopped at {} draws, before its last digits settled. Ask for more with -n, "
          "or for fewer --digits.",
          sampled->figures.samples);
    default:
      return fmt::format(
          "{} are correlated and have unequal dof, so Welch-Satterthwaite doesn't apply. They "
          "count as one term with the least of their dof, which is conservative.",
          names_of(taylor.unequal_dof, joint));
  }
}

}  // namespace errprop
