#include "language/quantity_slips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"

namespace errprop {
namespace {

/// The end of an uncertainty: its first comma that isn't decimal, or the next ±.
std::string_view up_to_modifier(Cursor cursor) {
  const Cursor start = cursor;
  for (cursor.take_until(",");
       cursor.rest.size() > 1 && cursor.rest[0] == ',' && is_digit(cursor.rest[1]);
       cursor.take_until(","))
    cursor.take(1);
  const std::string_view part = cursor.since(start);
  return trim(part.substr(0, part.find("±")));
}

int last_place(const Numeral& numeral) { return numeral.exponent.value_or(0) - numeral.decimals(); }

}  // namespace

std::vector<Fix> unbracketed_fixes(Spot quantity, std::string_view size, std::string_view rest) {
  const Spot formula{quantity.text, up_to_modifier({quantity.text, spanning(size, quantity.part)})};
  if (formula.part.empty()) return {};
  std::vector<Fix> fixes{
      replacing(formula, fmt::format("({})", formula.part), "for the uncertainty")};
  if (rest.data() == size.data()) return fixes;
  const Spot own{quantity.text, trim(quantity.part.substr(0, rest.data() - quantity.part.data()))};
  fixes.push_back(replacing(own, fmt::format("({})", own.part), "to calculate with the quantity"));
  return fixes;
}

void refuse_if_unit_or_share(Spot quantity, const Numeral& value, const Numeral& uncertainty,
                             const Unit& unit) {
  if (!value.column.empty() || !uncertainty.column.empty()) return;
  // A value and an uncertainty in one unit end in about the same place.
  constexpr int places_apart = 3;
  const int apart = last_place(uncertainty) - last_place(value);
  const double size = std::abs(value.number({quantity.text}).value);
  const bool is_fine = (unit.text == "ppm" || unit.text == "ppb") && apart >= places_apart;
  const bool is_percentage = unit.text == "%" && apart == 0 && value.decimals() > 0 && size > 10 &&
                             size < 100 && !value.exponent;
  if (!is_fine && !is_percentage) return;
  const std::string_view rest = text_after({quantity.text, uncertainty.text});
  const Spot own{quantity.text, spanning(uncertainty.text,
                                         rest.substr(0, rest.find(unit.text) + unit.text.size()))};
  const Spot both{quantity.text, spanning(value.text, uncertainty.text)};
  std::vector fixes{
      replacing(own, fmt::format("({})", replaced(own.part, ",", ".")), "for a share of the value"),
      replacing(both, fmt::format("({})", both.part), "for a unit")};
  if (is_percentage) std::swap(fixes[0], fixes[1]);
  throw refusal(
      {quantity.text, spanning(value.text, own.part)},
      fmt::format("'{}' could be the unit of both numbers, or make the uncertainty relative",
                  unit.text),
      std::move(fixes));
}

void refuse_if_sum_or_sides(Spot quantity) {
  Cursor cursor{quantity.text, quantity.part};
  const std::optional<Numeral> value = take_numeral(cursor, Comma::is_decimal);
  std::string braced;
  std::size_t pairs = 0;
  for (Cursor ahead = cursor; value && ahead.take("+"); cursor = ahead, ++pairs) {
    const auto plus = take_numeral(ahead, Comma::is_decimal);
    const auto minus = ahead.take("-") ? take_numeral(ahead, Comma::is_decimal) : std::nullopt;
    if (!plus || !minus) break;
    braced += fmt::format("^{{+{}}}_{{-{}}}", plus->text, minus->text);
  }
  if (pairs < 2 || !(cursor.at_end() || try_unit(cursor.rest))) return;
  const Spot numbers{quantity.text, cursor.since({quantity.text, quantity.part})};
  throw refusal(numbers, "this could be arithmetic, or a value with two-sided uncertainties",
                {replacing(numbers, std::string(value->text) + braced, "for uncertainties"),
                 replacing(numbers, fmt::format("({})", numbers.part), "for arithmetic")});
}

void refuse_digits(Spot formula, const std::optional<Numeral>& value) {
  for (Cursor cursor{formula.text, formula.part}; !cursor.at_end();
       cursor.take(std::max<std::size_t>(name_length(cursor.rest), 1))) {
    Cursor ahead = cursor;
    const std::optional<Numeral> count =
        is_digit(cursor.rest[0]) ? take_numeral(ahead, Comma::is_decimal) : std::nullopt;
    ahead.skip_spaces();
    const std::string word = fold_case(ahead.take(name_length(ahead.rest)));
    if (!count || !" digit digits dgt dgts dig count counts lsd "sv.contains(" " + word + " ") ||
        word.empty())
      continue;
    const Spot spot{formula.text, ahead.since(cursor)};
    std::vector<Fix> fixes;
    if (value && value->column.empty())
      fixes = {replacing(spot,
                         fmt::format("{:.12g}", count->number(cursor, last_place(*value)).value),
                         "if the value has the meter's last digit")};
    throw refusal(spot, "the size of a digit depends on the meter's range", std::move(fixes),
                  value && value->column.empty() ? "" : "write it in the value's unit");
  }
}

void refuse_share_or_points(Spot spot, const Quantity& quantity, double u, const Unit& own) {
  const double value = quantity.value.value;
  throw refusal(
      spot, "this uncertainty could be relative, or in percentage points",
      {replacing(spot, fmt::format("({}±{}){}", value, u, quantity.unit.text), "for points"),
       replacing(spot, fmt::format("{:.15g}±{}{}", value * quantity.unit.factor, u, own.text),
                 "for a share of the value")});
}

void refuse_unit_as_label(const Quantity& quantity) {
  const std::vector<Uncertainty>& all = quantity.uncertainties;
  if (all.size() != 1 || !quantity.unit.text.empty() || all[0].label.empty() ||
      !try_unit(all[0].label))
    return;
  throw Error(quantity.spot, fmt::format("({}) could be a unit, or a label", all[0].label),
              "write a unit without parentheses; for a label, choose another word");
}

}  // namespace errprop
