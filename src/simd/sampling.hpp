#pragma once

// The kernels that turn a position in a sequence into points, and those into variates.
// Only kernels.cpp includes this.

#include "simd/kernels.hpp"
#include "simd/normal_table.hpp"
#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

/// The normal quantile of a point, from twice the share that lies in the tails. The exponent of
/// that picks a polynomial, `coefficients(exponent, term)`, and its fraction is the argument.
template <typename Real, typename Word, typename Coefficients>
static inline Word normal_bits(Word point, Word twice, Coefficients coefficients) {
  constexpr int fraction_bits = Format<float>::fraction_bits;
  constexpr std::int32_t one = 0x3F800000;
  const Real t = __builtin_bit_cast(Real, (twice & ((1 << fraction_bits) - 1)) | one) - 1.5F;
  Real size{};
#pragma GCC unroll 8
  for (std::size_t term = 0; term < normal_terms; ++term) {
    const Real coefficient = coefficients(twice >> fraction_bits, term);
    size = term == 0 ? coefficient : size * t + coefficient;
  }
  return __builtin_bit_cast(Word, size) ^ (~point & INT32_MIN);
}

/// In single precision: the error, a few times 1e-7, is far below that of any run.
static inline void to_normals(float* __restrict z, const std::uint32_t* __restrict k) {
  alignas(64) std::int32_t twice[block];
  const auto find_one = [&](std::size_t i) {
    store(z + i, normal_bits<float>(static_cast<std::int32_t>(k[i]), twice[i],
                                    [](std::int32_t exponent, std::size_t term) {
                                      return normal_table[term][exponent % octaves];
                                    }));
  };
  const auto find_shares = [&](std::size_t i) {
    const auto point = load<Ints>(k + i);
    // A factor just under 2^-30 keeps them below 2, in the last octave.
    const Ints found =
        bits(__builtin_convertvector(point ^ (point >> 31), Floats) * 0x1.fffffep-31F + 0x1p-31F);
    store(twice + i, found);
    return found;
  };
#ifdef __AVX2__
  // A vector holds the coefficients of the central octaves, and so of nearly all variates.
  constexpr std::size_t central = octaves - float_width;
  const Ints least_central = bits(2.0F / (1 << float_width) - Floats{});
  alignas(8) LaneBits in_tail[block / float_width];
#pragma GCC unroll 4
  for (std::size_t vector = 0; vector < block / float_width; ++vector) {
    const std::size_t i = vector * float_width;
    const Ints shares = find_shares(i);
    store(z + i,
          normal_bits<Floats>(load<Ints>(k + i), shares, [](Ints exponents, std::size_t term) {
            return pick(load<Floats>(normal_table[term] + central), exponents);
          }));
    in_tail[vector] = negative_lanes(shares - least_central);
  }
  for (std::size_t first = 0; first < block; first += 64) {
    for (auto rest = load<std::uint64_t>(in_tail + first / float_width); rest != 0;
         rest &= rest - 1)
      find_one(first + __builtin_ctzll(rest));
  }
#else
  for (std::size_t i = 0; i < block; i += float_width) find_shares(i);
  for (std::size_t i = 0; i < block; ++i) find_one(i);
#endif
}

static inline void to_uniform(double* __restrict x, const std::uint32_t* __restrict k, double low,
                              double width) {
  for (std::size_t i = 0; i < block; ++i) {
    const auto centred = static_cast<std::int32_t>(k[i] ^ 0x80000000U);  // which converts at once
    x[i] = low + width * (centred * 0x1p-32 + (0.5 + 0x1p-33));
  }
}

/// Owen's nested scramble flips each digit by a random function of the digits before it. With the
/// digits reversed, sums and products do just that, since their carries only run upward (Laine and
/// Karras 2011; Burley 2020).
static inline void sobol_points(std::uint32_t* points, const std::uint32_t* offsets,
                                std::uint32_t first, std::uint64_t key) {
  const auto shift = static_cast<std::uint32_t>(key);
  const auto odd = static_cast<std::uint32_t>(key >> 32) | 1U;
  const auto even = static_cast<std::uint32_t>((key * 0x9E3779B97F4A7C15U) >> 32) & ~1U;

#pragma GCC unroll 4
  for (std::size_t i = 0; i < block; i += float_width) {
    Points k = first ^ load<Points>(offsets + i);
    k ^= k * 0x6A09E666U;
    k = (k + shift) * odd;
    k ^= k * even;
    k ^= k * 0xBB67AE86U;
    store(points + i, reverse_bits(k));
  }
}

/// Each output of the generator makes two points.
static inline void random_points(std::uint32_t* points, std::uint64_t key,
                                 std::uint64_t block_index) {
  for (std::size_t i = 0; i < block / 2; ++i)
    store(points + 2 * i, splitmix(key, block_index * (block / 2) + i));
}

}  // namespace errprop::simd
