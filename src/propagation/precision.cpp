#include "propagation/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "base/number.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

/// A double gives the deviations of an extended job no more finely than this.
constexpr double finest_share = 1e-13;
/// An extended job fails where rounding is this many times its share, and so reaches the last
/// digit.
constexpr double to_last_digit = 100;
/// An exact result is given with fewer digits than usual, but with at least these.
constexpr int fewest_exact_digits = 6;
/// Below this, a double has lost digits to underflow, or is about to.
constexpr double least_normal = 1e-300;

bool shows(const Taylor& taylor, double share) {
  const auto [at_centre, typical, spread, value] = taylor.resolution;
  const double scale = std::max(spread, taylor.u());
  return typical > share * (spread > 0 ? spread : scale) ||
         (taylor.linear && at_centre > share * scale);
}

bool shows(const Resolution& step, double share) {
  return step.typical > share * (step.spread > 0 ? step.spread : std::abs(step.value));
}

[[noreturn]] void refuse(const std::string& cause) {
  throw Error(cause,
              "rewrite it so that less cancels, as with expm1, log1p or erfc, or subtract a large "
              "offset from its inputs",
              Error::Kind::computation);
}

/// The digits of an exact result's origin that are sure; 0 where it can't be told from zero.
int sure_digits(const Problem::Output& output, const Taylor& taylor) {
  const double ratio = std::abs(static_cast<double>(output.origin)) / taylor.resolution.at_centre;
  if (output.origin == 0 || ratio <= noise_roundings) return 0;
  return std::max(1, static_cast<int>(std::log10(std::fmin(ratio, 1 / quad_rounding))));
}

Origin origin_of(Quad x) {
  const auto high = static_cast<double>(x);
  return {high, static_cast<double>(x - high)};
}

void move(Result& result, Quad origin) {
  const auto move_each = [&](auto&... places) {
    ((places = static_cast<double>(origin + places)), ...);
  };
  const auto move_figures = [&](auto& figures) {
    move_each(figures.value, figures.interval.low, figures.interval.high);
  };
  move_figures(result.best);
  if (result.linear) move_figures(*result.linear);
  if (result.second_order) move_figures(*result.second_order);
  if (auto& run = result.monte_carlo) {
    move_figures(*run);
    move_each(run->median, run->shortest.low, run->shortest.high, run->density.range.low,
              run->density.range.high);
  }
}

}  // namespace

bool is_plainly_constant(const Model& model, const Taylor& taylor) {
  constexpr double least_digits = 1e-8;
  return !model.program.calls.empty() && !taylor.stays_put && taylor.linear && taylor.u() == 0 &&
         taylor.seems_constant() &&
         taylor.resolution.at_centre < least_digits * std::abs(taylor.value);
}

void keep_sure_digits(Result& result, const Taylor& taylor) {
  if (result.best.u != 0) return;
  const double noise =
      noise_roundings * std::max(taylor.resolution.at_centre, taylor.resolution.typical);
  const auto digits = static_cast<int>(std::min(std::log10(std::abs(taylor.value) / noise), 15.0));
  move(result, Quad{read_number(quad_text(taylor.value, digits)).value_or(0)} - taylor.value);
}

double rounding_share(const Options& options) {
  double units = 1;  // of the last digit, in u
  for (int digit = 0; digit < std::max(options.digits, 2); ++digit) units *= 10;
  return std::max(1 / units, finest_share) / to_last_digit;
}

bool hides_fast_functions(const Taylor& taylor) {
  // They are off by up to some hundred roundings, which this many in u hide.
  constexpr double roundings_to_hide = 1e9;
  return taylor.linear && taylor.linear->u > roundings_to_hide * taylor.resolution.typical;
}

std::optional<double> single_rounding(const Taylor& taylor, std::uint64_t draws,
                                      const Options& options) {
  // Twice the ratio of the two precisions, since the quick functions are off by more than a
  // rounding.
  constexpr double coarseness = 2 * 0x1p29;
  // Of the standard error that as many random draws would have.
  constexpr double share_of_error = 0.25;
  const double rounding = coarseness * taylor.resolution.typical;
  const double share =
      std::min(rounding_share(options), share_of_error / std::sqrt(static_cast<double>(draws)));
  if (rounding < share * std::min(taylor.u(), taylor.resolution.spread)) return rounding;
  return std::nullopt;
}

