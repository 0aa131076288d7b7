#pragma once

// The kernels that turn a position in a sequence into standard normal variates.
// Only kernels.cpp includes this.

#include "simd/kernels.hpp"
#include "simd/normal_table.hpp"
#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

/// `coefficients(term)` gives those of each lane. Its two halves don't wait for each other.
template <typename Real, typename Coefficients>
static inline Real polynomial(Real t, Coefficients coefficients) {
  const Real square = t * t;
  Real odd = coefficients(0);
  Real even = coefficients(1);
#pragma GCC unroll 4
  for (std::size_t term = 2; term < normal_terms; term += 2) {
    odd = odd * square + coefficients(term);
    even = even * square + coefficients(term + 1);
  }
  return odd * t + even;
}

/// The normal quantile at (k + ½) / 2³², in single precision: its error, a few times 1e-7, is far
/// below that of any run.
static inline void to_normals(float* __restrict z, const std::uint32_t* __restrict k) {
  constexpr int float_fraction_bits = 23;
  constexpr std::int32_t float_one = 0x3F800000;
  constexpr float below_two = 0x1.fffffep0F;
  alignas(64) std::int32_t octave[block];
  alignas(64) float t[block];
  for (std::size_t i = 0; i < block; i += float_width) {
    const auto word = load<Ints>(k + i);
    // Twice the share in the tails, so that the last bits of its exponent are the octave.
    const Floats twice = __builtin_convertvector(word ^ (word >> 31), Floats) * 0x1p-30F + 0x1p-31F;
    const auto parts = reinterpret_cast<Ints>(twice < below_two ? twice : below_two);
    store(octave + i, (parts >> float_fraction_bits) & (octaves - 1));
    store(t + i,
          reinterpret_cast<Floats>((parts & ((1 << float_fraction_bits) - 1)) | float_one) - 1.5F);
  }
  const auto find_one = [&](std::size_t i) {
    const float size =
        polynomial(t[i], [&](std::size_t term) { return normal_table[term][octave[i]]; });
    z[i] =
        __builtin_bit_cast(float, __builtin_bit_cast(std::uint32_t, size) ^ (~k[i] & 0x80000000U));
  };
#ifdef __AVX2__
  // A vector holds the coefficients of the central octaves, and so of nearly all variates.
  constexpr std::int32_t central = octaves - float_width;
  alignas(8) LaneBits in_tail[block / float_width];
  for (std::size_t i = 0; i < block; i += float_width) {
    const auto places = load<Ints>(octave + i);
    const Floats size = polynomial(load<Floats>(t + i), [&](std::size_t term) {
      return pick(load<Floats>(normal_table[term] + central), places);
    });
    store(z + i, reinterpret_cast<Ints>(size) ^ (~load<Ints>(k + i) & INT32_MIN));
    in_tail[i / float_width] = negative_lanes(places - central);
  }
  for (std::size_t first = 0; first < block; first += 64) {
    for (auto rest = load<std::uint64_t>(in_tail + first / float_width); rest != 0;
         rest &= rest - 1)
      find_one(first + __builtin_ctzll(rest));
  }
#else
  for (std::size_t i = 0; i < block; ++i) find_one(i);
#endif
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
