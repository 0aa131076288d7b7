#pragma once

#include <functional>

#include "errprop/report.hpp"
#include "model/joint.hpp"
#include "propagation/sampling.hpp"

namespace errprop {

/// Makes a job's inputs, in the frame that is asked for.
using JointMaker = std::function<Joint(Frame)>;

/// Answer a compiled job by every method that the options ask for, and with as many digits as it
/// needs.
Report propagate(const Model& model, const JointMaker& make_joint, const Options& options,
                 Detail detail = Detail::full);

/// Likewise, once no weight of an average is left to find.
Report propagate_explicit(const Model& model, const JointMaker& make_joint, const Options& options,
                          Detail detail);

Report propagate(Problem problem, const Options& options);

/// For a further run that needs only what is quoted.
Options plain_options(Options options);

}  // namespace errprop
