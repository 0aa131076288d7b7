#include "table/stencil.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace errprop {
namespace {

/// The error allowed in u, as a share of it.
constexpr double tolerance = 1e-8;
/// An input that is off a normal by more than this many σ lies where no probe looks.
constexpr double far_from_normal = 0.6;
/// Past this many correlated inputs, a factor for each row would take too much memory.
constexpr std::size_t most_correlated = 64;

double power_of_two_below(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & 0xFFF0000000000000U);
}

std::vector<std::size_t> correlated_inputs(const Model& model) {
  const std::vector<bool> is_correlated = find_correlated(model);
  std::vector<std::size_t> inputs;
  for (std::size_t i = 0; i < is_correlated.size(); ++i) {
    if (is_correlated[i]) inputs.push_back(i);
  }
  return inputs;
}

}  // namespace

Stencil::Stencil(const Model& model, const RowBlock& block, const std::vector<std::size_t>& places)
    : model_(&model),
      block_(&block),
      places_(&places),
      used_(&model.results[0].program.used_inputs),
      watched_(watched_parts(model)),
      evaluator_(watched_.program),
      watched_centres_(watched_.parts.size()),
      correlated_(correlated_inputs(model)),
      per_input_(3 * model.inputs.size()),
      factor_(correlated_.size() <= most_correlated ? correlated_.size() * correlated_.size() : 0) {
  if (correlated_.size() <= most_correlated)
    std::ranges::set_union(*used_, correlated_, std::back_inserter(axes_));
}

void Stencil::centre(std::size_t input) {
  std::copy_n(block_->values((*places_)[input]), size_, evaluator_.input(input));
}

void Stencil::run() {
  const simd::Kernels& kernels = simd::kernels();
  size_ = simd::round_up(block_->size());
  moved_.clear();
  double* u = arrays_[u_row];
  double* error = arrays_[error_row];
  kernels.fill(u, correlated_.size() <= most_correlated ? 0 : undefined, size_);
  kernels.fill(error, 0, size_);
  kernels.fill(arrays_[departure_row], 0, size_);
  for (const std::size_t i : *used_) centre(i);
  evaluator_.anchor(size_);
  evaluator_.run_with_noise(size_, Evaluator::Inputs::rounded);
  std::copy_n(evaluator_.output(), size_, arrays_[value_row]);
  std::copy_n(evaluator_.noise(), size_, arrays_[noise_row]);
  kernels.fill(arrays_[swing_row], 0, size_);
  for (std::size_t i = 0; i < watched_.parts.size(); ++i)
    std::copy_n(evaluator_.output(i + 1), size_, watched_centres_[i]);
  for (const std::size_t i : *used_) differentiate(i);
  if (!correlated_.empty() && !axes_.empty()) factor_correlations();

  for (const std::size_t axis : axes_) {
    double* gradient = per_input_[3 * axis + 1];
    kernels.fill(gradient, 0, size_);
    for (const std::size_t i : *used_) {
      const double* l = factor(i, axis);
      if (l == nullptr && i == axis) std::copy_n(slope(i), size_, gradient);
      for (std::size_t k = 0; l != nullptr && k < size_; ++k) gradient[k] += slope(i)[k] * l[k];
    }
    for (std::size_t k = 0; k < size_; ++k) u[k] += gradient[k] * gradient[k];
  }
  const double* value = values();
  // The inputs' errors are added up, though those of many mostly cancel.
  const double allowed = tolerance * std::max(1.0, static_cast<double>(used_->size()) / 16);
  for (std::size_t k = 0; k < size_; ++k) {
    const double root = std::sqrt(u[k]);
    // Squares keep their digits only in this range. With no error at all, the inputs are exact.
    const bool is_in_range = (root > 1e-140 && root < 1e140) || (root == 0 && value[k] != 0);
    u[k] = is_in_range && error[k] <= allowed * root && value[k] - value[k] == 0 ? root : undefined;
  }
}

void Stencil::differentiate(std::size_t input) {
  const double* x = block_->values((*places_)[input]);
  const double* sigma = block_->sigmas((*places_)[input]);
  const double* departure = block_->departures((*places_)[input]);
  double* step = arrays_[step_row];
  // A small step, unless rounding would swamp it. A power of two is added to x without error.
  for (std::size_t k = 0; k < size_; ++k)
    step[k] =
        power_of_two_below(std::max(sigma[k] / 256, std::min(sigma[k], std::abs(x[k]) * 0x1p-17)));
  constexpr std::array offsets{-2.0, -1.0, 1.0, 2.0};
  for (std::size_t j = 0; j < offsets.size(); ++j) {
    simd::kernels().add_scaled(evaluator_.input(input), x, offsets[j], step, size_);
    evaluator_.run(size_);
    simd::kernels().add_scaled(arrays_[first_value_row + j], evaluator_.output(), -1, values(),
                               size_);
  }
  centre(input);

  const double* f = arrays_[first_value_row];
  const double* noise = arrays_[noise_row];
  double* __restrict slopes = slope(input);
  double* __restrict error = arrays_[error_row];
  double* __restrict shift = arrays_[departure_row];
  for (std::size_t k = 0; k < size_; ++k) {
    const double far_below = f[k];
    const double below = f[simd::block + k];
    const double above = f[2 * simd::block + k];
    const double far_above = f[3 * simd::block + k];
    const double scale = sigma[k] == 0 ? 0 : sigma[k] / step[k];
    const double fine = (above - below) / 2;
    const double correction = (fine - (far_above - far_below) / 4) / 3;
    slopes[k] = (fine + correction) * scale;
    // Richardson's step leaves about the square of its correction. A kink shows in the fourth
    // difference.
    const double kink = std::abs(4 * (above + below) - (far_above + far_below)) / 16;
    error[k] += (std::abs(correction) * 1e-3 + kink + noise[k] + 1e-300) * scale;
    shift[k] += departure[k] == 0 ? 0
                : departure[k] > far_from_normal * sigma[k]
                    ? infinity
                    : departure[k] / sigma[k] * std::abs(slopes[k]);
  }
}

