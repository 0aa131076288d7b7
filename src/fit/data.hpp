#pragma once

#include "columns/load.hpp"
#include "fit/plan.hpp"
#include "model/covariance.hpp"

namespace errprop {

/// The series of a plan's data, by group, each with its own errors alone. After them come those of
/// correlations and shared errors, which its models are told of.
LoadedGroups load_fit_data(FitPlan& plan, Source& table,
                           const std::vector<std::size_t>& key_columns,
                           const Covariance* covariance, const Options& options);

}  // namespace errprop