bool has_precise_constants(const Program& program) {
  return std::ranges::all_of(program.constants, [](const auto& constant) {
    return constant.second.error <= exact_share * std::abs(constant.second.real.value);
  });
}

bool needs_more_digits(const Model& model, const Joint& joint, std::span<const Taylor> expansions,
                       const Options& options) {
  const double share = rounding_share(options);
  const auto needs = [&](const Taylor& taylor) {
    if (is_plainly_constant(model, taylor)) return false;
    if (!std::isfinite(taylor.value)) return taylor.resolution.spread > 0 && shows(taylor, share);
    const double scale = std::max(taylor.resolution.spread, taylor.u());
    if (scale == 0)
      return !taylor.stays_put ||
             taylor.resolution.at_centre > exact_share * std::abs(taylor.value);
    return shows(taylor, share) ||
           taylor.derivative_error >
               std::min(derivative_tolerance, std::max(share, finest_share)) * scale;
  };
  return std::ranges::any_of(expansions, needs) || std::ranges::any_of(joint.inputs, is_blurred) ||
         std::ranges::any_of(step_resolutions(model, joint),
                             [&](const Resolution& step) { return shows(step, share); });
}

bool underflows(const Model& model, const Problem::Output& output, const Joint& joint) {
  if (output.origin != 0) return size_of(output.origin) < least_normal;
  const Program program = compile(model.graph, joint.inputs.size(), {output.node});
  Evaluator evaluator(program, simd::lanes);
  evaluator.centre_on(joint.values);
  std::feclearexcept(FE_UNDERFLOW);
  evaluator.run(simd::lanes);
  return std::fetestexcept(FE_UNDERFLOW) != 0;
}

void drop_if_on_step(Taylor& taylor, const Options& options) {
  const auto [at_centre, typical, spread, value] = taylor.resolution;
  if (taylor.seems_constant() ||
      at_centre <= to_last_digit * rounding_share(options) * std::max(spread, taylor.u()))
    return;
  taylor.linear.reset();
  taylor.second_order.reset();
  taylor.is_smooth = false;
}

void require_digits(const Model& model, const Joint& joint, std::span<const Taylor> expansions,
                    const Options& options) {
  const double share = to_last_digit * rounding_share(options);
  for (std::size_t i = 0; i < expansions.size(); ++i) {
    const Taylor& taylor = expansions[i];
    const Problem::Output& output = model.results[i];
    const bool is_constant = taylor.seems_constant() && taylor.u() == 0;
    const int digits = sure_digits(output, taylor);
    const bool is_lost = is_constant
                             ? taylor.is_saturated || (digits > 0 && digits < fewest_exact_digits)
                             : shows(taylor, share);
    if (is_lost && !(taylor.u() < least_normal && underflows(model, output, joint)))
      refuse(fmt::format("{} of {} is lost in rounding, even with 33 digits",
                         is_constant && !taylor.is_saturated ? "the value" : "the uncertainty",
                         output.name));
  }
  for (const Resolution& step : step_resolutions(model, joint)) {
    if (step.spread > 0 && step.typical > share * std::max(step.spread, std::abs(step.value)))
      refuse(
          "the two sides of a comparison differ by no more than their rounding, even with 33 "
          "digits");
  }
}

void restore_origins(Report& report, const Model& model, const Joint& joint,
                     std::span<const Taylor> expansions, const Options& options) {
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    Result& result = report.results[i];
    const int digits = sure_digits(model.results[i], expansions[i]);
    Quad origin = digits == 0 && expansions[i].linear ? 0 : model.results[i].origin;
    if (result.best.u == 0 && digits > 0 && digits <= std::numeric_limits<double>::digits10)
      origin = read_number(quad_text(origin, digits)).value_or(0);
    const double ulp =
        std::abs(static_cast<double>(origin)) * std::numeric_limits<double>::epsilon();
    if (result.best.u > 0 && ulp > rounding_share(options) * result.best.u) {
      Result centred = result;
      centred.best.origin = origin_of(origin);
      result.centred = std::make_shared<const Result>(std::move(centred));
    }
    move(result, origin);
  }
  for (std::size_t i = 0; i < report.inputs.size(); ++i) {
    InputSummary& input = report.inputs[i];
    const auto [high, low] = origin_of(joint.inputs[i].origin + input.value);
    input.posterior_mean += static_cast<double>(joint.inputs[i].origin);
    std::tie(input.value, input.remainder) = std::pair(high, low);
  }
}

}  // namespace errprop
