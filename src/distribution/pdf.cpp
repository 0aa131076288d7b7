#include "distribution/pdf.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {

Pdf Pdf::cut(Interval bounds) const {
  Pdf pdf = *this;
  pdf.support = {std::max(support.low, bounds.low), std::min(support.high, bounds.high)};
  return pdf;
}

Pdf Pdf::with_log_prior() const {
  Pdf pdf = *this;
  pdf.log_density = [flat = log_density](std::span<const double> x, std::span<double> out) {
    flat(x, out);
    for (std::size_t i = 0; i < x.size(); ++i) out[i] -= std::log(x[i]);
  };
  return pdf;
}

Pdf Pdf::placed(double offset, double factor) const {
  const auto moved = [=](double x) { return offset + factor * x; };
  Pdf pdf{{}, {moved(support.low), moved(support.high)}, landmarks, scale * factor};
  std::ranges::transform(landmarks, pdf.landmarks.begin(), moved);
  pdf.log_density = [=, standard = log_density](std::span<const double> x, std::span<double> out) {
    std::vector<double> back(x.size());
    std::ranges::transform(x, back.begin(), [=](double at) { return (at - offset) / factor; });
    standard(back, out);
  };
  return pdf;
}

Pdf normal_pdf(double median, double below, double above) {
  const double step = std::log(above / below);
  return {.log_density = pointwise([=](double x) {
            const double z = (x - median) / (x < median ? below : above);
            return (x < median ? step : 0) - z * z / 2;
          }),
          .landmarks = {median},
          .scale = std::min(below, above)};
}

Pdf student_pdf(double dof) {
  return {
      .log_density = pointwise([=](double x) { return -(dof + 1) / 2 * std::log1p(x * x / dof); }),
      .landmarks = {0}};
}

Pdf student_scale_pdf(double dof) {
  return {.log_density =
              pointwise([=](double s) { return -(dof + 1) * std::log(s) - dof / (2 * s * s); }),
          .support = {0, infinity},
          .landmarks = {std::sqrt(dof / (dof + 1))},
          .scale = 1 / std::sqrt(2 * dof)};
}

}  // namespace errprop
