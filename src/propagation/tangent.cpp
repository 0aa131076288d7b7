#include "propagation/tangent.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simd/buffer.hpp"

namespace errprop {
namespace {

/// That of an entry of a factor, and of its product with a slope.
constexpr double factor_error = 4 * std::numeric_limits<double>::epsilon();

/// Outside this range, a sum of squares may have overflowed or lost digits.
constexpr Interval safe_lengths{1e-140, 1e140};

}  // namespace

ERRPROP_VECTORISED void Tangent::combine(const StatedInputs& stated) {
  const std::size_t width = stated.width;
  const std::size_t size = stated.size;
  gradient = slopes;
  u.resize(width);
  for (const Cluster& cluster : stated.clusters) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t j = 0; j < n; ++j) {
      double* __restrict along = &gradient[cluster.inputs[j] * width];
      double* __restrict error = u.data();  // until u is known
      std::fill_n(along, size, 0.0);
      std::fill_n(error, size, 0.0);
      for (std::size_t i = j; i < n; ++i) {
        const double* factor = &cluster.factor[(i * n + j) * width];
        const std::size_t at = cluster.inputs[i] * width;
        for (std::size_t k = 0; k < size; ++k) {
          along[k] += factor[k] * slopes[at + k];
          error[k] +=
              std::abs(factor[k]) * (errors[at + k] + factor_error * std::abs(slopes[at + k]));
        }
      }
      // Full correlation can cancel all but the error of the slopes.
      for (std::size_t k = 0; k < size; ++k)
        along[k] = std::abs(along[k]) <= error[k] ? 0 : along[k];
    }
  }

  double* __restrict length = u.data();
  std::fill_n(length, size, 0.0);
  for (std::size_t at = 0; at < gradient.size(); at += width) {
    for (std::size_t k = 0; k < size; ++k) length[k] += gradient[at + k] * gradient[at + k];
  }
  const auto is_safe = [](double x) {
    return std::min(x - safe_lengths.low, safe_lengths.high - x) > 0;
  };
  std::size_t safe = 0;
  for (std::size_t k = 0; k < size; ++k) {
    length[k] = std::sqrt(length[k]);
    safe += is_safe(length[k]) ? 1 : 0;
  }
  for (std::size_t k = 0; safe < size && k < size; ++k) {
    if (is_safe(length[k])) continue;
    length[k] = 0;
    for (std::size_t at = k; at < gradient.size(); at += width)
      length[k] = gradient[at] == 0 ? length[k] : std::hypot(length[k], gradient[at]);
  }
}

}  // namespace errprop
