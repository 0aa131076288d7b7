#pragma once

#include "propagation/propagate.hpp"

namespace errprop {

/// The probability of so large a difference from 0, either way, by the method that is quoted.
double p_value_of(const Result& difference, const Model& model, const Problem::Output& output,
                  const JointMaker& make_joint, const Options& options);

}  // namespace errprop
