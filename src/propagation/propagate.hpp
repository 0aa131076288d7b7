#pragma once

#include "errprop/report.hpp"
#include "model/joint.hpp"
#include "propagation/sampling.hpp"

namespace errprop {

/// Answer a compiled job by every method that the options ask for.
Report propagate(const Model& model, const Joint& joint, const Options& options,
                 Detail detail = Detail::full);

Report propagate(Problem problem, const Options& options);

}  // namespace errprop
