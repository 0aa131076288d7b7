#include "reduce/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "propagation/averages.hpp"
#include "propagation/screen.hpp"

namespace errprop {
namespace {

/// A bias of this share of u costs a 95% interval under one point of its coverage.
constexpr double notable_bias = 0.25;
/// Slopes are taken in quadruple precision, over this share of a reduction's size.
constexpr double step_share = 1e-9;

void shift(Interval& interval, double by) { interval = {interval.low + by, interval.high + by}; }

void shift(Best& best, double by) {
  best.value += by;
  shift(best.interval, by);
}

/// The methods that follow curvature gain the shift of the rows that they didn't see.
void add_pooled_bias(Result& result, double bias, const Options& options) {
  if (auto& second = result.second_order) {
    second->value += bias;
    shift(second->interval, bias);
  }
  if (auto& drawn = result.monte_carlo) {
    drawn->value += bias;
    drawn->median += bias;
    for (Interval* interval : {&drawn->interval, &drawn->shortest, &drawn->density.range})
      shift(*interval, bias);
  }
  if (options.method == Method::second_order || options.method == Method::monte_carlo)
    shift(result.best, bias);
}

/// What the reductions that a result uses do to it.
struct Effects {
  double bias = 0;  ///< by curvature
  double pull = 0;  ///< by weights that move
  bool is_pull_surprising = false;
  double pooled_bias = 0;

