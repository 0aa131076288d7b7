#include "propagation/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "propagation/blame.hpp"
#include "propagation/precision.hpp"

namespace errprop {
namespace {

/// A linear u below this share of the true spread is negligible: 4% of the variance.
constexpr double negligible_slope = 0.2;
/// Once the linear result has failed, a cause is named if it accounts for this much of a miss.
constexpr double contributing_miss = linearity_tolerance / 3;
/// Draws outside the domain are no concern below this share, unless Monte Carlo is quoted.
constexpr double notable_invalid = 1e-4;
/// A miss of about the whole half-width needs no figure.
constexpr double far_off = 0.95;

double largest(const std::vector<double>& scores) {
  return scores.empty() ? 0 : std::ranges::max(scores);
}

/// Why the linear result fails, or without draws, why it may.
void add_causes(const Findings& findings, const Linear& linear, std::vector<WarningCode>& codes) {
  const bool is_known = findings.sampled != nullptr;
  const Nonlinearity& probed = findings.probed;
  const double shape = largest(non_normality(findings.taylor, findings.joint, findings.output));
  const double tolerance = is_known ? contributing_miss : linearity_tolerance;
  const bool is_shaped = shape > 2 * tolerance * linear.u || !findings.model.conditions.empty() ||
                         (is_known && shape > probed.bend);
  if (!is_known) {
    if (const auto warning = curvature_warning(linear.u, probed)) codes.push_back(*warning);
  } else if (linear.u < negligible_slope * findings.sampled->verdict.spread &&
             (probed.bend > linear.u || !is_shaped)) {
    codes.push_back(WarningCode::zero_slope);
  } else if (probed.miss > contributing_miss || !is_shaped) {
    codes.push_back(WarningCode::nonlinear);
  }
  if (is_shaped) codes.push_back(WarningCode::not_normal);
}

std::string bent_inputs(const Findings& findings) {
  return chief_inputs(bending(findings.model, findings.output, findings.taylor, findings.joint),
                      findings.joint, findings.output);
}

std::string advice(const Findings& findings) {
  if (findings.sampled == nullptr) return "Leave out --method to check it by Monte Carlo.";
  return findings.sampled->verdict.method == Method::second_order ? "Quote the second-order result."
                                                                  : "Quote the Monte Carlo result.";
}

std::string how_far_off(const Findings& findings) {
  if (findings.sampled == nullptr) return "the linear interval may be wrong";
  if (findings.sampled->verdict.interval_holds) return "the linear u is not the sd";
  const double miss = findings.sampled->verdict.linear_miss;
  return miss < far_off
             ? fmt::format("the linear interval is off by {} of the half-width", percent(miss))
             : "the linear interval is far off";
}

std::string names_of(const std::vector<std::size_t>& inputs, const Joint& joint) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const std::size_t i : inputs) names.push_back(joint.inputs[i].summary.name);
  return listed(names);
}

std::string explain_domain(const Findings& findings) {
  const auto edge = nearest_domain_edge(findings.model, findings.output, findings.joint);
  const std::string part = edge ? edge->part : findings.output.formula;
  const std::string fix =
      edge ? fmt::format("If {0} can't lie there, say so: add ,{1} to {0}.", edge->input,
                         edge->bound)
           : "If the inputs can't lie there, say so with min=, max= or given(…).";
  if (findings.sampled == nullptr)
    return fmt::format("{} has no real value within about 2σ of the inputs. {}", part, fix);
  const double share = std::max(findings.sampled->figures.invalid_fraction,
                                findings.sampled->quotable.invalid_fraction);
  return fmt::format(
      "{} has no real value in {} of the draws; the Monte Carlo figures describe the other {}. {}",
      part, percent(share), percent(1 - share), fix);
}

std::string explain_shape(const Findings& findings) {
  const auto& [model, output, joint, taylor, sampled, quoted, probed, branches] = findings;
  const std::string inputs = chief_inputs(non_normality(taylor, joint, output), joint, output);
  if (!std::isfinite(taylor.value)) {
    return fmt::format(
        "The formula has no real value at the stated {}, so only Monte Carlo, which keeps to the "
        "bounds and conditions, can answer.",
        inputs);
  }
  if (!model.conditions.empty()) {
    return fmt::format("The Taylor methods ignore the condition {}, and {}. {}",
                       listed(model.conditions), how_far_off(findings), advice(findings));
  }
  return fmt::format("The distribution of {} is not normal, and {}. {}", inputs,
                     how_far_off(findings), advice(findings));
}

}  // namespace

