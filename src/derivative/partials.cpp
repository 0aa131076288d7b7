#include "derivative/partials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formula/evaluator.hpp"

namespace errprop {
namespace {

/// Stencil points that are evaluated at once: a whole ladder, as a rule.
constexpr int width = 32;
/// The ladder starts at about σ/4096.
constexpr int levels_below_sigma = 12;
constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// That of a mixed derivative starts this far below the steps that suited its two axes.
constexpr int levels_below_axes = 6;
/// At zero, which has no ulp, the finest step is this far below σ, and never subnormal by much.
constexpr int levels_to_zero = 72;
constexpr int least_level = -1070;
/// Errors that are not worth wider steps, beside the formula's rounding and beside its slopes.
constexpr double negligible_of_noise = 1e-12;
constexpr double negligible_of_slope = 1e-10;

/// The level of two ulps; at zero, which has none, one far below σ.
int lowest_level(double x, double sigma) {
  return std::max(
      x == 0 ? std::ilogb(sigma) - levels_to_zero : std::ilogb(x) + std::ilogb(2 * epsilon),
      least_level);
}

/// The step near 2^level that really separates x from a double on each side.
double step_at(double x, int level) { return (std::abs(x) + std::ldexp(1.0, level)) - std::abs(x); }

class WholeFormula {
 public:
  WholeFormula(const Program& program, std::span<const double> x, std::span<const double> sigma)
      : evaluator_(program, width), x_(x), sigma_(sigma) {
    evaluator_.centre_on(x);
    evaluator_.run_with_noise(simd::lanes);
    value_ = evaluator_.output()[0];
    noise_ = evaluator_.noise()[0];
  }

  Partials run(const Pairs& pairs) {
    Partials partials{.value = value_};
    if (!std::isfinite(value_)) return partials;

    partials.axes.resize(x_.size());
    for (const std::size_t i : evaluator_.program().used_inputs) {
      if (sigma_[i] > 0) partials.axes[i] = axis(i);
    }
    const auto has_slope = [&](std::size_t i) {
      return sigma_[i] > 0 && partials.axes[i].first.status != Estimate::Status::undefined;
    };
    for (const auto& [i, j] : pairs) {
      if (has_slope(i) && has_slope(j))
        partials.mixed.push_back({i, j, mixed(i, j, partials.axes)});
    }
    return partials;
  }

 private:
  void restore(std::size_t i) { std::fill_n(evaluator_.input(i), width, x_[i]); }

  /// Where `level`'s points lie in the evaluator, which is first run on the levels from there up
  /// unless it holds them. `place(level, position)` sets a level's `points` points.
  template <typename Place>
  int position_of(int level, int points, Place place) {
    if (!loaded_ || level < *loaded_ || level >= *loaded_ + width / points) {
      loaded_ = level;
      for (int k = 0; k < width / points; ++k) place(level + k, k * points);
      evaluator_.run_with_noise(width);
    }
    return (level - *loaded_) * points;
  }

