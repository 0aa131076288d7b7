#pragma once

// Names that aren't defined, and units that may be names.

#include <functional>

#include "language/statement.hpp"

namespace errprop {

using HasName = std::function<bool(std::string_view)>;

/// `2m` beside a name m could be two metres or a product, and `1/600mm` a length or its inverse.
/// `is_used` says whether a formula of the job uses a name.
void refuse_units_like_names(const Statement& statement, const HasName& is_defined,
                             const HasName& is_used);

/// Likewise for each formula, where its names may also be those of a table's columns.
void refuse_units_like_names(const std::vector<Statement>& statements, const HasName& is_column);

/// `known` are the names that it could have had.
[[noreturn]] void refuse_undefined(Spot name, std::vector<std::string> known,
                                   const HasName& is_used);

/// The fix that writes a name as a product of known ones, as RC is; none where it isn't one.
std::vector<Fix> split_name(Spot name, std::vector<std::string> known);

}  // namespace errprop
