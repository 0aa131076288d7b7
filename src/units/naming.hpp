#pragma once

// What to call the unit of a result.

#include <optional>
#include <string>
#include <vector>

#include "units/unit.hpp"

namespace errprop {

/// The symbols of the inputs' units, with the powers that they have in a value.
struct TypedUnit {
  const Unit::Part* part;
  double power;
};
using TypedUnits = std::vector<TypedUnit>;

/// a·b^exponent
TypedUnits times(TypedUnits a, const TypedUnits& b, double exponent);

/// The power of dB and dBm among them.
double power_of_levels(const TypedUnits& typed);

/// What a value counts, beyond its dimension.
struct Counted {
  double radians = 0;  ///< their power
  double cycles = 0;
};

/// A name for the coherent SI unit that follows the inputs: N*m, J/mol, Bq.
std::string coherent_name(const Dimension& dimension, const TypedUnits& typed, Counted counted);

/// The unit that the typed ones make, where that is simple: g/cm^3.
std::optional<Unit> typed_unit(const Dimension& dimension, const TypedUnits& typed);

}  // namespace errprop
