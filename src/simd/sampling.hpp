#pragma once

// The kernels that turn a position in a sequence into standard normal variates.
// Only kernels.cpp includes this. The loops are plain, for the compiler to vectorise.

#include "simd/kernels.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

/// Replace each x by a polynomial's value there.
template <std::size_t terms>
static inline void horner(float* x, const float (&coefficients)[terms]) {
  constexpr std::size_t at_once = 4;  // independent chains, to keep the multipliers busy
  for (std::size_t i = 0; i < block; i += at_once * float_width) {
    Floats sums[at_once];
    for (Floats& sum : sums) sum = coefficients[0] - Floats{};
#pragma GCC unroll 32
    for (std::size_t term = 1; term < terms; ++term) {
      for (std::size_t j = 0; j < at_once; ++j)
        sums[j] = sums[j] * load<Floats>(x + i + j * float_width) + coefficients[term];
    }
    for (std::size_t j = 0; j < at_once; ++j) store(x + i + j * float_width, sums[j]);
  }
}

/// The normal quantile at (k + ½) / 2³², in single precision: its error, about 1e-7 of the variate,
/// is far below that of any run. scripts/fit-normal-quantile derives the polynomials.
static inline void to_normals(float* __restrict z, const std::uint32_t* __restrict k) {
  static constexpr float log1p_ratio[] = {8.533313083e-02F,  -1.426925821e-01F, 1.497740128e-01F,
                                          -1.657799290e-01F, 1.995593336e-01F,  -2.500135219e-01F,
                                          3.333419329e-01F,  -4.999999638e-01F, 9.999999741e-01F};
  static constexpr float quantile_ratio[] = {
      2.974839076e-06F,  -1.004153199e-05F, -2.618778926e-05F, 1.290059038e-04F,  2.201266604e-05F,
      -6.637571034e-04F, 6.753345212e-04F,  1.322383154e-03F,  -3.806920710e-03F, 2.550287143e-03F,
      5.785406341e-03F,  -1.922345012e-02F, 2.747124459e-02F,  -1.590234663e-02F, -3.241458097e-02F,
      1.588758067e+00F,  3.506927279e+00F};
  // The logarithm is written out, since a call for each vector would take as long as all the rest.
  constexpr std::int32_t root_half = 0x3F3504F3;
  alignas(64) float fraction[block];
  alignas(64) float exponent[block];
  alignas(64) float t[block];
  for (std::size_t i = 0; i < block; ++i) {
    const auto centred = static_cast<std::int32_t>(k[i] ^ 0x80000000U);
    const auto from_end =
        static_cast<std::int32_t>(k[i] ^ static_cast<std::uint32_t>(~centred >> 31));
    const float tails = (static_cast<float>(from_end) + 0.5F) * 0x1p-31F;
    z[i] = (static_cast<float>(centred) + 0.5F) * 0x1p-31F;
    const auto w = __builtin_bit_cast(std::int32_t, tails * (2 - tails)) - root_half;
    exponent[i] = static_cast<float>(w >> 23);
    t[i] = fraction[i] = __builtin_bit_cast(float, (w & 0x7FFFFF) + root_half) - 1;
  }
  horner(t, log1p_ratio);
  for (std::size_t i = 0; i < block; ++i) {
    t[i] = __builtin_sqrtf(2 - exponent[i] * static_cast<float>(log_two) - fraction[i] * t[i]) - 3;
  }
  horner(t, quantile_ratio);
  for (std::size_t i = 0; i < block; ++i) z[i] *= t[i];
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
    // Only the wider sets can shuffle a vector's bytes.
    points[i] =
        width > 2 ? __builtin_bswap32(k) : swap_bits(swap_bits(k, 8, 0x00FF00FFU), 16, 0x0000FFFFU);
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
