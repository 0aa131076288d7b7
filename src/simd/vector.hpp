#pragma once

// Vectors of the instruction set that this file is compiled for. Only the kernels include it.
//
// Everything has internal linkage, and no standard template is used: the linker would keep one
// copy of a shared inline function, perhaps one that this processor can't run.

#include <sleef.h>

#include <cstddef>
#include <cstdint>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define SLEEF(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#define SLEEF_SINGLE(name, accuracy) Sleef_##name##f16_##accuracy##avx512f
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#define SLEEF_SINGLE(name, accuracy) Sleef_##name##f8_##accuracy##avx2
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##sse2
#define SLEEF_SINGLE(name, accuracy) Sleef_##name##f4_##accuracy##sse2
#else
#define VECTOR_BYTES 16
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##advsimd
#define SLEEF_SINGLE(name, accuracy) Sleef_##name##f4_##accuracy##advsimd
#endif

namespace errprop::simd {

#ifdef __aarch64__
using Doubles = float64x2_t;  // which SLEEF returns, and GCC tells from any other vector
using Floats = float32x4_t;
#else
using Doubles [[gnu::vector_size(VECTOR_BYTES)]] = double;
using Floats [[gnu::vector_size(VECTOR_BYTES)]] = float;
#endif
using Longs [[gnu::vector_size(VECTOR_BYTES)]] = std::int64_t;
using Ints [[gnu::vector_size(VECTOR_BYTES)]] = std::int32_t;
using HalfInts [[gnu::vector_size(VECTOR_BYTES / 2)]] = std::int32_t;

constexpr std::size_t width = VECTOR_BYTES / sizeof(double);
constexpr std::size_t float_width = VECTOR_BYTES / sizeof(float);
constexpr double two_pi = 6.283185307179586476925;
constexpr double log_two = 0.693147180559945309417;

/// The vector of each precision, and what its bits mean.
template <typename Real>
struct Format;
template <>
struct Format<double> {
  using Vector = Doubles;
  using Words [[gnu::vector_size(VECTOR_BYTES)]] = std::uint64_t;
  using Indices = HalfInts;
  static constexpr std::size_t width = simd::width;
  static constexpr int fraction_bits = 52;
  static constexpr double exponent_bias = 1023;
  static constexpr double least = __DBL_MIN__;
  static constexpr double most = __DBL_MAX__;
};
template <>
struct Format<float> {
  using Vector = Floats;
  using Words [[gnu::vector_size(VECTOR_BYTES)]] = std::uint32_t;
  using Indices = Ints;
  static constexpr std::size_t width = float_width;
  static constexpr int fraction_bits = 23;
  static constexpr float exponent_bias = 127;
  static constexpr float least = __FLT_MIN__;
  static constexpr float most = __FLT_MAX__;
};

template <typename Vector = Doubles, typename Element>
static Vector load(const Element* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <typename Vector, typename Element>
static void store(Element* to, Vector vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

static inline Doubles all(double value) { return value - Doubles{}; }
static inline Longs bits(Doubles a) { return reinterpret_cast<Longs>(a); }
static inline Doubles truth(Longs mask) { return mask ? all(1) : all(0); }
static inline Doubles magnitude(Doubles a) {
  return reinterpret_cast<Doubles>(bits(a) & INT64_MAX);
}

static inline Ints bits(Floats a) { return reinterpret_cast<Ints>(a); }
static inline Floats magnitude(Floats a) { return reinterpret_cast<Floats>(bits(a) & INT32_MAX); }

static inline Doubles signed_like(Doubles sign, Doubles size) {
  return reinterpret_cast<Doubles>(bits(size) | (bits(sign) & INT64_MIN));
}

static inline Doubles unless_nan(Doubles a, Doubles b, Doubles value) {
  return ((a != a) | (b != b)) ? a + b : value;  // NOLINT(misc-redundant-expression)
}

template <typename Vector>
static Vector square_root(Vector a) {
  for (std::size_t i = 0; i < sizeof a / sizeof a[0]; ++i)
    a[i] = sizeof a[0] == sizeof(float) ? __builtin_sqrtf(a[i]) : __builtin_sqrt(a[i]);
  return a;
}

template <typename Vector>
static Vector round_down(Vector a) {
  for (std::size_t i = 0; i < sizeof a / sizeof a[0]; ++i)
    a[i] = sizeof a[0] == sizeof(float) ? __builtin_floorf(a[i]) : __builtin_floor(a[i]);
  return a;
}

// SLEEF overflows early in a few functions. These give them beyond that point.
static inline Doubles log_twice(Doubles a) { return SLEEF(log, u10)(magnitude(a)) + log_two; }

static inline Doubles half_exp(Doubles a) {
  const Doubles root = SLEEF(exp, u10)(magnitude(a) / 2);
  return root / 2 * root;
}

}  // namespace errprop::simd
