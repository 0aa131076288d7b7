#pragma once

#include "model/joint.hpp"
#include "propagation/effort.hpp"
#include "reduce/summary.hpp"

namespace errprop {

/// The report of a group's results, by all that the options ask for.
Report report_of(const ReductionPlan& plan, const Reducer& reducer, const Summary& summary,
                 const Options& options, Detail detail);

/// Of a summary's model, with the weights of any averages of its reductions.
Joint weighed_joint(const Model& model);

}  // namespace errprop
