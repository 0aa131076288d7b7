#pragma once

#include "propagation/taylor.hpp"

namespace errprop {

/// Between the results, by the linear method.
Matrix linear_correlations(const std::vector<Taylor>& expansions, const Joint& joint);

/// Those of its inputs that aren't 0.
std::vector<InputCorrelation> correlations_of(const Joint& joint);

}  // namespace errprop
