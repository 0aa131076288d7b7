#pragma once

// The kernels that turn a position in a sequence into points, and those into variates.
// Only kernels.cpp includes this.

#include "simd/kernels.hpp"
#include "simd/normal_table.hpp"
#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

/// Stores `find(i)` at `out + i`, for each vector of a block. The processor looks too little ahead
/// to overlap long chains of steps. So several vectors are found before any is stored, which lets
/// the compiler interleave them.
template <std::size_t together, typename Element, typename Find>
[[gnu::always_inline]] static inline void fill_block(Element* out, Find find) {
  constexpr std::size_t step = VECTOR_BYTES / sizeof(Element);
  for (std::size_t i = 0; i < block; i += together * step) {
    decltype(find(i)) found[together];
#pragma GCC unroll 8
    for (std::size_t j = 0; j < together; ++j) found[j] = find(i + j * step);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < together; ++j) store(out + i + j * step, found[j]);
  }
}

/// Twice the share that lies in the tails beyond a point. A factor just under 2^-30 keeps it below
/// 2, in the last octave.
static inline Floats tail_shares(Ints point) {
  return __builtin_convertvector(point ^ (point >> 31), Floats) * 0x1.fffffep-31F + 0x1p-31F;
}

/// The normal quantile of a point. The exponent of its `tail_shares` picks a polynomial,
/// `coefficients(exponent, term)`, and the fraction is the argument.
template <typename Real, typename Word, typename Coefficients>
static inline Word normal_bits(Word point, Word shares, Coefficients coefficients) {
  constexpr int fraction_bits = Format<float>::fraction_bits;
  constexpr std::int32_t one = 0x3F800000;
  const Real t = __builtin_bit_cast(Real, (shares & ((1 << fraction_bits) - 1)) | one) - 1.5F;
  Real size{};
#pragma GCC unroll 8
  for (std::size_t term = 0; term < normal_terms; ++term) {
    const Real coefficient = coefficients(shares >> fraction_bits, term);
    size = term == 0 ? coefficient : size * t + coefficient;
  }
  return __builtin_bit_cast(Word, size) ^ (~point & INT32_MIN);
}

/// In single precision: the error, a few times 1e-7, is far below that of any run.
static inline void to_normals(float* __restrict z, const std::uint32_t* __restrict k) {
  constexpr std::size_t central = octaves - pick_entries;  // the first octave that `pick` reaches
  [[maybe_unused]] alignas(64) std::int32_t shares[block];
  fill_block<4>(z, [&](std::size_t i) {
    const Ints found = bits(tail_shares(load<Ints>(k + i)));
    if (central > 0) store(shares + i, found);
    return normal_bits<Floats>(load<Ints>(k + i), found, [](Ints exponents, std::size_t term) {
      return pick(normal_table[term] + central, exponents);
    });
  });
#if VECTOR_BYTES == 32
  // The few variates in the farther octaves are done again, one by one.
  const Ints least_central = bits(2.0F / (1 << pick_entries) - Floats{});
  for (std::size_t first = 0; first < block; first += 64) {
    std::uint64_t rest = 0;
    for (std::size_t i = 0; i < 64; i += float_width)
      rest |= std::uint64_t{negative_lanes(load<Ints>(shares + first + i) - least_central)} << i;
    for (; rest != 0; rest &= rest - 1) {
      const std::size_t i = first + __builtin_ctzll(rest);
      store(z + i, normal_bits<float>(static_cast<std::int32_t>(k[i]), shares[i],
                                      [](std::int32_t exponent, std::size_t term) {
                                        return normal_table[term][exponent % octaves];
                                      }));
    }
  }
#else
  static_assert(central == 0);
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
template <bool with_gfni = false>
static void sobol_points(std::uint32_t* points, const std::uint32_t* offsets, std::uint32_t first,
                         std::uint64_t key) {
  if (!with_gfni && has_gfni()) return sobol_points<true>(points, offsets, first, key);
  const auto shift = static_cast<std::uint32_t>(key);
  const auto odd = static_cast<std::uint32_t>(key >> 32) | 1U;
  const auto even = static_cast<std::uint32_t>((key * splitmix_step) >> 32) & ~1U;

  fill_block<8>(points, [&](std::size_t i) {
    Points k = first ^ load<Points>(offsets + i);
    k ^= k * 0x6A09E666U;
    k = (k + shift) * odd;
    k ^= k * even;
    k ^= k * 0xBB67AE86U;
    return reverse_bits<with_gfni>(k);
  });
}

/// Each output of the generator makes two points.
static inline void random_points(std::uint32_t* points, std::uint64_t key,
                                 std::uint64_t block_index) {
  Format<double>::Words first{};
  for (std::size_t i = 0; i < width; ++i)
    first[i] = key + (block_index * (block / 2) + i + 1) * splitmix_step;
  fill_block<8>(points,
                [&](std::size_t i) { return splitmix_output(first + i / 2 * splitmix_step); });
}

}  // namespace errprop::simd
