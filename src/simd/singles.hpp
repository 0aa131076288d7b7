#pragma once

// Operations on floats. The commonest are done in floats, with twice as many lanes and far quicker
// divisions; all others by way of doubles. Only kernels.cpp includes this.

#include <cfenv>

#include "simd/kernels.hpp"
#include "simd/quick.hpp"

namespace errprop::simd {

using Apply = void (*)(double*, const double*, const double*, const double*, std::size_t);

[[gnu::noinline]] static Floats by_way_of_doubles(Apply apply, Floats a, Floats b, Floats c) {
  double wide[4][float_width];
  for (std::size_t i = 0; i < float_width; ++i)
    wide[1][i] = a[i], wide[2][i] = b[i], wide[3][i] = c[i];
  apply(wide[0], wide[1], wide[2], wide[3], float_width);
  for (std::size_t i = 0; i < float_width; ++i) a[i] = static_cast<float>(wide[0][i]);
  if (any(magnitude(a) > Format<float>::most)) std::feraiseexcept(FE_OVERFLOW);  // as SLEEF doesn't
  return a;
}

/// A tanh that is off by a rounding may exceed 1, and so lead out of the domain of what follows.
static inline Floats within_one(Floats a) {
  const Floats one = 1 - Floats{};
  a = a > one ? one : a;
  return a < -one ? -one : a;
}

struct Single {
  Floats value;
  Ints needs_doubles{};  ///< in which lanes
  Ints is_undefined{};   ///< those of them that plainly have no value
};

template <Op op>
[[gnu::always_inline]] static inline Single single(Floats a, Floats b, Floats c) {
  switch (op) {
    case Op::add: return {a + b};
    case Op::subtract: return {a - b};
    case Op::negate: return {-a};
    case Op::multiply: return {a * b};
    case Op::divide: return {a / b};
    case Op::sqrt: return {square_root(a)};
    case identity: return {a};
    case Op::quick_exp: return {exp_series(a), beyond_exp_series(a)};
    case Op::quick_log: return {log_series(a), beyond_log_series(a), a < 0};
    case Op::quick_log10: return {log_series(a) * 0.434294482F, beyond_log_series(a), a < 0};
    case Op::quick_pow: return {exp_series(b * c), beyond_exp_series(b * c) | ~(a > 0)};
    case Op::quick_sin: return {sine_series(a, 0), beyond_sine_series(a)};
    case Op::quick_cos: return {sine_series(a, 1), beyond_sine_series(a)};
    case Op::quick_tan: return {SLEEF_SINGLE(tan, u35)(a)};
    case Op::asin: return {SLEEF_SINGLE(asin, u10)(a)};
    case Op::acos: return {SLEEF_SINGLE(acos, u10)(a)};
    case Op::atan: return {SLEEF_SINGLE(atan, u10)(a)};
    case Op::tanh: return {within_one(SLEEF_SINGLE(tanh, u10)(a))};
    case Op::erf: return {within_one(SLEEF_SINGLE(erf, u10)(a))};
    default: return {a, ~Ints{}};
  }
}

/// The first pass has no branch, so that the steps of several vectors can overlap.
template <Op op, Apply in_doubles>
static void apply_single(float* out, const float* as, const float* bs, const float* cs,
                         std::size_t n) {
  if constexpr (about(op).operands < 2) bs = as;
  if constexpr (about(op).operands < 3) cs = as;
  Ints needs_doubles{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < n; i += float_width) {
    const Single found =
        single<op>(load<Floats>(as + i), load<Floats>(bs + i), load<Floats>(cs + i));
    store(out + i, found.value);
    needs_doubles |= found.needs_doubles;
  }
  for (std::size_t i = 0; i < n && any(needs_doubles); i += float_width) {
    const auto a = load<Floats>(as + i);
    const auto b = load<Floats>(bs + i);
    const auto c = load<Floats>(cs + i);
    const Single found = single<op>(a, b, c);
    if (!any(found.needs_doubles)) continue;
    store(out + i, any(found.needs_doubles & ~found.is_undefined)
                       ? by_way_of_doubles(in_doubles, a, b, c)
                       : reinterpret_cast<Floats>(load<Ints>(out + i) | found.is_undefined));
  }
}

}  // namespace errprop::simd
