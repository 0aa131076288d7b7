#pragma once

// Bounds on rounding errors that stay near the truth through a long formula.

#include <algorithm>
#include <cstdint>

#include "base/quad.hpp"
#include "simd/kernels.hpp"

namespace errprop {

/// A bound on an error triples with each step of a recurrence such as x₂ = 2·x₁ − x₀, while the
/// error itself hardly grows. So each bound has beside it a sample, in which the same errors take
/// arbitrary signs and sizes, and may exceed that sample only by this factor.
inline constexpr double sample_margin = 4096;

/// From −1 to 1, and unrelated between nodes.
inline double arbitrary_weight(std::size_t node, std::size_t operand) {
  return static_cast<double>(static_cast<std::int64_t>(simd::splitmix(operand, node))) * 0x1p-63;
}

template <typename T>
T capped(T bound, T sample) {
  return std::min<T>(bound, sample_margin * size_of(sample));
}

}  // namespace errprop
