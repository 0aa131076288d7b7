#pragma once

#include "lowering/si_units.hpp"

namespace errprop {

Angle angle_of(const Unit& unit);
/// π, or a number near enough to stand for it or for 2π, has its power.
Angle angle_of(double number);
Bare bare_number(double number);
Bare bare_input(const Definition& input);

/// Set the `angle` and `bare` of a step's value. Refuses a step that mixes degrees with bare
/// numbers, or cycles with radians.
void follow_angles(const LoweringStep& step, const Graph& graph, SiUnits& result);

}  // namespace errprop
