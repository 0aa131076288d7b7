#pragma once

// The exponential, the logarithm and the sine, for draws. Written out, they take half as long as a
// call of SLEEF for each vector, and are off by under 1e-13, or by a few roundings of a float.
// SLEEF still takes what is out of the ordinary.

#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {

template <typename Real>
constexpr bool is_single = sizeof(Real) == sizeof(float);

/// The lanes in which the 2^k of `exp_series` is no normal number.
template <typename Vector, typename Real = decltype(+Vector{}[0])>
[[gnu::always_inline]] static inline auto beyond_exp_series(Vector a) {
  return magnitude(a) > Real{is_single<Real> ? 87 : 700};
}

/// exp(a) = 2^k·exp(r), with a whole k and |r| ≤ ½·ln 2, where the Taylor series is short.
template <typename Vector, typename Real = decltype(+Vector{}[0])>
[[gnu::always_inline]] static inline Vector exp_series(Vector a) {
  using F = Format<Real>;
  // Beside this number only whole ones have a place, so k ends up in the last bits.
  constexpr Real rounder = Real{1.5} * (1ULL << F::fraction_bits) + F::exponent_bias;
  const Vector shifted = a * Real(1 / log_two) + rounder;
  const Vector k = shifted - rounder;
  // ln 2 in two parts, of which the first is short enough to make its product exact.
  constexpr double high = is_single<Real> ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  constexpr double low = 0x1.62e42feep-1 - high + 0x1.a39ef35793c76p-33;
  const Vector r = a - k * Real(high) - k * Real(low);
  constexpr int degree = is_single<Real> ? 7 : 11;
  double term = 1;
  for (int n = 2; n <= degree; ++n) term /= n;
  Vector series = Real(term) - Vector{};
#pragma GCC unroll 16
  for (int n = degree; n > 1; --n) series = series * r + Real(term *= n);
  return (series * r + 1) *
         reinterpret_cast<Vector>(reinterpret_cast<F::Words>(shifted) << F::fraction_bits);
}

template <typename Vector, typename Real = decltype(+Vector{}[0])>
[[gnu::always_inline]] static inline auto beyond_log_series(Vector a) {
  return ~((a >= Format<Real>::least) & (a <= Format<Real>::most));
}

/// For √½ ≤ m < √2, ln m = 2·atanh(s) with s = (m − 1)/(m + 1).
template <typename Vector>
[[gnu::always_inline]] static constexpr Vector atanh_series(Vector m) {
  const Vector s = (m - 1) / (m + 1);
  constexpr int degree = 15;
  Vector series = 2.0 / degree - Vector{};
#pragma GCC unroll 16
  for (int n = degree - 2; n > 0; n -= 2) series = series * (s * s) + 2.0 / n;
  return s * series;
}

/// ln a = k·ln 2 + ln m, for a = 2^k·m.
[[gnu::always_inline]] static inline Doubles log_series(Doubles a) {
  using F = Format<double>;
  const auto word_of = [](double x) { return reinterpret_cast<F::Words>(all(x)); };
  constexpr double whole = 1ULL << F::fraction_bits;  // whose last bit is worth 1
  const auto root_half = word_of(0.70710678118654752);
  const auto word = reinterpret_cast<F::Words>(a) + (word_of(1) - root_half);
  const auto exponent = word >> F::fraction_bits;
  const Doubles k =
      reinterpret_cast<Doubles>(exponent | word_of(whole)) - (whole + F::exponent_bias);
  const auto m = reinterpret_cast<Doubles>((word & ~word_of(-__builtin_inf())) + root_half);
  return k * log_two + atanh_series(m);
}

/// For `pick_entries` numbers c from ¾ up to 1½, whose bits are evenly spaced: 1/c and ln c.
struct LogTable {
  static constexpr std::uint32_t first = 0x3F400000;
  static constexpr int spare_bits = Format<float>::fraction_bits - __builtin_ctz(pick_entries);
  alignas(64) float inverses[pick_entries];
  alignas(64) float logs[pick_entries];
};

