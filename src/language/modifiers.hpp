#pragma once

// What may follow the numbers of a quantity: a unit, and modifiers such as `,k=2`.

#include <string_view>

#include "language/cursor.hpp"
#include "language/quantity.hpp"

namespace errprop {

/// Whether a unit starts here. `/s` and `1/s` count only where no formula could be meant.
bool starts_unit(std::string_view text, bool or_reciprocal = false);
Unit take_unit(Cursor& cursor);

/// Read the modifier after a comma into `quantity`.
void take_modifier(Cursor& cursor, Quantity& quantity);

/// A number, a column, `inf`, or a formula of numbers such as `2*pi`.
Number constant_number(Spot number);

/// The label of an uncertainty, as in `(syst)`, that starts `text`; else empty.
std::string_view label_in(std::string_view text);

}  // namespace errprop