/// Cholesky's method in every row at once. NaN where the correlations are impossible.
void Stencil::factor_correlations() {
  const std::size_t n = correlated_.size();
  const auto position = [&](std::size_t input) {
    return static_cast<std::size_t>(std::ranges::lower_bound(correlated_, input) -
                                    correlated_.begin());
  };
  for (std::size_t i = 0; i < n * n; ++i)
    simd::kernels().fill(factor_[i], i % (n + 1) == 0 ? 1 : 0, size_);
  for (const auto& [a, b, number, rounding, spot] : model_->correlations) {
    if (!std::ranges::binary_search(correlated_, a) || !std::ranges::binary_search(correlated_, b))
      continue;
    double* r = factor_[position(b) * n + position(a)];
    for (std::size_t k = 0; k < block_->size(); ++k) r[k] = block_->row(k)[number];
  }
  for (std::size_t j = 0; j < n; ++j) {
    double* pivot = factor_[j * n + j];
    for (std::size_t i = j; i < n; ++i) {
      double* l = factor_[i * n + j];
      for (std::size_t m = 0; m < j; ++m) {
        for (std::size_t k = 0; k < size_; ++k)
          l[k] -= factor_[i * n + m][k] * factor_[j * n + m][k];
      }
      for (std::size_t k = 0; k < size_; ++k)
        l[k] = i == j ? std::sqrt(l[k]) : l[k] == 0 ? 0 : l[k] / pivot[k];
    }
    for (std::size_t k = 0; k < size_; ++k) arrays_[u_row][k] += 0 * pivot[k];
  }
  for (const std::size_t i : correlated_) {  // bounds on one move the others
    const double* departure = block_->departures((*places_)[i]);
    if (std::ranges::binary_search(*used_, i)) continue;
    for (std::size_t k = 0; k < size_; ++k)
      arrays_[departure_row][k] += departure[k] == 0 ? 0 : infinity;
  }
}

/// An entry of L; null where it is that of the identity.
const double* Stencil::factor(std::size_t input, std::size_t axis) const {
  const auto i = std::ranges::find(correlated_, input);
  const auto j = std::ranges::find(correlated_, axis);
  if (i == correlated_.end() || j > i) return nullptr;
  return factor_[static_cast<std::size_t>((i - correlated_.begin()) * std::ssize(correlated_) +
                                          (j - correlated_.begin()))];
}

void Stencil::aim(const std::vector<std::pair<std::size_t, const double*>>& weights) {
  for (const std::size_t i : moved_) centre(i);
  moved_.clear();
  double* __restrict rate = arrays_[rate_row];
  simd::kernels().fill(rate, 0, size_);
  for (const auto& [axis, weight] : weights) {
    const double* along = gradient(axis);
    for (std::size_t k = 0; k < size_; ++k) rate[k] += along[k] * weight[k];
    for (const std::size_t i : *used_) {
      const double* l = factor(i, axis);
      if (l == nullptr && i != axis) continue;
      double* __restrict towards = direction(i);
      const double* sigma = block_->sigmas((*places_)[i]);
      if (std::ranges::find(moved_, i) == moved_.end())
        simd::kernels().fill(direction(moved_.emplace_back(i)), 0, size_);
      for (std::size_t k = 0; k < size_; ++k)
        towards[k] += sigma[k] * weight[k] * (l == nullptr ? 1 : l[k]);
    }
  }
}

void Stencil::watch() {
  double* __restrict widest = arrays_[swing_row];
  for (std::size_t i = 0; i < watched_.parts.size(); ++i) {
    const auto [fixed, relative] = watched_.parts[i];
    const double* centre = watched_centres_[i];
    const double* moved = evaluator_.output(i + 1);
    for (std::size_t k = 0; k < size_; ++k)
      widest[k] = std::max(
          widest[k], std::abs(moved[k] - centre[k]) / (fixed + relative * std::abs(centre[k])));
  }
}

const double* Stencil::residuals(double t) {
  const simd::Kernels& kernels = simd::kernels();
  for (const std::size_t i : moved_)
    kernels.add_scaled(evaluator_.input(i), block_->values((*places_)[i]), t, direction(i), size_);
  evaluator_.run(size_);
  double* residual = arrays_[residual_row];
  kernels.add_scaled(residual, evaluator_.output(), -1, values(), size_);
  kernels.add_scaled(residual, residual, -t, arrays_[rate_row], size_);
  return residual;
}

}  // namespace errprop
