#pragma once

#include <algorithm>
#include <memory>

#include "fit/point_block.hpp"

namespace errprop {

enum class Noise {
  normal,
  orthogonal,  ///< normal, in x too
  poisson,
};

/// What some residuals and their slopes are for.
enum class Purpose {
  misfit,   ///< their squares add up to −2·ln L, but for a constant
  scoring,  ///< they have the same gradient, and their slopes give Fisher's information
};

/// The σ of the response where it has none of its own, and a factor on all errors.
struct ErrorScale {
  double scatter = 1;
  double factor = 1;
};

/// Turns a model's values into residuals, so that every fit is one of least squares. Each thread
/// needs its own.
class Likelihood {
 public:
  Likelihood() = default;
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;
  virtual ~Likelihood() = default;

  /// Evaluate the block. Each residual has the sign of model − data, and its weight is its slope in
  /// the model's value.
  virtual void find(PointBlock& block, Purpose purpose, double* residuals, double* weights) = 0;

  /// After that: the mean of model − data that the method has even at the true parameters.
  virtual void find_offsets(PointBlock& block, double* offsets) {
    std::fill_n(offsets, block.lanes, 0.0);
  }
};

std::unique_ptr<Likelihood> make_likelihood(Noise noise, const FitModel& model, ErrorScale scale);

/// Of one count's deviance, where its mean is μ.
struct DevianceMoments {
  double mean;
  double variance;
  double covariance;  ///< with the count
};
DevianceMoments deviance_moments(double mu);

}  // namespace errprop