  std::vector<std::pair<std::size_t, double>> averages;  ///< each with the result's slope in it
};

Effects effects_on(const Problem::Output& output, const ReductionPlan& plan, const Reducer& reducer,
                   const Summary& summary, const Joint& joint) {
  Effects effects;
  const Totals& totals = reducer.totals();
  for (std::size_t r = 0; r < plan.reductions.size(); ++r) {
    if (!std::ranges::binary_search(output.inputs, summary.nudges[r])) continue;
    const Totals::Total& total = totals.totals[r];
    const double scale = scale_of(plan, totals, r);
    const double size = scale * (std::sqrt(total.variance) + std::abs(total.bias));
    const double slope = size > 0 ? slope_in(summary.model, output, joint.values, summary.nudges[r],
                                             step_share * size)
                                  : 0;
    effects.bias += slope * scale * total.bias;
    effects.pull += slope * total.pull.bias();
    effects.is_pull_surprising |= total.pull.is_surprising();
    effects.pooled_bias += slope * scale * total.pooled_bias;
    if (is_average(plan.reductions[r].kind)) effects.averages.emplace_back(r, slope);
  }
  return effects;
}

Warning bias_warning(const Effects& effects, const std::string& unit) {
  const std::string bias =
      fmt::format("{:.2g}{}", effects.bias + effects.pull, unit.empty() ? "" : " " + unit);
  if (std::abs(effects.pull) <= std::abs(effects.bias))
    return {WarningCode::biased,
            fmt::format("Over the rows, curvature adds up while noise averages out: the errors in "
                        "the data bias the formula's value by about {}. Subtract that from it.",
                        bias)};
  if (effects.is_pull_surprising)
    return {WarningCode::biased,
            fmt::format(
                "The terms with smaller uncertainties lie to one side, which moves the result by "
                "about {}. That is a bias if each u came from its own value, as for a count or "
                "an earlier formula; then take a plain mean, or average what was measured.",
                bias)};
  return {WarningCode::biased,
          fmt::format("The terms' uncertainties move with their values, so the weights favour one "
                      "side. That biases the result by about {}. Subtract that from it, or average "
                      "what was measured before the formula.",
                      bias)};
}

/// Drawing would add to the bias that the data's own errors have put there. Only a sum of few rows
/// that is skewed is left as it would be if they were typed.
void quote_stated_value(Result& result, const Totals& totals) {
  if (!result.linear || result.best.method == Method::linear) return;
  if (!totals.has_pooled_shapes && (totals.apart.empty() || result.best.two_sided)) return;
  shift(result.best, result.linear->value - result.best.value);
  for (auto& [code, message] : result.warnings) {
    if (code != WarningCode::nonlinear && code != WarningCode::zero_slope) continue;
    message = fmt::format(
        "The formula is not straight across the errors of its rows. Its own value is quoted, with "
        "the spread of the {} result.",
        result.best.method == Method::second_order ? "second-order" : "Monte Carlo");
  }
}

/// A probability has no u to compare a bias with, so that of each reduction serves.
void warn_of_bias(Probability& probability, const Problem::Output& output,
                  const ReductionPlan& plan, const Totals& totals, const Summary& summary) {
  for (std::size_t r = 0; r < plan.reductions.size(); ++r) {
    const Totals::Total& total = totals.totals[r];
    const double scale = scale_of(plan, totals, r);
    const double bias = total.bias * scale + total.pull.bias();
    if (!std::ranges::binary_search(output.inputs, summary.nudges[r]) ||
        std::abs(bias) <=
            notable_bias * scale * std::sqrt(total.variance + std::abs(total.added_variance)))
      continue;
    probability.warnings.push_back(
        {WarningCode::biased,
         fmt::format("The errors in the data bias {} by about {:.2g}, in coherent SI. Subtract "
                     "that from it in the condition.",
                     plan.reductions[r].spot.part, bias)});
  }
}

/// Where every row's error is normal, the screen is enough for a group, as it is for a row.
std::optional<Report> screened(const Summary& summary, Options options) {
  const Model& model = summary.model;
  if (options.method != Method::automatic || !model.probabilities.empty() ||
      !is_screened(model, options))
    return std::nullopt;
  options.method = Method::linear;
  try {
    Report report = propagate(
        model, [&](Frame frame) { return make_joint(model, frame); }, options, Detail::row);
    if (std::ranges::all_of(report.results,
                            [](const Result& result) { return result.warnings.empty(); }))
      return report;
  } catch (const Error&) {
    return std::nullopt;  // the draws may do without a slope
  }
  return std::nullopt;
}

}  // namespace

Joint weighed_joint(const Model& model) {
  Joint joint = make_joint(model);
  if (model.reductions.empty()) return joint;
  Joint precise = make_joint(model, Frame::centred);
  fill_averages(model, joint, precise);
  return joint;
}

Report report_of(const ReductionPlan& plan, const Reducer& reducer, const Summary& summary,
                 const Options& options, Detail detail) {
  const Model& model = summary.model;
  const Totals& totals = reducer.totals();
  if (options.steps || options.target)
    throw Error(fmt::format("{} is not for sums and means over rows",
                            options.steps ? "--steps" : "--target"),
                "save those with --json, and give them to a second job with --load");
  std::optional<Report> quick =
      detail == Detail::row && totals.apart.empty() ? screened(summary, options) : std::nullopt;
  Report report =
      quick ? *std::move(quick)
            : propagate(
                  model, [&](Frame frame) { return make_joint(model, frame); }, options, detail);
  const Joint joint = weighed_joint(model);
  const bool has_pooled_errors =
      std::ranges::any_of(totals.covariances, [](double sum) { return sum != 0; });
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const Effects effects = effects_on(model.results[i], plan, reducer, summary, joint);
    change_result(report.results[i], [&](Result& result) {
      if (options.method == Method::automatic) quote_stated_value(result, totals);
      if (std::isfinite(effects.pooled_bias)) add_pooled_bias(result, effects.pooled_bias, options);
      if (std::abs(effects.bias + effects.pull) > notable_bias * result.best.u)
        result.warnings.push_back(bias_warning(effects, result.unit));
      // Errors that are pooled have only the sum of their squares left.
      if (result.linear && has_pooled_errors) result.linear->worst_case = undefined;
      if (!summary.keeps_labels) result.components.clear();
      for (const auto& [r, slope] : effects.averages)
        add_average(result, reducer.weighings()[r], plan.reductions[r].spot, slope,
                    effects.averages.size() == 1);
    });
  }
  for (std::size_t i = 0; i < report.probabilities.size(); ++i)
    warn_of_bias(report.probabilities[i], model.probabilities[i], plan, totals, summary);
  for (InputSummary& input : report.inputs) {
    if (summary.columns.contains(input.name))
      input = {.name = input.name, .value = undefined, .u = undefined, .distribution = "rows"};
  }
  tidy_inputs(report, summary.columns);
  return report;
}

}  // namespace errprop
