// To first order, the quantile at t standard deviations is the formula's value t along its
// gradient. Curvature across the gradient then shifts every quantile alike, and widens them by its
// square.

#include "table/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace errprop {

Screen::Screen(Stencil& stencil)
    : stencil_(&stencil), arrays_(first_weight + stencil.axes().size()) {
  simd::kernels().fill(arrays_[ones], 1, simd::block);
  simd::kernels().fill(arrays_[minus_ones], -1, simd::block);
}

void Screen::note(double* __restrict largest, const double* residuals, double weight) const {
  for (std::size_t k = 0, n = stencil_->size(); k < n; ++k) {
    const double size = std::abs(residuals[k]) * weight;
    largest[k] = (size > largest[k] ? size : largest[k]) + 0 * size;
  }
}

const double* Screen::misses() {
  constexpr double widening = 2.5;  // by trial; tests/table/screen_test.cpp checks the outcome
  const std::size_t n = stencil_->size();
  for (const Array array : {along, shift, curvature}) simd::kernels().fill(arrays_[array], 0, n);
  probe_along_gradient();
  if (stencil_->axes().size() > 1) {
    probe_axes();
    probe_diagonals();
  }
  const double* u = stencil_->uncertainties();
  double* __restrict miss = arrays_[along];
  const double across = stencil_->axes().size() > 1 ? 1 : 0;
  for (std::size_t k = 0; k < n; ++k) {
    const double bend = arrays_[curvature][k] / u[k];
    const double off =
        miss[k] + across * std::abs(arrays_[shift][k]) + stencil_->departures()[k] / 2;
    miss[k] =
        off == 0 && arrays_[curvature][k] == 0 ? 0 * u[k] : off / u[k] + widening * bend * bend;
    miss[k] = stencil_->swings()[k] > 1 ? infinity : miss[k];
  }
  return miss;
}

void Screen::probe_along_gradient() {
  const std::size_t n = stencil_->size();
  const double* u = stencil_->uncertainties();
  direction_.clear();
  for (const std::size_t axis : stencil_->axes()) {
    double* __restrict weight = arrays_[first_weight + direction_.size()];
    const double* gradient = stencil_->gradient(axis);
    for (std::size_t k = 0; k < n; ++k) weight[k] = u[k] > 0 ? gradient[k] / u[k] : 1;
    direction_.emplace_back(axis, weight);
  }
  stencil_->aim(direction_);
  // The two intervals' ends, then a point between them and two beyond, which matter to the sd.
  // An inflection has no curvature, but shows here.
  constexpr std::array<std::pair<double, double>, 5> probes{
      {{1, 1}, {1.96, 1 / 1.96}, {0.55, 1}, {2.7, 1 / 5.0}, {3.7, 1 / 14.0}}};
  for (const auto& [t, weight] : probes) {
    for (const double side : {-1, 1}) {
      const double* residuals = stencil_->residuals(side * t);
      note(arrays_[along], residuals, weight);
      if (t > 3) stencil_->watch();
      if (t == 1) simd::kernels().add_scaled(arrays_[shift], arrays_[shift], -0.5, residuals, n);
    }
  }
}

void Screen::probe_axes() {
  constexpr double near = std::numbers::sqrt3;  // Gauss–Hermite: gives the mean to fifth order
  constexpr double far = 3.7;
  for (const std::size_t axis : stencil_->axes()) {
    direction_.assign(1, {axis, arrays_[ones]});
    stencil_->aim(direction_);
    for (const double t : {-near, near, -far, far}) {
      const double* residuals = stencil_->residuals(t);
      note(arrays_[curvature], residuals, (std::abs(t) == near ? 2 : 1) / (t * t));
      if (std::abs(t) == far) stencil_->watch();
      if (std::abs(t) == near)
        simd::kernels().add_scaled(arrays_[shift], arrays_[shift], 1.0 / 6, residuals,
                                   stencil_->size());
    }
  }
}

/// Signs by the bits of each axis's number, so that every pair moves both together and apart.
void Screen::probe_diagonals() {
  const std::vector<std::size_t>& axes = stencil_->axes();
  const double t = std::max(1.0, 3 / std::sqrt(static_cast<double>(axes.size())));
  for (std::size_t bit = 0; bit < axes.size(); bit = std::max<std::size_t>(2 * bit, 1)) {
    direction_.clear();
    for (std::size_t i = 0; i < axes.size(); ++i)
      direction_.emplace_back(axes[i], arrays_[(i & bit) == 0 ? ones : minus_ones]);
    stencil_->aim(direction_);
    for (const double side : {-1, 1})
      note(arrays_[curvature], stencil_->residuals(side * t), 1 / (t * t));
  }
}

const double* Screen::bends() {
  const std::size_t n = stencil_->size();
  double* bend = arrays_[along];
  simd::kernels().fill(bend, 0, n);
  for (const std::size_t axis : stencil_->axes()) {
    direction_.assign(1, {axis, arrays_[ones]});
    stencil_->aim(direction_);
    for (const double t : {-2, 2}) note(bend, stencil_->residuals(t), 1);
  }
  const double* u = stencil_->uncertainties();
  for (std::size_t k = 0; k < n; ++k) bend[k] = bend[k] == 0 ? 0 * u[k] : bend[k] / u[k];
  return bend;
}

}  // namespace errprop
