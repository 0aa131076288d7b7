#pragma once

// The most probable parameters, by Levenberg–Marquardt. Eigen stays behind this header.

#include "fit/residuals.hpp"

namespace errprop {

struct Solution {
  Point parameters;
  double chi2 = 0;   ///< of the data alone
  double noise = 0;  ///< the rounding error of its root
  /// F, by rows, with F·Fᵀ the covariance for the σ that the residuals have.
  std::vector<double> factor;
  double log_determinant = 0;  ///< of that covariance
  std::vector<std::size_t> on_bounds;
  Point gradient;  ///< of half the misfit; all but 0 except on a bound
};

/// Throws where the fit doesn't converge, or the data can't tell the parameters apart.
Solution solve(const Residuals& residuals, const Point& start);

/// Some steps towards the nearest minimum, wherever they end.
Point approach(const Residuals& residuals, const Point& start);

/// χ² with the priors' terms; infinite outside a prior's range or the model's domain.
double misfit(const Residuals& residuals, const Point& parameters);

/// The least `misfit` near `start` with one parameter held there.
double profile_misfit(const Residuals& residuals, const Point& start, std::size_t held);

}  // namespace errprop
