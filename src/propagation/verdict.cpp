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

/// The median lies in a gap where this middle share of the draws spans over the second share of the
/// central 68%. For a normal it spans a twentieth, so the density there is a sixth of a normal's.
constexpr double middle_share = 0.04;
constexpr double gap_share = 0.3;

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

Moments moments_of(const Draws& draws) {
  return draws.moments ? *draws.moments
                       : Moments{draws.body.mean(), draws.body.sd(), draws.body.moments_settle()};
}

Best symmetric(Method method, const auto& figures) {
  return {method, figures.value, figures.u, figures.u, figures.u, figures.interval};
}

}  // namespace

Verdict judge(const Taylor& taylor, const Draws& draws, const Options& options) {
  const Sample& sample = draws.body;
  const double dof = taylor.linear && &draws.tails != &sample ? taylor.linear->dof : infinity;
  const auto band = [&](const Sample& from, double tail, double k) {
    return Band{k, from.quantile(tail), from.quantile(1 - tail)};
  };
  std::array bands{band(sample, one_sigma_tail, 1),
                   band(draws.tails, 0.025, dof < infinity ? coverage_factor(0.95, dof) : z95),
                   Band{}};
  if (const double coverage = coverage_of(options); coverage != 0.95)
    bands[2] = band(draws.tails, (1 - coverage) / 2, coverage_factor(coverage, dof));
  const Moments moments = moments_of(draws);
  Verdict verdict{.is_clear = draws.moments || sample.are_tails_clear(),
                  .moments_settle = moments.settle,
                  .spread = (bands[0].high.value - bands[0].low.value) / 2};
  verdict.is_multimodal = sample.width_of_middle(middle_share) > gap_share * 2 * verdict.spread;
  verdict.invalid_fraction = sample.invalid_fraction();
  if (!taylor.linear) return verdict;

  const Linear& linear = *taylor.linear;
  const double resolution = taylor.resolution.typical;
  const Figure sd = moments.sd;
  const bool is_centred =
      std::abs(moments.mean.value - linear.value) <= fewest_roundings * resolution;
  if (is_centred && taylor.u() == 0 && sd.value <= noise_roundings * resolution)
    return {.method = Method::linear,
            .is_rounding_noise = true,
            .invalid_fraction = verdict.invalid_fraction};

  const auto miss_of_interval = [&](double value, double uncertainty) {
    Miss miss;
    for (const auto& [k, low, high] : bands) {
      miss.add(value - k * uncertainty, low, (high.value - low.value) / 2, resolution);
      miss.add(value + k * uncertainty, high, (high.value - low.value) / 2, resolution);
    }
    return miss;
  };
  const auto miss_of = [&](double value, double uncertainty) {
    Miss miss = miss_of_interval(value, uncertainty);
    if (verdict.moments_settle) miss.add(uncertainty, sd, sd.value, resolution);
    verdict.is_clear &= miss.most <= linearity_tolerance || miss.least > linearity_tolerance;
    return miss.seen;
  };
  const double allowed = linearity_tolerance * sd.value;
  verdict.moments_hold = verdict.moments_settle &&
                         std::abs(linear.value - moments.mean.value) <= allowed &&
                         std::abs(linear.u - sd.value) <= allowed;
  verdict.interval_holds = miss_of_interval(linear.value, linear.u).seen <= linearity_tolerance;
  verdict.linear_miss = miss_of(linear.value, linear.u);
  if (verdict.linear_miss <= linearity_tolerance) {
    verdict.method = Method::linear;
  } else if (taylor.second_order &&
             miss_of(taylor.second_order->value, taylor.second_order->u) <= linearity_tolerance) {
    verdict.method = Method::second_order;
  }
  return verdict;
}

MonteCarlo summarise(const Draws& draws, double coverage) {
  const Sample& sample = draws.body;
  MonteCarlo result{.median = sample.quantile(0.5).value,
                    .invalid_fraction = sample.invalid_fraction()};
  result.minus = result.median - sample.quantile(one_sigma_tail).value;
  result.plus = sample.quantile(1 - one_sigma_tail).value - result.median;
  const Figure low = draws.tails.quantile((1 - coverage) / 2);
  const Figure high = draws.tails.quantile((1 + coverage) / 2);
  result.interval = {low.value, high.value};
  result.error.interval = {low.error, high.error};
  const auto [mean, sd, settle] = moments_of(draws);
  if (!settle) return result;
  std::tie(result.value, result.error.value) = std::pair(mean.value, mean.error);
  std::tie(result.u, result.error.u) = std::pair(sd.value, sd.error);
  return result;
}

Best best_of(const Linear& linear) { return symmetric(Method::linear, linear); }

Best best_of(const SecondOrder& second_order) {
  return symmetric(Method::second_order, second_order);
}

Best best_of(const MonteCarlo& sampled, bool is_multimodal) {
  const double average = sampled.minus / 2 + sampled.plus / 2;
  const bool is_even =
      std::abs(sampled.plus - sampled.minus) < even_sides * average || average == 0;
  Best best = (is_even || is_multimodal) && !std::isnan(sampled.u)
                  ? symmetric(Method::monte_carlo, sampled)
                  : Best{Method::monte_carlo, sampled.median,   average, sampled.minus,
                         sampled.plus,        sampled.interval, true};
  best.is_multimodal = is_multimodal;
  return best;
}

}  // namespace errprop
