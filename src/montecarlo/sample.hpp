#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "errprop/report.hpp"
#include "montecarlo/tally.hpp"

namespace errprop {

/// The probability below −1σ.
inline constexpr double one_sigma_tail = 0.15865525393145705;

struct Figure {
  double value = undefined;
  double error = undefined;  ///< its standard error; undefined for a single replicate
};

struct Moments {
  Figure mean;
  Figure sd;
  bool settle;  ///< they exist, and are known
};

/// The statistics of one result's draws so far. It refers to the tallies, and is stale once they
/// grow.
class Sample {
 public:
  Sample(std::span<const Tally> replicates, const Bins& bins);

  [[nodiscard]] double valid() const { return valid_; }
  [[nodiscard]] double invalid_fraction() const { return invalid_ / (valid_ + invalid_); }
  [[nodiscard]] bool is_constant() const { return least_ == most_; }

  [[nodiscard]] Figure mean() const;
  [[nodiscard]] Figure sd() const;
  /// Whether the tails are light enough for the mean and sd to mean anything.
  [[nodiscard]] bool moments_settle() const;

  /// Whether more draws are unlikely to change that.
  [[nodiscard]] bool are_tails_clear() const;
  /// Undefined where too few draws lie beyond it.
  [[nodiscard]] Figure quantile(double p) const;
  /// The part of that error which comes from the width of the bins.
  [[nodiscard]] double binning_error(double p) const;
  /// That of this share of the draws about the median.
  [[nodiscard]] double width_of_middle(double share) const;
  [[nodiscard]] Interval shortest_interval(double coverage) const;
  [[nodiscard]] Density density(std::size_t bins) const;

 private:
  /// The central 68%.
  [[nodiscard]] Interval body() const;
  [[nodiscard]] double find_tail_index() const;
  [[nodiscard]] std::size_t bin_at(double rank) const;
  [[nodiscard]] double below(std::size_t bin) const { return static_cast<double>(below_[bin]); }
  [[nodiscard]] double count_in(std::size_t bin) const { return below(bin + 1) - below(bin); }
  [[nodiscard]] Interval edges(std::size_t bin) const;
  [[nodiscard]] double value_at(double rank) const;
  [[nodiscard]] double rank_of(double x) const;
  template <typename Excess>
  double error_of_total(Excess excess) const;

  std::span<const Tally> replicates_;
  const Bins* bins_;
  double valid_ = 0;
  double invalid_ = 0;
  double mean_ = 0;  ///< in the units of the tallies' sums
  double variance_ = 0;
  double least_ = infinity;
  double most_ = -infinity;
  std::int32_t first_ = 0;
  double tail_index_ = 0;
  std::vector<std::int64_t> below_;  ///< the draws below each bin, and then all of them
};

}  // namespace errprop
