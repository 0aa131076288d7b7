#include "propagation/weighing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/bisect.hpp"
#include "base/number.hpp"
#include "distribution/symmetric.hpp"
#include "distribution/tails.hpp"
#include "model/readings.hpp"

namespace errprop {
namespace {

/// Terms that agree less well than this are inconsistent.
constexpr double least_p = 0.01;

/// The best linear unbiased estimate, with τ² added to each variance.
struct Estimate {
  std::vector<double> weights;
  double chi2 = undefined;
  double variance = undefined;
};

Estimate estimate(std::span<const double> values, std::span<const double> covariance, double tau) {
  const std::size_t n = values.size();
  const bool is_full = covariance.size() > n;
  std::vector<double> sigmas(n);
  for (std::size_t i = 0; i < n; ++i)
    sigmas[i] = std::sqrt(covariance[is_full ? i * n + i : i] + tau * tau);
  std::vector<double> factor(is_full ? n * n : 0);
  for (std::size_t i = 0; i < factor.size(); ++i)
    factor[i] = i / n == i % n ? 1 : covariance[i] / (sigmas[i / n] * sigmas[i % n]);
  if (is_full) cholesky(factor.data(), n);
  if (std::ranges::contains(sigmas, 0.0) || (is_full && is_nearly_singular(factor.data(), n)))
    return {};

  // With L·Lᵀ the covariance, these are L⁻¹ times the ones and the values.
  std::vector<double> ones(n);
  std::vector<double> white(n);
  for (std::size_t i = 0; i < n; ++i) {
    ones[i] = 1 / sigmas[i];
    white[i] = (values[i] - values[0]) / sigmas[i];
    for (std::vector<double>* v : {&ones, &white}) {
      if (is_full)
        (*v)[i] = ((*v)[i] - std::inner_product(v->data(), v->data() + i, &factor[i * n], 0.0)) /
                  factor[i * n + i];
    }
  }
  const double variance = 1 / std::inner_product(ones.begin(), ones.end(), ones.begin(), 0.0);
  const double mean = variance * std::inner_product(ones.begin(), ones.end(), white.begin(), 0.0);
  double chi2 = 0;
  for (std::size_t i = 0; i < n; ++i) chi2 += std::pow(white[i] - mean * ones[i], 2);
  for (std::size_t i = n; is_full && i-- > 0;) {
    for (std::size_t j = i + 1; j < n; ++j) ones[i] -= factor[j * n + i] * ones[j];
    ones[i] /= factor[i * n + i];
  }
  for (std::size_t i = 0; i < n; ++i) ones[i] *= variance / sigmas[i];
  return {std::move(ones), chi2, variance};
}

/// Paule and Mandel's τ, at which χ² equals its dof.
double paule_mandel(std::span<const double> values, std::span<const double> covariance) {
  const auto [least, most] = std::ranges::minmax(values);
  return bisect(0, most - least, [&](double tau) {
    return estimate(values, covariance, tau).chi2 > static_cast<double>(values.size() - 1);
  });
}

}  // namespace

Average average_of(std::size_t n, double chi2) {
  const auto dof = static_cast<double>(n - 1);
  if (n < 2 || !std::isfinite(chi2)) return {.n = n, .dof = dof};
  return {n, chi2, dof, chi_squared_tail(chi2, dof), std::sqrt(chi2 / dof)};
}

Average unweighed_average(std::size_t n, double scatter_u, double variances) {
  const auto count = static_cast<double>(n);
  return average_of(n, (count - 1) * std::pow(count * scatter_u, 2) / variances);
}

Error unweighable(Reduction kind, Spot spot) {
  return {spot,
          fmt::format("{} weighs each term by an uncertainty of its own, and some have none",
                      name_of(kind)),
          "give them theirs, or write mean(…), which takes it from their scatter"};
}

Weighing weigh(Reduction kind, Spot spot, std::span<const double> values,
               std::span<const double> covariance) {
  const auto n = static_cast<double>(values.size());
  Estimate best = estimate(values, covariance, 0);
  Weighing weighing{.average = average_of(values.size(), best.chi2)};
  if (kind == Reduction::mean) {
    weighing.weights.assign(values.size(), 1 / n);
    weighing.scatter_u = summarise(values).s / std::sqrt(n);
    double variances = 0;
    for (std::size_t i = 0;
         i<covariance.size(); i += covariance.size()> values.size() ? values.size() + 1 : 1)
      variances += covariance[i];
    if (std::isnan(best.chi2))
      weighing.average = unweighed_average(values.size(), weighing.scatter_u, variances);
    if (std::ranges::count(covariance, 0.0) == std::ssize(covariance))
      std::tie(weighing.added_u, weighing.added_dof) = std::pair(weighing.scatter_u, n - 1);
    return weighing;
  }
  if (best.weights.empty()) throw unweighable(kind, spot);
  if (kind == Reduction::wmean)
    weighing.scatter_u = weighing.average.birge * std::sqrt(best.variance);
  if (kind == Reduction::consensus) {
    const double tau = weighing.average.tau =
        weighing.average.birge > 1 ? paule_mandel(values, covariance) : 0;
    best = estimate(values, covariance, tau);
    weighing.added_u = tau * std::sqrt(std::inner_product(best.weights.begin(), best.weights.end(),
                                                          best.weights.begin(), 0.0));
  }
  weighing.weights = std::move(best.weights);
  return weighing;
}

void add_average(Result& result, const Weighing& weighing, Spot spot, double slope, bool is_only) {
  const Average& average = weighing.average;
  if (is_only) result.average = average;
  if (!(average.p_value < least_p) || std::isnan(weighing.scatter_u)) return;
  result.warnings.push_back(
      {WarningCode::inconsistent,
       fmt::format(
           "The terms of {} differ by more than their uncertainties allow: χ² = {} on {} dof. "
           "Their scatter gives a u of {}{}. If they measure one thing, use consensus(…).",
           spot.part, brief(average.chi2), average.dof, brief(std::abs(slope) * weighing.scatter_u),
           result.unit.empty() ? "" : " " + result.unit)});
}

}  // namespace errprop
