#pragma once

#include <string_view>
#include <vector>

#include "errprop/error.hpp"

namespace errprop {

enum class Slip { other, unknown_symbol, product_after_slash, degree_apart };

/// What may have been meant by a unit that is refused for `part`.
std::vector<Fix> unit_fixes(Spot unit, std::string_view part, Slip slip);

}  // namespace errprop
