#pragma once

// What a fit needs. Each throws an error that names the cause.

#include "errprop/options.hpp"
#include "fit/residuals.hpp"

namespace errprop {

/// That the data suit their likelihood.
void require_data(const Residuals& residuals, const Options& options);
/// That the model has a value in every row there.
void require_start(const Residuals& residuals, const Point& start);
/// That rounding doesn't show beside the scatter, once that is known.
void require_digits(const Residuals& residuals);

}  // namespace errprop
