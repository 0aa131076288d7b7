#pragma once

#include "language/definition.hpp"

namespace errprop {

/// An input's quantity, with its log density or its computed uncertainties as formulas.
Quantity with_formulas(const Definition& input);

}  // namespace errprop
