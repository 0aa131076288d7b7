#pragma once

// Quantities that could mean two things, or lack something, and the spellings that work.

#include "language/numeral.hpp"

namespace errprop {

/// The fixes for a formula that follows a ±, from `size` on, without its parentheses. `rest` is the
/// part that a plain uncertainty leaves over.
std::vector<Fix> unbracketed_fixes(Spot quantity, std::string_view size, std::string_view rest);

/// `1.0000105±0.4ppm` and `35.2±0.5%`, whose sign could be the unit or make the uncertainty
/// relative.
void refuse_if_unit_or_share(Spot quantity, const Numeral& value, const Numeral& uncertainty,
                             const Unit& unit);

/// `35%±2%`, at `spot`, whose uncertainty is `u` in the unit `own`.
[[noreturn]] void refuse_share_or_points(Spot spot, const Quantity& quantity, double u,
                                         const Unit& own);

/// `9.8±0.1 (N)` is more likely a unit as a table's header has it.
void refuse_unit_as_label(const Quantity& quantity);

/// `10.2+0.3-0.2+0.5-0.4`
void refuse_if_sum_or_sides(Spot quantity);

/// The `2 digits` of a meter's data sheet, in a computed uncertainty.
void refuse_digits(Spot formula, const std::optional<Numeral>& value);

}  // namespace errprop
