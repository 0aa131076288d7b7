#pragma once

// What reaches across the lanes of a vector, and so is written for each width.
//
//     any(mask)                      whether any lane is set
//     fold(a, join)                  all lanes joined into one number
//     reverse_bits(k)                those of each lane
//     negative_lanes(a)              a bit for each
//     pick(table, places)            each lane's entry, by its place modulo `pick_entries`
//     pick_bytes(table, places)      likewise each byte's, within each 16
//     gather_fours(table, offsets)   for each lane, the four numbers at its offset

#include "simd/vector.hpp"

namespace errprop::simd {

struct Fours {
  Doubles first, second, third, fourth;
};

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

constexpr std::size_t pick_entries = 2 * float_width;
static inline Floats pick(const float* table, Ints places) {
  return _mm512_permutex2var_ps(load<Floats>(table), reinterpret_cast<__m512i>(places),
                                load<Floats>(table + float_width));
}

template <int first>
static Doubles alternate_pairs(Doubles a, Doubles b) {
  return __builtin_shufflevector(a, b, first, first + 1, first + 4, first + 5, first + 8, first + 9,
                                 first + 12, first + 13);
}

static inline Fours gather_fours(const double* table, const std::int32_t* offsets) {
  const auto two = [&](std::size_t i) -> Doubles {
    return _mm512_mask_broadcast_f64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(table + offsets[i])),
                                       0xF0, _mm256_loadu_pd(table + offsets[i + 2]));
  };
  const Doubles a = two(0);
  const Doubles b = two(1);
  const Doubles c = two(4);
  const Doubles d = two(5);
  const Doubles even[]{_mm512_unpacklo_pd(a, b), _mm512_unpacklo_pd(c, d)};
  const Doubles odd[]{_mm512_unpackhi_pd(a, b), _mm512_unpackhi_pd(c, d)};
  return {alternate_pairs<0>(even[0], even[1]), alternate_pairs<0>(odd[0], odd[1]),
          alternate_pairs<2>(even[0], even[1]), alternate_pairs<2>(odd[0], odd[1])};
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

constexpr std::size_t pick_entries = float_width;
static inline Floats pick(const float* table, Ints places) {
  return _mm256_permutevar8x32_ps(load<Floats>(table), reinterpret_cast<__m256i>(places));
}

static inline Fours gather_fours(const double* table, const std::int32_t* offsets) {
  const auto two = [&](std::size_t i, std::size_t term) -> Doubles {
    return _mm256_loadu2_m128d(table + offsets[i + 2] + term, table + offsets[i] + term);
  };
  return {_mm256_unpacklo_pd(two(0, 0), two(1, 0)), _mm256_unpackhi_pd(two(0, 0), two(1, 0)),
          _mm256_unpacklo_pd(two(0, 2), two(1, 2)), _mm256_unpackhi_pd(two(0, 2), two(1, 2))};
}

#else

constexpr std::size_t pick_entries = 32;
static inline Floats pick(const float* table, Ints places) {
  const auto entry = [&](std::size_t i) { return table[places[i] & (pick_entries - 1)]; };
  return Floats{entry(0), entry(1), entry(2), entry(3)};
}

static inline Fours gather_fours(const double* table, const std::int32_t* offsets) {
  const auto term = [&](std::size_t i) {
    return Doubles{table[offsets[0] + i], table[offsets[1] + i]};
  };
  return {term(0), term(1), term(2), term(3)};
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

/// Whether `reverse_bits` may use the GFNI instructions, as with AVX-512 since Ice Lake and Zen 4.
static inline bool has_gfni() {
#if VECTOR_BYTES == 64
  return __builtin_cpu_supports("gfni");
#else
  return false;
#endif
}

template <bool with_gfni>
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
  if constexpr (with_gfni) {
    // In assembly, since the rest of this file must run without it. The matrix reverses a byte.
    asm("vgf2p8affineqb $0, %1, %0, %0"
        : "+v"(k)
        : "v"(0x8040201008040201U + Format<double>::Words{}));
    return k;
  }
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