std::optional<WarningCode> curvature_warning(double u, const Nonlinearity& probed) {
  if (probed.miss <= linearity_tolerance) return std::nullopt;
  return u < negligible_slope * probed.spread ? WarningCode::zero_slope : WarningCode::nonlinear;
}

std::vector<WarningCode> find_warnings(const Findings& findings) {
  const auto& [model, output, joint, taylor, sampled, quoted, probed, branches] = findings;
  std::vector<WarningCode> codes;
  if (sampled != nullptr
          ? (quoted == Method::monte_carlo
                 ? sampled->figures.invalid_fraction + sampled->quotable.invalid_fraction > 0
                 : sampled->verdict.invalid_fraction > notable_invalid)
          : probed.leaves_domain) {
    codes.push_back(WarningCode::outside_domain);
  }
  if (!std::isfinite(taylor.value)) {
    codes.push_back(WarningCode::not_normal);
  } else if (!taylor.is_smooth) {
    codes.push_back(WarningCode::not_smooth);
  }
  if (taylor.linear && (sampled == nullptr || (sampled->verdict.method != Method::linear &&
                                               !(branches.rare && probed.is_plain()))))
    add_causes(findings, *taylor.linear, codes);
  if (branches.rare) codes.push_back(WarningCode::rare_branch);
  if (quoted == Method::monte_carlo && sampled != nullptr && sampled->verdict.is_multimodal)
    codes.push_back(WarningCode::multimodal);
  if (sampled != nullptr && !sampled->verdict.moments_settle)
    codes.push_back(WarningCode::no_moments);
  if (model.graph.is_extended && taylor.u() < std::numeric_limits<double>::min() &&
      underflows(model, output, joint))
    codes.push_back(WarningCode::precision_limit);
  if (sampled != nullptr && !sampled->settled) codes.push_back(WarningCode::unsettled);
  if (!taylor.unequal_dof.empty()) codes.push_back(WarningCode::correlation);
  return codes;
}

Warning unused_input_warning(std::string_view name) {
  return {WarningCode::unused_input,
          fmt::format("No formula uses {}. Check its spelling, or leave it out.", name)};
}

std::string explain(WarningCode code, const Findings& findings) {
  const auto& [model, output, joint, taylor, sampled, quoted, probed, branches] = findings;
  switch (code) {
    case WarningCode::zero_slope:
      return fmt::format(
          "The formula is far flatter in {} at the stated value than around it, so the linear u "
          "({}) misses the "
          "real spread. {}",
          bent_inputs(findings), brief(taylor.linear.value().u), advice(findings));
    case WarningCode::nonlinear:
      return fmt::format("The formula is not straight across the uncertainty of {}, and {}. {}",
                         bent_inputs(findings), how_far_off(findings), advice(findings));
    case WarningCode::not_normal: return explain_shape(findings);
    case WarningCode::outside_domain:
      return explain_domain(findings) + (model.program.calls.empty()
                                             ? ""
                                             : " That includes a root beyond its limits, and an "
                                               "integral that doesn't converge.");
    case WarningCode::no_moments: {
      const auto pole = nearest_pole(model, output, joint);
      return fmt::format(
          "{}, so the mean and sd don't settle. Quote the interval with the result.",
          pole ? fmt::format("The denominator in {} is only {:.1f}σ from zero", pole->division,
                             pole->sigmas)
               : fmt::format("Rare draws of {} give extreme results", bent_inputs(findings)));
    }
    case WarningCode::not_smooth:
      return fmt::format(
          "The formula has a kink, a jump or an edge at the stated {}, so there is no {} result.{}",
          taylor.rough_inputs.empty() ? "inputs" : names_of(taylor.rough_inputs, joint),
          taylor.linear ? "second-order" : "linear or second-order",
          taylor.linear ? "" : " " + advice(findings));
    case WarningCode::precision_limit:
      return "A value is too small for a double, and has lost its digits. Work with its logarithm, "
             "or in other units.";
    case WarningCode::rare_branch: {
      const RareBranch& rare = branches.rare.value();
      return fmt::format(
          "{} {} with a probability of {:.2g}, and that {}. {}", listed(rare.parts),
          rare.has_others          ? "or another branch switches"
          : rare.parts.size() == 1 ? "switches"
                                   : "switch together",
          rare.probability,
          branches.moments.value().settle ? "raises the sd to " + brief(branches.moments->sd.value)
                                          : "gives most of the variance",
          sampled == nullptr
              ? advice(findings)
              : "Quote that probability with the result; the interval doesn't show it.");
    }
    case WarningCode::multimodal:
      return "The draws fall into separate groups, with the median in a gap between them. Quote "
             "the interval, and look at --plot.";
    case WarningCode::unsettled:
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
