#pragma once

// What reaches across the lanes of a vector, and so is written for each width.
//
//     any(mask)                      whether any lane is set
//     fold(a, join)                  all lanes joined into one number
//     reverse_bits(k)                those of each lane
//     negative_lanes(a)              a bit for each
//     pick(table, places)            each lane's entry, by the last bits of its place
//     pick_bytes(table, places)      likewise each byte's, within each 16
//     gather_pairs(table, offsets)   the two numbers at offsets[0], those at offsets[2], and so on
//     interleave<i>(a, b)            the i-th of each pair, from a and b in turn

#include "simd/vector.hpp"

namespace errprop::simd {

using Pair [[gnu::vector_size(16)]] = double;

using Points = Format<float>::Words;

/// By halves, so that few steps wait for each other.
template <typename Vector, typename Join>
static auto fold(Vector a, Join join) {
  using Real = decltype(+a[0]);
  if constexpr (sizeof a == 2 * sizeof(Real)) {
    return join(a[0], a[1]);
  } else {
    using Half [[gnu::vector_size(sizeof a / 2)]] = Real;
    Half halves[2];
    __builtin_memcpy(halves, &a, sizeof a);
    return fold(join(halves[0], halves[1]), join);
  }
}

template <typename Vector>
static auto sum_of(Vector a) {
  return fold(a, [](auto x, auto y) { return x + y; });
}

// NOLINTBEGIN(portability-simd-intrinsics)
#if VECTOR_BYTES == 64

static inline Points pick_bytes(Points table, Points places) {
  return reinterpret_cast<Points>(
      _mm512_shuffle_epi8(reinterpret_cast<__m512i>(table), reinterpret_cast<__m512i>(places)));
}

using LaneBits = std::uint16_t;
static inline LaneBits negative_lanes(Ints a) {
  return _mm512_movepi32_mask(reinterpret_cast<__m512i>(a));
}

static inline Floats pick(Floats table, Ints places) {
  return _mm512_permutexvar_ps(reinterpret_cast<__m512i>(places), table);
}

static inline Doubles gather_pairs(const double* table, const std::int32_t* offsets) {
  const auto half = [&](std::size_t i) {
    return __builtin_shufflevector(load<Pair>(table + offsets[i]),
                                   load<Pair>(table + offsets[i + 2]), 0, 1, 2, 3);
  };
  return __builtin_shufflevector(half(0), half(4), 0, 1, 2, 3, 4, 5, 6, 7);
}

template <int i>
static Doubles interleave(Doubles a, Doubles b) {
  return __builtin_shufflevector(a, b, i, i + 8, i + 2, i + 10, i + 4, i + 12, i + 6, i + 14);
}

#elif VECTOR_BYTES == 32

static inline Points pick_bytes(Points table, Points places) {
  return reinterpret_cast<Points>(
      _mm256_shuffle_epi8(reinterpret_cast<__m256i>(table), reinterpret_cast<__m256i>(places)));
}

using LaneBits = std::uint8_t;
static inline LaneBits negative_lanes(Ints a) {
  return _mm256_movemask_ps(reinterpret_cast<__m256>(a));
}

static inline Floats pick(Floats table, Ints places) {
  return _mm256_permutevar8x32_ps(table, reinterpret_cast<__m256i>(places));
}

static inline Doubles gather_pairs(const double* table, const std::int32_t* offsets) {
  return __builtin_shufflevector(load<Pair>(table + offsets[0]), load<Pair>(table + offsets[2]), 0,
                                 1, 2, 3);
}

template <int i>
static Doubles interleave(Doubles a, Doubles b) {
  return __builtin_shufflevector(a, b, i, i + 4, i + 2, i + 6);
}

#else

static inline Doubles gather_pairs(const double* table, const std::int32_t* offsets) {
  return load(table + offsets[0]);
}

template <int i>
static Doubles interleave(Doubles a, Doubles b) {
  return __builtin_shufflevector(a, b, i, i + 2);
}

#endif
// NOLINTEND(portability-simd-intrinsics)

template <typename Mask>
static bool any(Mask mask) {
#ifdef __AVX2__
  return negative_lanes(reinterpret_cast<Ints>(mask)) != 0;
#else
  const auto halves = reinterpret_cast<Longs>(mask);
  return (halves[0] | halves[1]) != 0;
#endif
}

static inline Points reverse_bits(Points k) {
#ifdef __AVX2__
  // `pick_bytes` works within each 16 bytes, so these repeat.
  const auto table = [](std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    Points words{};
    for (std::size_t i = 0; i < float_width; ++i)
      words[i] = i % 4 < 2 ? (i % 2 == 0 ? a : b) : (i % 2 == 0 ? c : d);
    return words;
  };
  const Points nibbles = table(0x0C040800, 0x0E060A02, 0x0D050901, 0x0F070B03);  // each reversed
  k = pick_bytes(k, table(0x00010203, 0x04050607, 0x08090A0B, 0x0C0D0E0F));
  return pick_bytes(nibbles << 4, k & 0x0F0F0F0F) | pick_bytes(nibbles, (k >> 4) & 0x0F0F0F0F);
#else
  const auto swap = [&](unsigned by, std::uint32_t mask) {
    k = ((k >> by) & mask) | ((k << by) & ~mask);
  };
  swap(1, 0x55555555), swap(2, 0x33333333), swap(4, 0x0F0F0F0F), swap(8, 0x00FF00FF);
  return (k >> 16) | (k << 16);
#endif
}

}  // namespace errprop::simd
