#pragma once

// A job in quadruple precision, for engines that work in doubles.
//
// A double can't hold 429228004229873.13 ± 0.04, but it holds each draw's distance from that value
// well. So every input becomes a constant plus a deviation, every result has its stated value taken
// off, and only the formula between the two needs more digits. The engines see a job whose inputs
// and results all lie about 0.

#include "model/joint.hpp"
#include "model/model.hpp"

namespace errprop {

/// `joint` is that of the model in the centred frame.
Model centred(const Model& model, const Joint& joint);

}  // namespace errprop
