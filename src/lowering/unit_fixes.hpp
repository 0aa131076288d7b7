#pragma once

// Fixes that add a unit, or take one away.

#include <string>
#include <vector>

#include "lowering/si_units.hpp"

namespace errprop {

/// The fix that gives an input without a unit this one. None for a table's column.
std::vector<Fix> with_unit(const Definition& input, std::string_view unit,
                           const std::string& meaning);

/// Likewise for a part of the formula in `text`, which is a number, an input or neither.
std::vector<Fix> with_unit(std::string_view text, const Lowered& part, std::string_view unit,
                           const std::string& meaning);

/// The fix that takes a part as its number in a unit.
Fix as_number_in(Spot part, std::string_view unit, std::string meaning);

/// The fix that gives a formula another `to`, or none.
Fix with_target(const Statement& formula, std::string_view unit, std::string meaning);

/// How to give a column its unit; empty for any other input.
std::string advice_on_column(const Definition* input, std::string_view unit);

template <typename... Lists>
std::vector<Fix> joined(std::vector<Fix> fixes, const Lists&... more) {
  (fixes.insert(fixes.end(), more.begin(), more.end()), ...);
  return fixes;
}

}  // namespace errprop