  Partials::Axis axis(std::size_t i) {
    const double x = x_[i];
    const double sigma = sigma_[i];
    double* input = evaluator_.input(i);
    const double* f = evaluator_.output();
    const double* noise = evaluator_.noise();
    input[0] = x - 2 * sigma;
    input[1] = x + 2 * sigma;
    evaluator_.run(simd::lanes);
    Partials::Axis axis{.below = f[0] - value_, .above = f[1] - value_};

    std::array<double, width> steps{};
    const auto place = [&](int level, int at) {
      steps[at] = step_at(x, level);
      input[at] = x - steps[at];
      input[at + 1] = x + steps[at];
    };
    const auto slope = [&](int level) {
      const int at = position_of(level, 2, place);
      const double scale = sigma / steps[at] / 2;
      const double value = (f[at + 1] - f[at]) * scale;
      return Quotient{value, (noise[at] + noise[at + 1]) * scale + epsilon * std::abs(value)};
    };
    const auto curvature = [&](int level) {
      const int at = position_of(level, 2, place);
      const double scale = sigma / steps[at];
      const double up = f[at + 1] - value_;
      const double down = f[at] - value_;
      const double rounding =
          noise[at] + 2 * noise_ + noise[at + 1] + epsilon * (std::abs(up) + std::abs(down));
      return Quotient{(up + down) * scale * scale, rounding * scale * scale};
    };

    const int natural = std::ilogb(sigma);
    Ladder ladder{std::cref(slope), natural - levels_below_sigma, lowest_level(x, sigma), natural,
                  negligible_of_noise * noise_};
    loaded_.reset();
    axis.first = extrapolate(ladder);
    ladder.quotient = std::cref(curvature);
    ladder.negligible =
        std::max(ladder.negligible, negligible_of_slope * std::abs(axis.first.value));
    axis.second = extrapolate(ladder);
    restore(i);

    if (axis.second.status == Estimate::Status::rough &&
        axis.first.status == Estimate::Status::converged) {
      // A central quotient averages the slopes on the two sides of a kink. Their gap shows here.
      axis.first.error +=
          std::abs(axis.second.value) * (std::ldexp(1.0, axis.second.level) / sigma);
      axis.first.status = Estimate::Status::rough;
    }

    return axis;
  }

  /// The level of step that suited an axis.
  [[nodiscard]] int best_level(std::size_t i, const Partials::Axis& axis) const {
    for (const Estimate& estimate : {axis.second, axis.first}) {
      if (estimate.value != 0 && estimate.status == Estimate::Status::converged)
        return estimate.level;
    }
    return std::max(std::ilogb(sigma_[i]), lowest_level(x_[i], sigma_[i]));
  }

  Estimate mixed(std::size_t i, std::size_t j, const std::vector<Partials::Axis>& axes) {
    const int level_i = best_level(i, axes[i]);
    const int level_j = best_level(j, axes[j]);
    const double* f = evaluator_.output();
    const double* noise = evaluator_.noise();
    std::array<double, width> scales{};
    const auto place = [&](int level, int at) {
      const double step_i = step_at(x_[i], level_i + level);
      const double step_j = step_at(x_[j], level_j + level);
      scales[at] = sigma_[i] / step_i * (sigma_[j] / step_j) / 4;
      for (int corner = 0; corner < 4; ++corner) {
        evaluator_.input(i)[at + corner] = x_[i] + (corner < 2 ? step_i : -step_i);
        evaluator_.input(j)[at + corner] = x_[j] + (corner % 2 == 0 ? step_j : -step_j);
      }
    };
    const auto cross_difference = [&](int level) {
      const int at = position_of(level, 4, place);
      const double near = f[at] - f[at + 1];
      const double far = f[at + 2] - f[at + 3];
      const double rounding = noise[at] + noise[at + 1] + noise[at + 2] + noise[at + 3] +
                              epsilon * (std::abs(near) + std::abs(far));
      return Quotient{(near - far) * scales[at], rounding * scales[at]};
    };
    const int lowest = std::max(lowest_level(x_[i], sigma_[i]) - level_i,
                                lowest_level(x_[j], sigma_[j]) - level_j);
    const double slopes = std::abs(axes[i].first.value) + std::abs(axes[j].first.value);
    loaded_.reset();
    const Estimate estimate =
        extrapolate({std::cref(cross_difference), -levels_below_axes, lowest, 0,
                     std::max(negligible_of_noise * noise_, negligible_of_slope * slopes)});
    restore(i);
    restore(j);
    return estimate;
  }

  Evaluator evaluator_;
  std::span<const double> x_;
  std::span<const double> sigma_;
  double value_;
  double noise_;
  std::optional<int> loaded_;  ///< the first of the levels whose values the evaluator holds
};

}  // namespace

Partials whole_partials(const Program& program, std::span<const double> x,
                        std::span<const double> sigma, const Pairs& pairs) {
  return WholeFormula(program, x, sigma).run(pairs);
}

}  // namespace errprop
