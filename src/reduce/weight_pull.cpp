#include "reduce/weight_pull.hpp"

#include <cmath>

namespace errprop {
namespace {

/// Standard errors. Chance takes under one table in 2,000 so far; and it takes 14 rows to get
/// there.
constexpr double clearly = 3.5;

}  // namespace

void WeightPull::add(double weight, double value, double foretold) {
  ++rows_;
  foretold_ += weight * foretold;
  foretold_own_ += weight * weight * foretold;
  const double share = weight / (weight_ + weight);
  const double off = value - mean_;
  const double log_off = std::log(weight) - mean_log_;
  squares_ += weight_ * share * off * off;
  log_squares_ += weight_ * share * log_off * log_off;
  products_ += weight_ * share * off * log_off;
  mean_ += share * off;
  mean_log_ += share * log_off;
  weight_ += weight;
}

double WeightPull::bias() const {
  if (rows_ < 2) return 0;
  // A row can't pull by the share of the weight that it has already.
  const double foretold = (foretold_ - foretold_own_ / weight_) / weight_;
  const double seen = products_ / weight_;
  const double error =
      std::sqrt(squares_ / weight_ * (log_squares_ / weight_) / static_cast<double>(rows_ - 1));
  return std::abs(seen - foretold) > clearly * error ? seen : foretold;
}

}  // namespace errprop
