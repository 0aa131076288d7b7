#include "reduce/weight_pull.hpp"

#include <cmath>

namespace errprop {
namespace {

/// Standard errors, which chance exceeds in under one table of 2,000. It takes 14 rows to reach
/// them.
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

/// Σ pᵢ(1 − pᵢ)·foretoldᵢ, with pᵢ a row's share of the weight. A row that has it all can't gain
/// any.
double WeightPull::foretold() const {
  return rows_ < 2 ? 0 : (foretold_ - foretold_own_ / weight_) / weight_;
}

bool WeightPull::is_surprising() const {
  if (rows_ < 2) return false;
  const double error =
      std::sqrt(squares_ / weight_ * (log_squares_ / weight_) / static_cast<double>(rows_ - 1));
  return std::abs(products_ / weight_ - foretold()) > clearly * error;
}

}  // namespace errprop
