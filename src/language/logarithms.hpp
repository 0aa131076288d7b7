#pragma once

#include "language/statement.hpp"

namespace errprop {

/// `log` is natural here, but decimal in the formulas for magnitudes, decibels, pH and electrode
/// potentials. Refuse it where a statement looks like one of those.
void refuse_decimal_log(const Statement& statement);

}  // namespace errprop
