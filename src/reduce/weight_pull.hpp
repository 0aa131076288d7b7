#pragma once

// The bias of a weighted mean whose weights move with the errors of its terms.
//
// A count that comes out low gets a smaller u, and so more weight; so does a distance from a
// parallax that comes out high. The mean is then off by the covariance of a term with the logarithm
// of its weight. A formula's curvature foretells that. Where the u come ready made, as from an
// earlier job, only the rows themselves can show it.

#include <cstddef>

namespace errprop {

class WeightPull {
 public:
  /// `foretold` is that covariance for this row, by the curvature of its formula.
  void add(double weight, double value, double foretold);

  /// What was foretold, unless the rows clearly show another.
  [[nodiscard]] double bias() const { return is_surprising() ? products_ / weight_ : foretold(); }
  /// Whether they do. The cause is then unknown: two instruments that differ would do the same.
  [[nodiscard]] bool is_surprising() const;

 private:
  [[nodiscard]] double foretold() const;

  std::size_t rows_ = 0;
  double weight_ = 0;
  double foretold_ = 0;      ///< Σ w·foretold
  double foretold_own_ = 0;  ///< Σ w²·foretold
  // About the weighted means of the value and of ln w, by West's updates.
  double mean_ = 0;
  double mean_log_ = 0;
  double squares_ = 0;
  double log_squares_ = 0;
  double products_ = 0;
};

}  // namespace errprop
