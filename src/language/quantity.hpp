#pragma once

#include <optional>

#include "formula/expression.hpp"
#include "model/quantity.hpp"

namespace errprop {

/// What stands after the `=` of an input.
struct WrittenQuantity : Quantity {
  /// Those of its log density, or of each computed uncertainty in turn. They become formulas once
  /// their names are known.
  Expression terms;
  bool is_log_density = false;
  struct Computed {
    std::size_t uncertainty;
    std::size_t first_term;
    std::size_t terms;
  };
  std::vector<Computed> computed;
  bool has_borrowed_unit = false;  ///< that of an uncertainty, as in `95.0±0.2cm`
};

/// Give one of the quantity's uncertainties a unit of its own.
void give_unit(Uncertainty& uncertainty, const Unit& own, const Quantity& quantity);

/// Read `quantity.part`. Nullopt where it doesn't start like a quantity, and so may be a formula.
std::optional<WrittenQuantity> parse_quantity(Spot quantity);

}  // namespace errprop
