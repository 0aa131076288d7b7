#include "derivative/call_slopes.hpp"

#include <array>
#include <cmath>
#include <ranges>

#include "errprop/report.hpp"

namespace errprop {
namespace {

/// Steps, as shares of the argument. With the first, truncation and rounding are both near 1e-12.
/// The others are for a steep formula, and for an argument that happens to be near 0.
constexpr std::array step_shares{0x1p-12, 0x1p-18, 0x1p-5, 0x1p-24};
/// Where the quotients of two steps differ by more than this share, the steps are too long.
constexpr double settled_share = 1e-4;
/// What the values may be off by, as a share.
constexpr double value_error = 1e-14;

constexpr std::array offsets{-1.0, 1.0, -2.0, 2.0};

}  // namespace

CallSlopes::CallSlopes(const Call& call, std::size_t width)
    : runner_(make_runner<double>(*call.routine, width)),
      slopes_(2 * call.arguments.size(), width),
      stencil_(offsets.size() + 1, width) {}

void CallSlopes::evaluate(Arguments<double> arguments, std::size_t n, double* values,
                          double* errors) {
  runner_->anchor(arguments, n);
  runner_->run(arguments, n, values, errors);
}

void CallSlopes::difference(Arguments<double> arguments, std::size_t argument, std::size_t n,
                            const double* values) {
  std::fill_n(slopes(argument), n, undefined);
  std::fill_n(slopes_[2 * argument + 1], n, 0);
  for (const double share : step_shares) {
    if (try_step(arguments, argument, n, values, share)) break;
  }
}

/// For the slopes that are still NaN. Returns whether every point with a value now has one.
bool CallSlopes::try_step(Arguments<double> arguments, std::size_t argument, std::size_t n,
                          const double* values, double share) {
  const auto step_at = [&](double x) { return share * (x == 0 ? 1 : std::abs(x)); };
  const auto is_open = [&](std::size_t k) {
    return std::isnan(slopes(argument)[k]) && std::isfinite(values[k]);
  };
  const double* x = arguments[argument];
  double* moved = stencil_[offsets.size()];
  std::vector shifted(arguments.begin(), arguments.end());
  shifted[argument] = moved;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    for (std::size_t k = 0; k < n; ++k)
      moved[k] = is_open(k) ? x[k] + offsets[i] * step_at(x[k]) : undefined;
    runner_->run(shifted, n, stencil_[i], nullptr);
  }
  for (std::size_t k = 0; k < n; ++k) {
    if (!is_open(k)) continue;
    const double step = step_at(x[k]);
    const double near = (stencil_[1][k] - stencil_[0][k]) / 2;
    const double far = (stencil_[3][k] - stencil_[2][k]) / 4;
    const double near_bend = stencil_[0][k] + stencil_[1][k] - 2 * values[k];
    const double far_bend = stencil_[2][k] + stencil_[3][k] - 2 * values[k];
    const double noise = value_error * std::abs(values[k]);
    const double gap = std::abs(near - far) + std::abs(near_bend - far_bend / 4);
    const bool has_settled = gap <= settled_share * std::abs(near) + 8 * noise;
    slopes_[2 * argument][k] = has_settled ? (4 * near - far) / 3 / step : undefined;
    slopes_[2 * argument + 1][k] = (noise + gap * std::fmin(gap / std::abs(near), 1)) / step;
  }
  return std::ranges::none_of(std::views::iota(0UZ, n), is_open);
}

}  // namespace errprop
