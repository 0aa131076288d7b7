#include "rows/slots.hpp"

namespace errprop {

std::vector<SlotUse> uses_of_slots(const Problem& problem, std::size_t slots) {
  std::vector<SlotUse> uses(slots);
  for (const auto& [name, quantity] : problem.inputs) {
    const std::vector<std::size_t> own = quantity->slots();
    const Number& value = quantity->value;  // which comes first
    for (std::size_t i = value.is_column() && quantity->is_bare() ? 1 : 0; i < own.size(); ++i)
      uses[own[i]].takes_quantities = false;
    for (const Uncertainty& u : quantity->uncertainties) {
      if (u.plus.is_column()) uses[u.plus.slot].is_unsigned = true;
      if (u.dof && u.dof->is_column()) uses[u.dof->slot].is_dof = true;
      for (const Number& side : {u.plus, u.minus.value_or(u.plus)}) {
        if (side.is_column() && value.is_column() && !u.relative && u.factor == 1 &&
            quantity->unit.text != "%")
          uses[side.slot].error_of = value.slot;
      }
    }
    for (const Number& reading : quantity->reading_columns) uses[reading.slot].is_reading = true;
    if (quantity->limit_flag)
      uses[quantity->limit_flag->slot] = {.takes_quantities = false, .limits = value.slot};
  }
  for (const auto& [name, quantity] : problem.inputs) {
    if (quantity->value.is_column()) uses[quantity->value.slot].is_reading = false;
  }
  for (const Problem::Correlation& pair : problem.correlations) {
    if (pair.r.is_column()) uses[pair.r.slot].takes_quantities = false;
  }
  return uses;
}

}  // namespace errprop
