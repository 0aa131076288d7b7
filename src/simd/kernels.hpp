#pragma once

// The vector loops, compiled once for each instruction set and chosen at run time.
// Arrays need no alignment. `n` is a multiple of `lanes`; loops without `n` do one block.

#include <cstddef>
#include <cstdint>

#include "simd/operations.hpp"

namespace errprop::simd {

/// Doubles in the widest vector.
inline constexpr std::size_t lanes = 8;
/// Points that are drawn, evaluated and summarised at a time, so that they stay in cache.
inline constexpr std::size_t block = 256;

// The SplitMix64 generator (Steele, Lea and Flood 2014), for a word or a vector of them.
inline constexpr std::uint64_t splitmix_step = 0x9E3779B97F4A7C15U;

template <typename Word>
[[gnu::always_inline]] inline Word splitmix_output(Word state) {
  state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9U;
  state = (state ^ (state >> 27)) * 0x94D049BB133111EBU;
  return state ^ (state >> 31);
}

/// Its output at any position.
[[gnu::always_inline]] inline std::uint64_t splitmix(std::uint64_t key, std::uint64_t position) {
  return splitmix_output(key + (position + 1) * splitmix_step);
}

/// x = offset + z·below for negative z, else offset + z·above.
struct Placement {
  double offset = 0;
  double below = 1;
  double above = 1;
};

/// A function of z in cells of equal width, each a cubic on [0, 1] with its constant term first.
struct Cubics {
  const double* coefficients;
  double cells_per_z;
  std::size_t cells_a_side;  ///< of z = 0; one more follows, for the very end
};

/// Bins whose width doubles with every doubling of 1 + |x − centre|·inverse_scale.
struct Binning {
  double centre;
  double inverse_scale;
  int bits;  ///< there are 2^bits bins in each doubling
};

/// Of the finite x in a block, with d = (x − centre)·inverse_scale. Any other x is taken as the
/// centre, which adds nothing to the sums.
struct BlockSummary {
  std::size_t finite;
  double sum;      ///< of d
  double squares;  ///< of d²
  double least;    ///< x
  double most;
};

/// The kernels that exist in both precisions.
template <typename Real>
struct Arithmetic {
  void (*apply[operation_count])(Real* out, const Real* a, const Real* b, const Real* c,
                                 std::size_t n);
  /// out = a + factor·b
  void (*add_scaled)(Real* out, const Real* a, Real factor, const Real* b, std::size_t n);
  /// out = Σ weights[i]·(the i-th block of `blocks`)
  void (*combine)(Real* out, const Real* blocks, const double* weights, std::size_t count);
  void (*place_normals)(Real* x, const float* z, Placement placement);
  BlockSummary (*bin)(std::int32_t* bins, const Real* x, const Binning& binning);
};

struct Kernels : Arithmetic<double> {
  /// Its `n` is a multiple of `2 * lanes`. An operation whose value is infinite, or has lost digits
  /// to underflow, raises FE_OVERFLOW, FE_DIVBYZERO or FE_UNDERFLOW.
  Arithmetic<float> singles;
  const char* name;

  void (*fill)(double* out, double value, std::size_t n);
  double (*dot)(const double* a, const double* b, std::size_t n);

  // A point k stands for the probability (k + ½) / 2³².
  /// The Sobol' points `first ^ offsets[i]`, which are bit-reversed, under the scramble that `key`
  /// selects.
  void (*sobol_points)(std::uint32_t* k, const std::uint32_t* offsets, std::uint32_t first,
                       std::uint64_t key);
  /// One block of the random stream `key`.
  void (*random_points)(std::uint32_t* k, std::uint64_t key, std::uint64_t block_index);
  void (*to_normals)(float* z, const std::uint32_t* k);
  void (*to_uniform)(double* x, const std::uint32_t* k, double low, double width);

  void (*place)(double* x, Placement placement);
  /// x = cubics(z), in place if need be
  void (*interpolate)(double* x, const double* z, const Cubics& cubics);
  void (*interpolate_normals)(double* x, const float* z, const Cubics& cubics);
};

/// The kernels of each instruction set that this processor has, best first; ends with null.
const Kernels* const* available();

/// The best of them, or the one that ERRPROP_SIMD names.
const Kernels& kernels();

}  // namespace errprop::simd
