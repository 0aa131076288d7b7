#pragma once

// All that is known of the units of a part of a formula.

#include "lowering/dimension_walk.hpp"
#include "units/naming.hpp"

namespace errprop {

/// What a value in kelvin stands for, which decides whether °C has its offset.
struct Temperature {
  enum class Kind : std::uint8_t {
    plain,    // typed in K, or no temperature at all
    reading,  // typed in °C or °F
    absolute,
    difference,
    unknown,  // could be either of the last two
  };
  Kind kind = Kind::plain;
  bool is_scaled = false;  ///< a reading has been multiplied, which only a mean may do
  unsigned readings = 0;   ///< how many have been added or subtracted
  double weight = 0;       ///< the sum of their factors: 1 for a reading, 0 for a difference
  double zero = 0;         ///< the value in kelvin, if each of them were 0°
  const Definition* input = nullptr;  ///< the first of them
};

/// The SI makes a radian and a cycle both the number 1, and so loses the 2π between them. A value
/// keeps the power to which they stand in it, and the power of π that it has beyond what radians
/// need: rad/s is (1, 0), Hz is (1, −1), and so 2*pi*f is rad/s.
struct Angle {
  float power = 0;
  float pi = 0;
  bool has_cycles = false;
  bool is_of_shaft = false;  ///< it stems from rpm
  bool is_faded = false;     ///< it has been used as a number, as in r*a, or may be no angle at all
  bool is_unknown = false;
  bool is_presumed = false;  ///< from the form of the formula, and so not named
  bool is_scaled = false;    ///< by a number that may stand for a length, in a job without units
  const Unit::Part* typed = nullptr;  ///< its unit, if that is no plain radian
};

/// A part of a formula that has no unit anywhere in it, and no function.
struct Bare {
  bool is_bare = false;
  bool may_be_degrees = false;        ///< it holds a number between 2π and 360, little changed
  const Definition* input = nullptr;  ///< which has that number, or which is all that it is
  Spot literal;                       ///< else where that number stands
};

/// A number that is written as a factor of a value, and may be a book's conversion of units.
struct Factor {
  double size = 1;  ///< below 1 for a divisor
  Spot spot;
};

struct SiUnits {
  Dimension dimension;
  Temperature temperature;
  Angle angle;
  Bare bare;
  const TypedUnits* typed = nullptr;
  Factor factor;
  bool is_of_time_alone = true;  ///< no other dimension has had a part in it, as length has in v/r
  bool is_logarithm = false;
  bool adds_levels = false;  ///< it is a sum of values in dBm
};

/// A node whose value is in coherent SI units.
using Lowered = Walked<SiUnits>;
using LoweringStep = WalkStep<SiUnits>;

}  // namespace errprop
