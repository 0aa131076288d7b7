#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "units/unit.hpp"

namespace errprop {

/// The unit with this one symbol, prefix included.
std::optional<Unit> find_unit(std::string_view symbol);

/// The c of MeV/c^2, which is no unit by itself.
Unit speed_of_light();

/// The symbols that a slip may have been meant for.
std::vector<std::string> common_symbols();

/// The SI's name for the coherent unit of a dimension; empty where it has none, or several.
std::string_view derived_name(const Dimension& dimension);

}  // namespace errprop
