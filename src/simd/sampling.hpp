#pragma once

// The kernels that turn a position in a sequence into standard normal variates.
// Only kernels.cpp includes this. The loops are plain, for the compiler to vectorise.

#include "simd/kernels.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

/// The normal quantile at (k + ½) / 2³², in single precision: its error, about 1e-7 of the variate,
/// is far below that of any run. scripts/fit-normal-quantile derives the polynomial.
static inline void to_normals(float* __restrict z, const std::uint32_t* __restrict k) {
  static constexpr float polynomial[] = {
      2.974839076e-06F,  -1.004153199e-05F, -2.618778926e-05F, 1.290059038e-04F,  2.201266604e-05F,
      -6.637571034e-04F, 6.753345212e-04F,  1.322383154e-03F,  -3.806920710e-03F, 2.550287143e-03F,
      5.785406341e-03F,  -1.922345012e-02F, 2.747124459e-02F,  -1.590234663e-02F, -3.241458097e-02F,
      1.588758067e+00F,  3.506927279e+00F};
  float w[block];
  for (std::size_t i = 0; i < block; ++i) {
    const auto centred = static_cast<std::int32_t>(k[i] ^ 0x80000000U);
    const auto from_end = static_cast<std::int32_t>(centred < 0 ? k[i] : ~k[i]);
    const float tails = (static_cast<float>(from_end) + 0.5F) * 0x1p-31F;
    z[i] = (static_cast<float>(centred) + 0.5F) * 0x1p-31F;
    w[i] = tails * (2 - tails);
  }
  for (std::size_t i = 0; i < block; i += float_width) {
    store(w + i, SLEEF_FLOAT(log, u35)(load<Floats>(w + i)));
  }
  for (std::size_t i = 0; i < block; ++i) {
    const float t = __builtin_sqrtf(2 - w[i]) - 3;
    float ratio = 0;
#pragma GCC unroll 32
    for (const float coefficient : polynomial) ratio = ratio * t + coefficient;
    z[i] *= ratio;
  }
}

static inline std::uint32_t swap_bits(std::uint32_t k, unsigned by, std::uint32_t mask) {
  return ((k >> by) & mask) | ((k << by) & ~mask);
}

/// Owen's nested scramble flips each digit by a random function of the digits before it. With the
/// digits reversed, sums and products do just that, since their carries only run upward (Laine and
/// Karras 2011; Burley 2020).
static inline void sobol_normals(float* z, const std::uint32_t* offsets, std::uint32_t first,
                                 std::uint64_t key) {
  const auto shift = static_cast<std::uint32_t>(key);
  const auto odd = static_cast<std::uint32_t>(key >> 32) | 1U;
  const auto even = static_cast<std::uint32_t>((key * 0x9E3779B97F4A7C15U) >> 32) & ~1U;
  std::uint32_t points[block];
  for (std::size_t i = 0; i < block; ++i) {
    std::uint32_t k = first ^ offsets[i];
    k ^= k * 0x6A09E666U;
    k = (k + shift) * odd;
    k ^= k * even;
    k ^= k * 0xBB67AE86U;
    k = swap_bits(swap_bits(swap_bits(k, 1, 0x55555555U), 2, 0x33333333U), 4, 0x0F0F0F0FU);
    points[i] = swap_bits(swap_bits(k, 8, 0x00FF00FFU), 16, 0x0000FFFFU);
  }
  to_normals(z, points);
}

/// Each output of the generator makes two variates.
static inline void random_normals(float* z, std::uint64_t key, std::uint64_t block_index) {
  std::uint64_t pairs[block / 2];
  for (std::size_t i = 0; i < block / 2; ++i)
    pairs[i] = splitmix(key, block_index * (block / 2) + i);
  std::uint32_t points[block];
  __builtin_memcpy(points, pairs, sizeof points);
  to_normals(z, points);
}

}  // namespace errprop::simd
