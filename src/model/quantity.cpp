#include "model/quantity.hpp"

#include <algorithm>

namespace errprop {

bool Quantity::is_exact() const {
  const auto is_zero = [](const Number& number) {
    return !number.is_column() && number.value == 0;
  };
  return !is_free && !value.is_column() && readings.empty() && reading_columns.empty() &&
         arguments.empty() && std::ranges::all_of(uncertainties, [&](const Uncertainty& u) {
           return is_zero(u.plus) && (!u.minus || is_zero(*u.minus));
         });
}

bool Quantity::may_have_dof() const {
  return aspect == Aspect::whole && (!readings.empty() || !reading_columns.empty() ||
                                     std::ranges::any_of(uncertainties, [](const Uncertainty& u) {
                                       return u.dof.has_value();
                                     }));
}

std::vector<std::size_t> Quantity::slots() const {
  std::vector<std::size_t> found;
  for (const Number* number : const_cast<Quantity*>(this)->columns()) found.push_back(number->slot);
  return found;
}

std::vector<Number*> Quantity::columns() {
  std::vector<Number*> numbers;
  const auto add = [&](Number& number) {
    if (number.is_column()) numbers.push_back(&number);
  };
  const auto add_given = [&](std::optional<Number>& number) {
    if (number) add(*number);
  };
  add(value);
  std::ranges::for_each(arguments, add);
  std::ranges::for_each(reading_columns, add);
  for (Uncertainty& uncertainty : uncertainties) {
    add(uncertainty.plus);
    for (auto* number :
         {&uncertainty.minus, &uncertainty.k, &uncertainty.dof, &uncertainty.scaled_to})
      add_given(*number);
  }
  add_given(min);
  add_given(max);
  return numbers;
}

}  // namespace errprop
