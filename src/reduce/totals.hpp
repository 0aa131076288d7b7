#pragma once

#include <cmath>

#include "reduce/plan.hpp"
#include "reduce/weight_pull.hpp"

namespace errprop {

/// A row with its weight in each term: NaN where it is left out.
struct WeightedRow {
  KeptRow row;
  std::vector<double> weights;
  double influence = 0;  ///< on the variance, beside that of the first row
};

/// The running sums of one group of rows, in memory that doesn't grow with them.
///
/// The own errors of most rows are pooled, since their sum is normal. Only the most influential of
/// those that aren't normal themselves are kept apart, to be drawn.
class Totals {
 public:
  Totals(const ReductionPlan& plan, bool keeps_rows_apart);

  void add(MeasuredRow row, std::span<const double> weights);

  /// The covariance of two plain means that their rows' scatter gives.
  [[nodiscard]] double scatter(std::size_t a, std::size_t b) const;

  /// Of one reduction, with weights that needn't add up to 1.
  struct Total {
    std::size_t rows = 0;
    double first = 0;  ///< the others are taken less this value, which keeps their digits
    double first_remainder = 0;
    long double weight = 0;
    long double sum = 0;
    double rounding = 0;
    double variance = 0;
    double unit_variance = 0;  ///< the first that isn't 0
    double bias = 0;
    WeightPull pull;

    /// Of the pooled rows alone.
    double pooled_bias = 0;
    double added_variance = 0;
    double outside_domain = 0;
    /// About the weighted mean, by West's updates; NaN where some row has no variance.
    double precision = 0;
    double weighted_mean = 0;
    double chi2 = 0;
  };
  /// Sums over the rows that two means both have, for the covariance of their scatter.
  struct Paired {
    double rows = 0;
    long double sum = 0;  ///< of the first one's terms
    long double products = 0;
  };

  std::vector<Total> totals;
  std::vector<Paired> paired;  ///< by two reductions

  // Of the pooled rows:
  std::size_t pooled = 0;             ///< how many, where there are shared inputs
  std::vector<double> covariances;    ///< by own axis, and two reductions
  std::vector<double> fourth_powers;  ///< Σu⁴/ν, by own axis and reduction
  /// By term: Σw, Σw·f, and the slope in each shared input.
  std::vector<double> shared_sums;
  std::vector<WeightedRow> sample;  ///< evenly spread among them, where there are shared inputs

  std::vector<WeightedRow> apart;
  bool has_pooled_shapes = false;  ///< some row that isn't normal has been pooled

 private:
  void add_value(std::size_t reduction, MeasuredRow row, std::span<const double> weights);
  void add_pairs(MeasuredRow row, std::span<const double> weights);
  void pool(MeasuredRow row, std::span<const double> weights);
  void pool_shared(MeasuredRow row, std::span<const double> weights);
  [[nodiscard]] double deviation(std::size_t reduction, MeasuredRow row) const;

  const ReductionPlan* plan_;
  std::size_t most_apart_;

  std::size_t stride_ = 1;  ///< of the sample
};

/// The weighted sum, over a reduction's terms, of the number at `at(term)` in a row.
double weighted(const ReductionPlan::Entry& reduction, MeasuredRow row,
                std::span<const double> weights, auto at) {
  double sum = 0;
  if (std::isnan(weights[reduction.first])) return sum;
  for (std::size_t term = reduction.first; term < reduction.first + reduction.terms; ++term)
    sum += weights[term] * row.numbers[at(term)];
  return sum;
}

}  // namespace errprop
