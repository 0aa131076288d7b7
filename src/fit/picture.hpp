#pragma once

#include "fit/solver.hpp"

namespace errprop {

/// The data with their residuals, and the curve with its linear uncertainty.
Fit::Picture picture_of(const Residuals& residuals, const Solution& solution);

}  // namespace errprop
