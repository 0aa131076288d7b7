#include "propagation/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "distribution/tails.hpp"
#include "propagation/linearity.hpp"

namespace errprop {
namespace {

/// Standard errors by which a comparison must pass or fail to be clear.
constexpr double clear_margin = 3;
/// Two sides that differ by less than this share of their average are quoted as one ±.
constexpr double even_sides = 0.1;

struct Band {
  double k;
  Figure low;
  Figure high;
};

/// A method's worst miss as a share of the half-width, and the most and least that it may be.
struct Miss {
  double seen = 0;
  double least = 0;
  double most = 0;

  void add(double stated, Figure sampled, double width, double rounding) {
    const double off = std::max(std::abs(stated - sampled.value) - rounding, 0.0);
    if (std::isnan(off)) return;
    const double margin = std::isnan(sampled.error) ? 0 : clear_margin * sampled.error;
    const auto share = [&](double distance) { return distance <= 0 ? 0 : distance / width; };
    seen = std::max(seen, share(off));
    least = std::max(least, share(off - margin));
    most = std::max(most, share(off + margin));
  }
};

}  // namespace

Verdict judge(const Taylor& taylor, const Sample& sample, double coverage) {
  const auto band = [&](double tail, double k) {
    return Band{k, sample.quantile(tail), sample.quantile(1 - tail)};
  };
  std::array bands{band(one_sigma_tail, 1), band(0.025, z95), Band{}};
  if (coverage != 0.95) bands[2] = band((1 - coverage) / 2, coverage_factor(coverage, infinity));
  Verdict verdict{.is_clear = sample.are_tails_clear(),
                  .moments_settle = sample.moments_settle(),
                  .spread = (bands[0].high.value - bands[0].low.value) / 2};
  verdict.invalid_fraction = sample.invalid_fraction();
  if (!taylor.linear) return verdict;

  const Linear& linear = *taylor.linear;
  const double resolution = taylor.resolution.typical;
  const Figure sd = sample.sd();
  const bool is_centred =
      std::abs(sample.mean().value - linear.value) <= fewest_roundings * resolution;
  if (is_centred && taylor.u() == 0 && sd.value <= noise_roundings * resolution)
    return {.method = Method::linear,
            .is_rounding_noise = true,
            .invalid_fraction = verdict.invalid_fraction};

  const auto miss_of = [&](double value, double uncertainty) {
    Miss miss;
    for (const auto& [k, low, high] : bands) {
      miss.add(value - k * uncertainty, low, (high.value - low.value) / 2, resolution);
      miss.add(value + k * uncertainty, high, (high.value - low.value) / 2, resolution);
    }
    if (verdict.moments_settle) miss.add(uncertainty, sd, sd.value, resolution);
    verdict.is_clear &= miss.most <= linearity_tolerance || miss.least > linearity_tolerance;
    return miss.seen;
  };
  verdict.linear_miss = miss_of(linear.value, linear.u);
  if (verdict.linear_miss <= linearity_tolerance) {
    verdict.method = Method::linear;
  } else if (taylor.second_order &&
             miss_of(taylor.second_order->value, taylor.second_order->u) <= linearity_tolerance) {
    verdict.method = Method::second_order;
  }
  return verdict;
}

MonteCarlo summarise(const Sample& sample, double coverage) {
  MonteCarlo result{.median = sample.quantile(0.5).value,
                    .invalid_fraction = sample.invalid_fraction()};
  result.minus = result.median - sample.quantile(one_sigma_tail).value;
  result.plus = sample.quantile(1 - one_sigma_tail).value - result.median;
  const Figure low = sample.quantile((1 - coverage) / 2);
  const Figure high = sample.quantile((1 + coverage) / 2);
  result.interval = {low.value, high.value};
  result.error.interval = {low.error, high.error};
  if (!sample.moments_settle()) return result;
  const Figure mean = sample.mean();
  const Figure sd = sample.sd();
  std::tie(result.value, result.error.value) = std::pair(mean.value, mean.error);
  std::tie(result.u, result.error.u) = std::pair(sd.value, sd.error);
  return result;
}

Best best_of(const Result& result, Method method) {
  const auto symmetric = [&](const auto& figures) {
    return Best{method, figures.value, figures.u, figures.u, figures.u, figures.interval};
  };
  if (method == Method::linear) return symmetric(result.linear.value());
  if (method == Method::second_order) return symmetric(result.second_order.value());
  const MonteCarlo& sampled = result.monte_carlo.value();
  const double average = sampled.minus / 2 + sampled.plus / 2;
  const bool is_even =
      std::abs(sampled.plus - sampled.minus) < even_sides * average || average == 0;
  if (is_even && !std::isnan(sampled.u)) return symmetric(sampled);
  return {method, sampled.median, average, sampled.minus, sampled.plus, sampled.interval, true};
}

}  // namespace errprop
