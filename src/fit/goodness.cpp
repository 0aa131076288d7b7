#include "fit/goodness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "base/number.hpp"
#include "distribution/tails.hpp"
#include "propagation/linearity.hpp"

namespace errprop {
namespace {

/// A χ² is implausible beyond this probability, on either side.
constexpr double implausible = 1e-3;
/// The likelihood is probed this many σ out, about as far as the 95% interval.
constexpr double reach = 2;
/// Residuals within this many of their rounding errors say nothing of the model.
constexpr double exact_roundings = 1e4;
/// Neighbouring residuals are alike beyond this correlation, if that is this many σ from chance.
constexpr double alike_correlation = 0.5;
constexpr double beyond_chance = 4;
/// So many rows show such a correlation surely, and take no time to sort.
constexpr std::size_t most_sorted = 1 << 14;
const double log_two_pi = std::log(2 * std::numbers::pi);

/// The part of a parameter's normal approximation that its prior's range keeps.
double share_within(const Fit& fit, const Solution& solution, std::size_t i, Interval range) {
  constexpr int steps = 400;
  const double u = fit.parameters[i].u;
  const double tilt = solution.gradient[i] * u;
  const double farthest = std::min(8.0, 20 / std::abs(tilt));
  const double low = std::max((range.low - solution.parameters[i]) / u, -farthest);
  const double high = std::min((range.high - solution.parameters[i]) / u, farthest);
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    const double z = std::lerp(low, high, (step + 0.5) / steps);
    sum += normal_density(z) * std::exp(-tilt * z);
  }
  return sum * (high - low) / steps;
}

/// With no χ² to judge by, a wrong model still shows as residuals that follow their neighbours: in
/// the order of the rows, or in that of any variable.
void check_runs(Fit& fit, const Residuals& residuals, const std::vector<double>& standardised) {
  const auto correlation = [&](const std::vector<std::size_t>& order) {
    double products = 0;
    double squares = 0;
    double last = 0;
    for (const std::size_t row : order) {
      products += standardised[row] * std::exchange(last, standardised[row]);
      squares += last * last;
    }
    return products / squares;
  };
  std::vector<std::size_t> rows(standardised.size());
  std::ranges::iota(rows, 0);
  double worst = correlation(rows);
  const std::size_t stride = (rows.size() + most_sorted - 1) / most_sorted;
  rows = rows | std::views::stride(stride) | std::ranges::to<std::vector>();
  for (const FitModel::Variable& variable : residuals.model().variables) {
    // Ties go by a hash of y, so that the order of the rows doesn't matter.
    std::ranges::sort(rows, {}, [&](std::size_t row) {
      return std::pair(
          residuals.series(variable.series).values[row],
          simd::splitmix(0, std::bit_cast<std::uint64_t>(
                                residuals.series(residuals.model().response).values[row])));
    });
    worst = std::max(worst, correlation(rows));
  }
  if (!(worst >
        std::max(alike_correlation, beyond_chance / std::sqrt(static_cast<double>(rows.size())))))
    return;
  fit.warnings.push_back(
      {WarningCode::poor_fit,
       fmt::format("Neighbouring residuals are alike (r = {:.2f}): the model misses a trend, the "
                   "noise is correlated, or the fit has found a false minimum. The parameters' "
                   "uncertainties are then too small. Look at --plot.",
                   worst)});
}

/// At low counts the deviance is no χ². It is matched to a scaled one by its own mean and variance,
/// less the part of that which the fit takes up.
double deviance_tail(const Fit& fit, const Residuals& residuals, const Solution& solution) {
  constexpr double steps_an_e_fold = 200;
  const std::size_t response = residuals.model().response;
  std::unordered_map<int, DevianceMoments> known;
  DevianceMoments sums{};
  Matrix shifts(response + 1);
  residuals.for_each(solution.parameters, [&](std::size_t, double, double sigma) {
    const auto step = static_cast<int>(std::lround(2 * std::log(sigma) * steps_an_e_fold));
    const auto [entry, is_new] = known.try_emplace(step);
    if (is_new) entry->second = deviance_moments(std::exp(step / steps_an_e_fold));
    sums.mean += entry->second.mean;
    sums.variance += entry->second.variance;
    shifts[response].push_back(entry->second.covariance);
  });
  // The gradient is linear in the counts, which must stay positive as they are moved.
  std::vector<Series> raised = residuals.data();
  for (double& n : raised[response].values) ++n;
  const Point change =
      Residuals(residuals.model(), raised, 1).gradient_change(solution.parameters, shifts);
  for (std::size_t axis = 0; axis < change.size(); ++axis) {
    double along = 0;
    for (std::size_t i = 0; i < change.size(); ++i)
      along += change[i] * solution.factor[i * change.size() + axis];
    sums.variance -= along * along;
  }
  const double left = fit.dof / static_cast<double>(fit.points);
  const double scale = sums.variance / (2 * sums.mean);
  return scale > 0 ? chi_squared_tail(fit.chi2 / scale, left * sums.mean / scale) : undefined;
}

void add_chi2(Fit& fit, const Residuals& residuals, const Solution& solution) {
  const std::vector<FitModel::Parameter>& parameters = residuals.model().parameters;
  fit.chi2 = solution.chi2;
  // Laplace: the posterior at its top, times the volume of its normal approximation.
  fit.log_evidence =
      fit.log_likelihood +
      (static_cast<double>(parameters.size()) * log_two_pi + solution.log_determinant) / 2;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::optional<Prior>& prior = parameters[i].prior;
    if (prior && prior->is_normal())
      fit.chi2 += std::pow(prior->residual(solution.parameters[i]), 2);
    fit.log_evidence += prior ? prior->log_density(solution.parameters[i]) +
                                    std::log(share_within(fit, solution, i, prior->range()))
                              : undefined;
  }
  if (fit.dof > 0)
    fit.p_value = fit.is_of_counts ? deviance_tail(fit, residuals, solution)
                                   : chi_squared_tail(fit.chi2, fit.dof);
  const std::string seen = fmt::format(
      "{} is {} for {} dof", fit.is_of_counts ? "The deviance" : "χ²", brief(fit.chi2), fit.dof);
  if (fit.p_value < implausible) {
    fit.warnings.push_back(
        {WarningCode::poor_fit,
         fmt::format("{}, implausibly large: the model doesn't fit, the errors are understated, or "
                     "the fit has found a false minimum. The parameters' uncertainties are then "
                     "too small. Look at --plot.",
                     seen)});
  } else if (fit.p_value > 1 - implausible) {
    fit.warnings.push_back(
        {WarningCode::poor_fit, fmt::format("{}, implausibly small: the errors are overstated, or "
                                            "shared between the points. Check them.",
                                            seen)});
  }
}

