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
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##sse2
#else
#define VECTOR_BYTES 16
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##advsimd
#endif

namespace errprop::simd {

#ifdef __aarch64__
using Doubles = float64x2_t;  // which SLEEF returns, and GCC tells from any other vector
#else
using Doubles [[gnu::vector_size(VECTOR_BYTES)]] = double;
#endif
using Longs [[gnu::vector_size(VECTOR_BYTES)]] = std::int64_t;
using Floats [[gnu::vector_size(VECTOR_BYTES)]] = float;
using Ints [[gnu::vector_size(VECTOR_BYTES)]] = std::int32_t;
using HalfInts [[gnu::vector_size(VECTOR_BYTES / 2)]] = std::int32_t;

constexpr std::size_t width = VECTOR_BYTES / sizeof(double);
constexpr std::size_t float_width = VECTOR_BYTES / sizeof(float);
constexpr double two_pi = 6.283185307179586476925;
constexpr double log_two = 0.693147180559945309417;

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

static inline Doubles signed_like(Doubles sign, Doubles size) {
  return reinterpret_cast<Doubles>(bits(size) | (bits(sign) & INT64_MIN));
}

static inline Doubles unless_nan(Doubles a, Doubles b, Doubles value) {
  return ((a != a) | (b != b)) ? a + b : value;  // NOLINT(misc-redundant-expression)
}

static inline Doubles square_root(Doubles a) {
  for (std::size_t i = 0; i < width; ++i) a[i] = __builtin_sqrt(a[i]);
  return a;
}

// SLEEF overflows early in a few functions. These give them beyond that point.
static inline Doubles log_twice(Doubles a) { return SLEEF(log, u10)(magnitude(a)) + log_two; }

static inline Doubles half_exp(Doubles a) {
  const Doubles root = SLEEF(exp, u10)(magnitude(a) / 2);
  return root / 2 * root;
}

static inline double sum_of(Doubles a) {
  double sum = 0;
  for (std::size_t i = 0; i < width; ++i) sum += a[i];
  return sum;
}

}  // namespace errprop::simd
