#pragma once

#include <string>
#include <string_view>

namespace errprop {

/// IEEE quadruple precision: 34 digits, at some 50 times the cost of a double.
#ifdef __x86_64__
using Quad = __float128;
#else
using Quad = long double;
#endif

/// Half a unit in the last place, as a share of the number.
inline constexpr double quad_rounding = 0x1p-113;

/// A decimal constant, such as 0.0254_q, with no more than 33 digits and one rounding.
consteval Quad operator""_q(const char* text) {
  Quad digits = 0;
  int exponent = 0;
  for (bool has_point = false; *text != 0 && *text != 'e'; ++text) {
    if (*text != '.') digits = 10 * digits + (*text - '0');
    exponent -= has_point ? 1 : 0;
    has_point |= *text == '.';
  }
  int written = 0;
  const bool is_negative = *text == 'e' && text[1] == '-';
  for (; *text != 0; ++text)
    written = *text >= '0' && *text <= '9' ? 10 * written + (*text - '0') : 0;
  exponent += is_negative ? -written : written;
  Quad power = 1;
  for (int i = 0; i < exponent || i < -exponent; ++i) power *= 10;
  return exponent < 0 ? digits / power : digits * power;
}

inline constexpr Quad quad_pi =
    Quad{0x1.921fb54442d18p+1} + 0x1.1a62633145c07p-53 - 0x1.f1976b7ed8fbcp-109;

/// A number as it was typed or worked out. Most are known from their double alone, as its shortest
/// decimal form.
struct Real {
  double value = 0;
  Quad full = 0;  ///< 0 where the double says it all

  static Real of(Quad x) { return {static_cast<double>(x), x}; }
  /// `text` is a decimal number, of which `value` is the double.
  static Real of(std::string_view text, double value);

  [[nodiscard]] Quad precise() const;
};

/// In scientific notation, with a point whatever the locale.
std::string quad_text(Quad x, int digits);

// The C library's functions, which its header declares only to some compilers.
namespace quad {
// clang-format off
#define ERRPROP_UNARY(X)                                                                          \
  X(sqrt) X(cbrt) X(exp) X(expm1) X(log) X(log1p) X(log2) X(log10) X(floor) X(ceil) X(round)      \
  X(rint) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh)  \
  X(atanh) X(erf) X(erfc) X(tgamma)
#define X(name) Quad name(Quad) __asm__(#name "f128");
ERRPROP_UNARY(X)
#undef X
#undef ERRPROP_UNARY
// clang-format on
Quad pow(Quad, Quad) __asm__("powf128");
Quad hypot(Quad, Quad) __asm__("hypotf128");
Quad atan2(Quad, Quad) __asm__("atan2f128");
Quad lgamma(Quad x);
}  // namespace quad

/// For doubles and quads alike.
template <typename T>
constexpr T size_of(T x) {
  return x < 0 ? -x : x;
}
template <typename T>
constexpr bool is_finite(T x) {
  return x * 0 == 0;
}

}  // namespace errprop
