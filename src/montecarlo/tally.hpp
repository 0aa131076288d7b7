#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "errprop/report.hpp"
#include "simd/buffer.hpp"

namespace errprop {

/// The bins of a histogram that needs no range: narrow where a pilot sample is densest, and ever
/// wider away from there, so that a few thousand serve a normal and a heavy tail alike.
struct Bins {
  /// Sorts `pilot`, whose values are finite.
  Bins(std::span<double> pilot, int bits);

  [[nodiscard]] std::int32_t index(double x) const {
    const double d = (x - binning.centre) * binning.inverse_scale;
    const auto distance = static_cast<std::int32_t>(
        (std::bit_cast<std::int64_t>(std::abs(d) + 1) - one) >> (52 - binning.bits));
    return d < 0 ? ~distance : distance;
  }

  [[nodiscard]] double lower_edge(std::int32_t index) const {
    const double d =
        std::bit_cast<double>(one + (std::int64_t{std::abs(index)} << (52 - binning.bits))) - 1;
    return binning.centre + (index < 0 ? -d : d) * scale;
  }

  static constexpr auto one = std::bit_cast<std::int64_t>(1.0);

  simd::Binning binning{};
  double scale = 1;
  double rounding = 0;     ///< of each draw, where that may exceed a standard error
  std::int32_t first = 0;  ///< the bins that the pilot spans
  std::int32_t last = 0;
  std::vector<double> atoms;  ///< values that come again and again, as from floor(x) or max(0,x)
};

/// What is kept of any number of draws: sums and a histogram, both of which merge.
struct Tally {
  /// The first `count` values of a block. Those that aren't finite are only counted.
  void add(const double* x, std::size_t count, const Bins& bins);
  /// A whole block. False, with nothing added, where floats can't be trusted: they have too little
  /// range, or a value is the first that isn't finite, which may be only their rounding's doing
  /// unless the formula `has_sure_domain`.
  bool add(const float* x, const Bins& bins, bool has_sure_domain);
  void merge(Tally&& other);

  std::uint64_t valid = 0;
  std::uint64_t invalid = 0;
  double sum = 0;  ///< of (x − centre)/scale, which neither cancels nor overflows
  double squares = 0;
  double least = infinity;
  double most = -infinity;
  std::int32_t first = 0;  ///< the bin of `counts[0]`
  std::vector<std::uint32_t> counts;

 private:
  void add(const simd::BlockSummary& summary, std::span<const std::int32_t> indices,
           const Bins& bins);
  void cover(std::int32_t low, std::int32_t high, std::int32_t margin);
};

/// Sums for the correlations between results, over the draws in which all have a value.
struct CrossTally {
  /// `deviations` holds a block for each result, which is zero where `weights` is; else that is 1.
  void add(const simd::Rows& deviations, std::size_t results, const double* weights);
  void merge(const CrossTally& other);
  [[nodiscard]] double correlation(std::size_t i, std::size_t j) const;

  /// The lower triangle of Σ v·vᵀ, with v the weight followed by the deviations.
  std::vector<double> products;
};

}  // namespace errprop
