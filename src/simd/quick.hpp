#pragma once

// The exponential and the logarithm, for draws. Written out, they take half as long as a call of
// SLEEF for each vector, and are off by under 1e-13. SLEEF still takes what is out of the ordinary.

#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

using Words [[gnu::vector_size(VECTOR_BYTES)]] = std::uint64_t;

constexpr int fraction_bits = 52;
constexpr double exponent_bias = 1023;

/// exp(a) = 2^k·exp(r), with a whole k and |r| ≤ ½·ln 2, where the Taylor series is short.
[[gnu::always_inline]] static inline Doubles quick_exp(Doubles a) {
  constexpr double largest = 700;  // 2^k is a normal double
  if (any(magnitude(a) > largest)) [[unlikely]]
    return SLEEF(exp, u10)(a);
  // Beside this number only whole ones have a place, so k ends up in the last bits.
  constexpr double rounder = 0x1p52 + exponent_bias + 0x1p51;
  const Doubles shifted = a * (1 / log_two) + rounder;
  const Doubles k = shifted - rounder;
  // ln 2 in two parts, of which the first is short enough to make its product exact.
  const Doubles r = a - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
  constexpr int degree = 11;
  double term = 1;
  for (int n = 2; n <= degree; ++n) term /= n;
  Doubles series = all(term);
#pragma GCC unroll 16
  for (int n = degree; n > 1; --n) series = series * r + (term *= n);
  return (series * r + 1) *
         reinterpret_cast<Doubles>(reinterpret_cast<Words>(shifted) << fraction_bits);
}

/// With a = 2^k·m and √½ ≤ m < √2, ln m = 2·atanh(s) for s = (m − 1)/(m + 1).
[[gnu::always_inline]] static inline Doubles quick_log(Doubles a) {
  if (any(~((a >= __DBL_MIN__) & (a <= __DBL_MAX__)))) [[unlikely]]
    return SLEEF(log, u35)(a);
  const Longs root_half = bits(all(0.70710678118654752));
  const auto word = reinterpret_cast<Words>(bits(a) + (bits(all(1)) - root_half));
  const auto exponent = reinterpret_cast<Longs>(word >> fraction_bits);
  const auto fraction = reinterpret_cast<Longs>(word & ((1ULL << fraction_bits) - 1));
  const Doubles k =
      reinterpret_cast<Doubles>(exponent | bits(all(0x1p52))) - (0x1p52 + exponent_bias);
  const auto m = reinterpret_cast<Doubles>(fraction + root_half);
  const Doubles s = (m - 1) / (m + 1);
  constexpr int degree = 15;
  Doubles series = all(2.0 / degree);
#pragma GCC unroll 16
  for (int n = degree - 2; n > 0; n -= 2) series = series * (s * s) + 2.0 / n;
  return k * log_two + s * series;
}

/// Several times as quick as pow, and less precise by the size of its logarithm.
static inline Doubles quick_pow(Doubles a, Doubles b, Doubles log_a) {
  const Doubles power = quick_exp(b * log_a);
  const Longs failed = ~(power <= __DBL_MAX__);
  return !any(failed) ? power : failed ? unless_nan(a, b, SLEEF(pow, u10)(a, b)) : power;
}

}  // namespace errprop::simd
