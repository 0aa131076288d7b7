#pragma once

#include "fit/solver.hpp"

namespace errprop {

/// Add a fit's likelihood, its χ² or its scatter, its evidence, and any warning of misfit. It has
/// its parameters and its dof already.
void add_goodness(Fit& fit, const Residuals& residuals, const Solution& solution,
                  bool has_estimated_scale);

/// Whether the residuals are no more than rounding, and so say nothing of the model.
bool is_exact(const Solution& solution);

/// Warns of the parameters whose profile likelihood is no parabola. True where the profiles are,
/// but only along curved paths.
bool check_covariance(Fit& fit, const Residuals& residuals, const Solution& solution);

}  // namespace errprop
