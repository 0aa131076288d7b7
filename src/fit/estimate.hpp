#pragma once

#include "errprop/options.hpp"
#include "fit/fit_model.hpp"
#include "fit/solver.hpp"
#include "rows/series.hpp"

namespace errprop {

struct FittedModel {
  Fit fit;
  /// Each parameter's interval is sound, but together they follow a curved valley.
  bool is_curved = false;
  Matrix factor;  ///< F, with F·Fᵀ the covariance of the parameters
};

/// Fit one model: its parameters, how well it fits, and whether their covariance can be trusted.
FittedModel estimate(const FitModel& model, const std::vector<Series>& data,
                     const Options& options);

}  // namespace errprop