double log_factorial(double n) {
  int sign = 0;
  return lgamma_r(n + 1, &sign);  // std::lgamma isn't safe on several threads
}

/// What the log-likelihood has besides −χ²/2.
double normalisation(const Residuals& residuals, const Solution& solution,
                     std::vector<double>& standardised) {
  const FitModel& model = residuals.model();
  double sum = 0;
  if (model.is_of_counts) {
    for (const double n : residuals.series(model.response).values)
      sum += n == 0 ? 0 : n * std::log(n) - n - log_factorial(n);
    return sum;
  }
  double product = 1;  // of the σ since the last logarithm, which is slow
  residuals.for_each(solution.parameters, [&](std::size_t row, double residual, double sigma) {
    product *=
        model.row_factor ? sigma * (*model.row_factor)[row * (residuals.count() + 1)] : sigma;
    if (!(product > 1e-100 && product < 1e100)) sum += std::log(std::exchange(product, 1));
    if (!standardised.empty()) standardised[row] = residual / sigma;
  });
  return -sum - std::log(product) - static_cast<double>(residuals.count()) * log_two_pi / 2;
}

}  // namespace

bool is_exact(const Solution& solution) {
  return std::sqrt(solution.chi2) <= exact_roundings * solution.noise;
}

void add_goodness(Fit& fit, const Residuals& residuals, const Solution& solution,
                  bool has_estimated_scale) {
  const auto points = static_cast<double>(fit.points);
  std::vector<double> standardised(has_estimated_scale ? fit.points : 0);
  const double constant = normalisation(residuals, solution, standardised);
  if (has_estimated_scale) {
    fit.sigma = residuals.has_errors() ? residuals.scale.factor : residuals.scale.scatter;
    fit.sigma_ml = fit.sigma * std::sqrt(fit.dof / points);
    fit.log_likelihood =
        fit.sigma == 0 ? infinity : constant - points * (1 + std::log(solution.chi2 / points)) / 2;
    if (!is_exact(solution) && !residuals.model().row_factor)
      check_runs(fit, residuals, standardised);
  } else {
    fit.log_likelihood = constant - solution.chi2 / 2;
    add_chi2(fit, residuals, solution);
  }
  fit.bic = static_cast<double>(fit.parameters.size() + (has_estimated_scale ? 1 : 0)) *
                std::log(points) -
            2 * fit.log_likelihood;
}

bool check_covariance(Fit& fit, const Residuals& residuals, const Solution& solution) {
  const double least = misfit(residuals, solution.parameters);
  const auto is_off = [&](double value) {
    return !(std::abs(std::sqrt(std::max(value - least, 0.0)) - reach) <=
             linearity_tolerance * reach);
  };
  std::vector<std::string> names;
  bool is_curved = false;
  for (std::size_t i = 0; i < fit.parameters.size(); ++i) {
    bool is_poor = std::ranges::contains(solution.on_bounds, i);
    for (const double side : {-reach, reach}) {
      Point point = solution.parameters;
      for (std::size_t j = 0; j < fit.parameters.size(); ++j)
        point[j] += side * fit.correlation[i][j] * fit.parameters[j].u;
      if (is_poor || !solution.on_bounds.empty() || !is_off(misfit(residuals, point))) continue;
      is_curved = true;
      is_poor = is_off(profile_misfit(residuals, point, i));
    }
    if (is_poor) names.push_back(fit.parameters[i].name);
  }
  if (names.empty()) return is_curved;
  fit.warnings.push_back(
      {WarningCode::poor_covariance,
       fmt::format("The likelihood of {} is {}, so the ± here and in all that follows is only a "
                   "rough guide. Take more data, or fit another function of the parameter, such "
                   "as its logarithm.",
                   listed(names),
                   solution.on_bounds.empty() ? "far from normal within 2σ"
                                              : "highest on a bound of the prior")});
  return false;
}

}  // namespace errprop
