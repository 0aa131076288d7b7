#pragma once

// How large each input's uncertainty may be, for a result to meet a target.

#include "propagation/propagate.hpp"
#include "propagation/taylor.hpp"

namespace errprop {

/// Set a result's target, and each input's allowance by the linear method.
void add_allowances(Result& result, const Problem::Output& output, const Taylor& taylor,
                    const Joint& joint, Target target);

/// Search anew for those at which the linear method is not the one to quote.
void correct_allowances(Result& result, const Model& model, const Problem::Output& output,
                        const JointMaker& make_joint, const Options& options);

}  // namespace errprop
