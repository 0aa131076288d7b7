#pragma once

#include <vector>

#include "fit/estimate.hpp"
#include "model/quantity.hpp"

namespace errprop {

/// A fit's parameters as the inputs of other formulas, with all that is known of them: their
/// covariance, dof and units, the bounds of their priors, and the fit's warnings.
std::vector<NamedQuantity> fitted_inputs(const FitModel& model, const FittedModel& fitted);

}  // namespace errprop
