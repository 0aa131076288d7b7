#pragma once

// The 2π between cycles and radians, in the result of a formula.

#include "lowering/si_units.hpp"

namespace errprop {

inline bool is_cycles(const Angle& angle) {
  return angle.power != 0 && angle.pi == -angle.power && angle.has_cycles;
}
inline bool is_radians(const Angle& angle) { return angle.power != 0 && angle.pi == 0; }
inline bool is_none(const Angle& angle) { return angle.power == 0 && angle.pi == 0; }

/// With one more factor of 2π, or for `turns` of −1, one less.
Fix with_turn(Spot spot, float turns);

/// Refuse a formula whose `to` is short of a factor 2π.
void require_same_turns(const Statement& formula, const Lowered& value);

/// Refuse rpm times a length or a torque.
void require_radians_at_shaft(Spot spot, const SiUnits& units);

Counted counted_by(const SiUnits& units);

}  // namespace errprop
