#pragma once

// What reaches across the lanes of a vector, and so is written for each width.
//
//     any(mask)                      whether any lane is set
//     negative_lanes(a)              a bit for each
//     pick(table, places)            each lane's entry, by the last bits of its place
//     gather_pairs(table, offsets)   the two numbers at offsets[0], those at offsets[2], and so on
//     interleave<i>(a, b)            the i-th of each pair, from a and b in turn

#include "simd/vector.hpp"

namespace errprop::simd {

using Pair [[gnu::vector_size(16)]] = double;

// NOLINTBEGIN(portability-simd-intrinsics)
#if VECTOR_BYTES == 64

static inline bool any(Longs mask) {
  return _mm512_movepi64_mask(reinterpret_cast<__m512i>(mask)) != 0;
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

static inline bool any(Longs mask) {
  return _mm256_movemask_pd(reinterpret_cast<__m256d>(mask)) != 0;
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

static inline bool any(Longs mask) { return (mask[0] | mask[1]) != 0; }

static inline Doubles gather_pairs(const double* table, const std::int32_t* offsets) {
  return load(table + offsets[0]);
}

template <int i>
static Doubles interleave(Doubles a, Doubles b) {
  return __builtin_shufflevector(a, b, i, i + 2);
}

#endif
// NOLINTEND(portability-simd-intrinsics)

}  // namespace errprop::simd
