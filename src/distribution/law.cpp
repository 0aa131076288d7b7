#include "distribution/law.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {

Law Law::cut(Interval bounds) const {
  Law law = *this;
  law.support = {std::max(support.low, bounds.low), std::min(support.high, bounds.high)};
  return law;
}

Law Law::with_log_prior() const {
  Law law = *this;
  law.log_density = [flat = log_density](std::span<const double> x, std::span<double> out) {
    flat(x, out);
    for (std::size_t i = 0; i < x.size(); ++i) out[i] -= std::log(x[i]);
  };
  return law;
}

Law Law::placed(double offset, double factor) const {
  const auto moved = [=](double x) { return offset + factor * x; };
  Law law{{}, {moved(support.low), moved(support.high)}, landmarks, scale * factor};
  std::ranges::transform(landmarks, law.landmarks.begin(), moved);
  law.log_density = [=, standard = log_density](std::span<const double> x, std::span<double> out) {
    std::vector<double> back(x.size());
    std::ranges::transform(x, back.begin(), [=](double at) { return (at - offset) / factor; });
    standard(back, out);
  };
  return law;
}

Law normal_law(double median, double below, double above) {
  const double step = std::log(above / below);
  return {.log_density = pointwise([=](double x) {
            const double z = (x - median) / (x < median ? below : above);
            return (x < median ? step : 0) - z * z / 2;
          }),
          .landmarks = {median},
          .scale = std::min(below, above)};
}

Law student_law(double dof) {
  return {
      .log_density = pointwise([=](double x) { return -(dof + 1) / 2 * std::log1p(x * x / dof); }),
      .landmarks = {0}};
}

Law student_scale_law(double dof) {
  return {.log_density =
              pointwise([=](double s) { return -(dof + 1) * std::log(s) - dof / (2 * s * s); }),
          .support = {0, infinity},
          .landmarks = {std::sqrt(dof / (dof + 1))},
          .scale = 1 / std::sqrt(2 * dof)};
}

}  // namespace errprop