static constexpr LogTable log_table = [] {
  LogTable table{};
  for (std::uint32_t i = 0; i < pick_entries; ++i) {
    const double c = __builtin_bit_cast(float, LogTable::first + (i << LogTable::spare_bits));
    table.inverses[i] = static_cast<float>(1 / c);
    table.logs[i] = static_cast<float>(atanh_series(c));
  }
  return table;
}();

/// With a = 2^k·c·(1 + r) for the nearest c in that table, ln(1 + r) has a short series, and needs
/// no division.
[[gnu::always_inline]] static inline Floats log_series(Floats a) {
  constexpr std::uint32_t cell = 1U << LogTable::spare_bits;
  constexpr std::uint32_t fraction = (1U << Format<float>::fraction_bits) - 1;
  const Points word = reinterpret_cast<Points>(a) + (cell / 2 - LogTable::first);
  const auto scaled_k = reinterpret_cast<Ints>(word & ~fraction);
  const auto place = reinterpret_cast<Ints>(word >> LogTable::spare_bits);
  const Points m = reinterpret_cast<Points>(a) - (word & ~fraction);
  const auto c = reinterpret_cast<Floats>((m + cell / 2) & ~(cell - 1));
  const Floats r = (reinterpret_cast<Floats>(m) - c) * pick(log_table.inverses, place);
  constexpr int degree = pick_entries < 32 ? 6 : 4;
  Floats series = -1.0F / degree - Floats{};
#pragma GCC unroll 16
  for (int n = degree - 1; n > 0; --n)
    series = series * r + (n % 2 == 0 ? -1.0F : 1.0F) / static_cast<float>(n);
  return __builtin_convertvector(scaled_k, Floats) * static_cast<float>(log_two / (fraction + 1)) +
         (series * r + pick(log_table.logs, place));
}

[[gnu::always_inline]] static inline Ints beyond_sine_series(Floats a) {
  return magnitude(a) > 1000;  // up to which the products in `sine_series` are exact
}

/// sin(a + turned·π/2) is ±sin(r) or ±cos(r), for a = k·π/2 + r and |r| ≤ π/4. It never exceeds 1.
[[gnu::always_inline]] static inline Floats sine_series(Floats a, std::uint32_t turned) {
  constexpr float rounder = 0x1.8p23F;  // as in `exp_series`
  const Floats shifted = a * static_cast<float>(4 / two_pi) + rounder;
  const Floats k = shifted - rounder;
  // π/2 in three parts, of which the first two are short.
  constexpr float high = 0x1.921p0F;
  constexpr float middle = 0x1.f6ap-13F;
  const Floats r = a - k * high - k * middle - k * static_cast<float>(two_pi / 4 - high - middle);
  const Floats s = r * r;
  const Floats sine =
      r + r * s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880))));
  const Floats cosine = 1 + s * (-0.5F + s * (1.0F / 24 + s * (-1.0F / 720 + s * (1.0F / 40320))));
  const Points quadrant = reinterpret_cast<Points>(shifted) + turned;
  return reinterpret_cast<Floats>(reinterpret_cast<Points>((quadrant & 1) != 0 ? cosine : sine) ^
                                  (quadrant >> 1 << 31));
}

[[gnu::always_inline]] static inline Doubles quick_exp(Doubles a) {
  if (!any(beyond_exp_series(a))) [[likely]]
    return exp_series(a);
  return SLEEF(exp, u10)(a);
}

[[gnu::always_inline]] static inline Doubles quick_log(Doubles a) {
  if (!any(beyond_log_series(a))) [[likely]]
    return log_series(a);
  return SLEEF(log, u35)(a);
}

/// Several times as quick as pow, and less precise by the size of its logarithm.
static inline Doubles quick_pow(Doubles a, Doubles b, Doubles log_a) {
  const Doubles power = quick_exp(b * log_a);
  const Longs failed = ~(power <= __DBL_MAX__);
  return !any(failed) ? power : failed ? unless_nan(a, b, SLEEF(pow, u10)(a, b)) : power;
}

}  // namespace errprop::simd
