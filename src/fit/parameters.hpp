#pragma once

#include <vector>

#include "fit/estimate.hpp"
#include "language/statement.hpp"

namespace errprop {

/// A fit's parameters as the inputs of other formulas, with all that is known of them: their
/// covariance, dof and units, the bounds of their priors, and the fit's warnings. The new
/// readings among `rest` get its scatter, and share its dof.
std::vector<Statement> fitted_inputs(const FitModel& model, const FittedModel& fitted,
                                     std::vector<Statement>& rest);

/// An input with `±fit`.
bool is_new_reading(const Statement& statement);

}  // namespace errprop
