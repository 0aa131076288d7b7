#pragma once

#include "lowering/si_units.hpp"

namespace errprop {

/// The last factor of a step's value that is no small coefficient.
Factor factor_after(const LoweringStep& step);

/// Books write 2*pi*n/60 and 100*m/M for plain numbers. With units, that would convert twice.
void refuse_second_conversion(const Statement& formula, const SiUnits& units);

}  // namespace errprop
