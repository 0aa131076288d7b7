#include "fit/prior.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "distribution/cumulative.hpp"

namespace errprop {
namespace {

/// As shares of the prior's width: how far inside an open end its range stops, and the steps at
/// which a first and a second difference each keep over six digits.
constexpr double inset = 1e-9;
constexpr double slope_step = 1e-4;
constexpr double curvature_step = 1e-3;

bool is_plain_normal(const Input& input) {
  return !input.cut && std::ranges::all_of(input.components, [](const Component& c) {
    return c.variate.is_normal();
  });
}

Pdf pdf_of(const Input& input) {
  if (is_plain_normal(input))
    return normal_pdf(input.summary.value, input.summary.u, input.summary.u);
  if (!input.pdf || input.cut || (input.components.size() > 1 && !input.is_bounded)) {
    throw Error(
        fmt::format("the prior of {} has components of different shapes", input.summary.name),
        "give it one distribution");
  }
  return input.pdf();
}

}  // namespace

Prior::Prior(const Input& input)
    : is_normal_(is_plain_normal(input)), pdf_(pdf_of(input)), range_(pdf_.support) {
  const Cumulative cumulative(pdf_);
  log_mass_ = cumulative.log_mass();
  top_ = centre_ = cumulative.quantile(0.5, false).x;
  width_ = cumulative.quantile(0.16, true).x - cumulative.quantile(0.16, false).x;
  if (!std::isfinite(log_density(range_.low))) range_.low += inset * width_;
  if (!std::isfinite(log_density(range_.high))) range_.high -= inset * width_;
  std::vector<double> candidates = pdf_.landmarks;
  candidates.insert(candidates.end(), {range_.low, range_.high});
  for (const double candidate : candidates) {
    const double x = std::clamp(candidate, range_.low, range_.high);
    if (std::isfinite(x) && log_density(x) > log_density(top_)) top_ = x;
  }
}

double Prior::log_density(double x) const {
  double value = 0;
  pdf_.log_density({&x, 1}, {&value, 1});
  return value - log_mass_;
}

double Prior::residual(double x) const {
  return std::copysign(std::sqrt(std::max(0.0, 2 * (log_density(top_) - log_density(x)))),
                       x - top_);
}

double Prior::residual_slope(double x) const {
  const double low = std::max(x - slope_step * width_, range_.low);
  const double high = std::min(x + slope_step * width_, range_.high);
  return (residual(high) - residual(low)) / (high - low);
}

double Prior::curvature(double x) const {
  const double step = curvature_step * width_;
  x = std::clamp(x, range_.low + step, range_.high - step);
  return std::max(
      0.0, (2 * log_density(x) - log_density(x - step) - log_density(x + step)) / (step * step));
}

}  // namespace errprop
