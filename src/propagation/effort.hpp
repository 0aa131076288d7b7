#pragma once

// How many draws a job is given.

#include <cstdint>

#include "montecarlo/points.hpp"

namespace errprop {

/// How much is asked of a job: all that a report shows, or what a table's row needs, which is
/// judged from one replicate without standard errors or messages.
enum class Detail { full, row };

/// The spread of this many independent estimates gives a standard error.
inline constexpr std::size_t replicates = 16;

/// A histogram has 2^bits bins in each doubling from its centre. A row's quantiles are needed to
/// 1%, and a job's to the digits that it quotes; each further bit quarters their error.
inline constexpr int row_bits = 5;
inline constexpr int job_bits = 7;

/// Fewer usable draws than these are an error.
inline constexpr double fewest_draws_in_a_row = 100;

inline Stream stream_of(const Options& options) {
  return {options.sampler, options.seed, replicates};
}

inline bool wants_precision(const Options& options) { return options.budget || options.digits > 2; }

/// The most draws of one run, and about the most nanoseconds on one core.
struct Cap {
  double draws;
  double time;
};

inline Cap cap_of(const Options& options, Detail detail = Detail::full) {
  if (detail == Detail::row) return {0x1p24, 2e7};
  return wants_precision(options) ? Cap{0x1p28, 6e9} : Cap{0x1p24, 6e8};
}

}  // namespace errprop
