#pragma once

#include "language/cursor.hpp"
#include "model/quantity.hpp"

namespace errprop {

/// `[2.1±0.1, 3.9±0.2]`. False, with nothing taken, where there is no such list.
bool take_points(Cursor& cursor, Quantity& quantity);

}  // namespace errprop
