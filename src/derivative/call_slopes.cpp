#include "derivative/call_slopes.hpp"
#include <array>
#include <cmath>
#include "errprop/report.hpp"

namespace errprop {
namespace {

/// Of the argument. With a rule of fourth order, truncation and rounding are then both near 1e-12.
constexpr double step_share = 0x1p-12;
/// Where the quotients of two steps differ by more than this share, the steps are too long.
constexpr double settled_share = 1e-4;
/// What the values may be off by, as a share.
constexpr double value_error = 1e-14;

constexpr std::array offsets{-1.0, 1.0, -2.0, 2.0};

double step_at(double x) { return step_share * (x == 0 ? 1 : std::abs(x)); }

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
  const double* x = arguments[argument];
  double* moved = stencil_[offsets.size()];
  std::vector shifted(arguments.begin(), arguments.end());
  shifted[argument] = moved;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    for (std::size_t k = 0; k < n; ++k) moved[k] = x[k] + offsets[i] * step_at(x[k]);
    runner_->run(shifted, n, stencil_[i], nullptr);
  }
  for (std::size_t k = 0; k < n; ++k) {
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
}

}  // namespace errprop
