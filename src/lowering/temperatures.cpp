#include "lowering/temperatures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "lowering/unit_fixes.hpp"

namespace errprop {
namespace {

using enum Temperature::Kind;

/// Thirds that add up to 1 do so no better than this.
constexpr double rounding = 1e-12;

bool is_level(const Temperature& t) { return t.kind == reading || t.kind == absolute; }

/// Whether it is one reading, or their mean, plus any differences.
bool is_one_reading(const Temperature& t) { return t.weight == 1 && !t.is_scaled; }

const Unit& unit_of(const Temperature& t) { return t.input->statement.quantity.unit; }

std::string difference_unit(const Temperature& t) {
  return unit_of(t).factor == 1 ? "deltaC" : "deltaF";
}

bool is_named_as_difference(std::string_view name) {
  const std::string folded = fold_case(name);
  return folded.starts_with('d') || folded.starts_with("δ") || folded.contains("rise") ||
         folded.contains("diff") || folded.contains("change");
}

/// None for a table's column.
std::vector<Fix> as_difference(const Temperature& t) {
  const Statement& input = t.input->statement;
  if (input.body.empty()) return {};
  return {replacing(input.spot(input.body),
                    replaced(input.body, unit_of(t).text, difference_unit(t)), "for a difference")};
}

/// The fix that writes the reading in a part of a formula in another form, such as "kelvin({})".
std::vector<Fix> rewritten(Spot part, const Temperature& t, const std::string& form,
                           const std::string& meaning) {
  const auto fix = [&](std::string_view text) {
    return std::vector{replacing({part.text, text}, replaced(form, "{}", text), meaning)};
  };
  if (is_one_reading(t)) return fix(part.part);
  const std::string_view name = t.input->statement.name;
  for (std::string_view rest = part.part; !rest.empty();
       rest.remove_prefix(std::max<std::size_t>(name_length(rest), 1))) {
    if (rest.starts_with(name) && (!is_name(name) || name_length(rest) == name.size()))
      return fix(rest.substr(0, name.size()));
  }
  return {};
}

std::vector<Fix> as_absolute(Spot part, const Temperature& t) {
  return rewritten(part, t, "kelvin({})", "for a reading");
}

/// Whether a factor per kelvin is a coefficient such as a thermometer's, and no gas constant or
/// heat capacity, which make an energy.
bool is_coefficient(const Dimension& factor) {
  const std::vector<Power> base = factor.base_units();
  const bool is_per_kelvin =
      std::ranges::any_of(base, [](const Power& p) { return p.symbol == "K" && p.power == -1; });
  return is_per_kelvin && !(factor.length_power() == 2 && factor.time_power() == -2);
}

[[noreturn]] void refuse_reading(Spot part, const Temperature& t, bool has_coefficient = false) {
  const std::vector<Fix> difference = t.readings == 1 ? as_difference(t) : std::vector<Fix>{};
  const std::string zero = "0" + unit_of(t).text;
  const std::vector<Fix> above_zero =
      // One term that counts from the zero suggests that the others do, as in a polynomial.
      has_coefficient || part.text.contains("-" + zero + ")")
          ? rewritten(part, t, "({}-" + zero + ")", "for the degrees above " + zero)
          : std::vector<Fix>{};
  throw refusal(part,
                fmt::format("'{}' is in degrees, which here could be a reading or a difference",
                            is_one_reading(t) ? part.part : t.input->statement.name),
                is_named_as_difference(t.input->statement.name)
                    ? joined(difference, above_zero, as_absolute(part, t))
                    : joined(above_zero, as_absolute(part, t), difference),
                !difference.empty() || t.readings > 1
                    ? ""
                    : "for a difference, give it in deltaC, deltaF or K");
}

/// As in T+273.15K.
bool is_ice_point(const Lowered& operand) {
  const std::string_view number = operand.text.substr(0, number_length(operand.text));
  return std::abs(read_number(number).value_or(0) - 273.15) < 0.2 &&
         (number == operand.text || trim(operand.text.substr(number.size())) == "K");
}

Temperature sum_of_readings(const Temperature& a, const Temperature& b, double sign) {
  Temperature sum{reading,
                  a.is_scaled || b.is_scaled,
                  a.readings + b.readings,
                  a.weight + sign * b.weight,
                  a.zero + sign * b.zero,
                  a.input};
  if (std::abs(sum.weight) < rounding)
    return {difference, false, sum.is_scaled ? 0 : sum.readings, 0, sum.zero, a.input};
  return sum;
}

/// A mean is a reading again.
Temperature unless_mean(Temperature t) {
  if (!t.is_scaled || std::abs(t.weight - 1) > rounding) return t;
  return {reading, false, 1, 1, t.zero, t.input};
}

Temperature after_sum(const LoweringStep& step) {
  const Temperature& a = step.operands[0].units.temperature;
  const Temperature& b = step.operands[1].units.temperature;
  const bool is_added = step.op == Op::add;
  if (is_ice_point(step.operands[1]) &&
      (is_added ? a.kind == reading : a.kind == plain || a.kind == absolute)) {
    throw refusal(step.spot, "this converts a temperature, which errprop does by itself",
                  {replacing(step.spot, fmt::format("kelvin({})", step.operands[0].text))},
                  is_added ? "" : "for the number in °C, add 'to degC'");
  }
  if (a.readings > 0 && b.readings > 0)
    return unless_mean(sum_of_readings(a, b, is_added ? 1 : -1));
  const Lowered& typed = step.operands[a.kind == reading ? 0 : 1];
  const Spot spot{step.spot.text, typed.text};
  if (typed.units.temperature.kind == reading) {
    const Temperature& other = a.kind == reading ? b : a;
    if (other.kind == difference && (is_added || a.kind == reading)) return typed.units.temperature;
    if (!is_one_reading(typed.units.temperature) || other.kind == difference ||
        (is_added && other.kind == absolute))
      refuse_reading(spot, typed.units.temperature);
  }
  if (is_added)
    return is_level(a) || b.kind == difference
               ? (a.kind == difference ? Temperature{difference} : a)
           : is_level(b) || a.kind == difference ? b
                                                 : Temperature{unknown};
  return b.kind == difference
             ? a
             : Temperature{is_level(b) || a.kind == difference ? difference : unknown};
}

Temperature after_choice(const LoweringStep& step, const Dimension& result) {
  const Lowered& first = step.operands[step.op == Op::select ? 1 : 0];
  const Temperature& a = first.units.temperature;
  const Temperature& b = step.operands.back().units.temperature;
  for (const Lowered* operand : {&first, &step.operands.back()}) {
    const Temperature& t = operand->units.temperature;
    if (t.kind == reading && (!is_one_reading(t) || (t.readings > 2 && a.kind != b.kind)))
      throw Error({step.spot.text, operand->text},
                  "these values in degrees could be readings or corrections",
                  "give their sum a name, and 'to degC' or 'to degF'");
  }
  if (result != temperature) return {};
  return a.kind == b.kind || b.kind == plain ? a
         : a.kind == plain                   ? b
         : is_level(a) && is_level(b)        ? (a.kind == reading ? a : b)
                                             : Temperature{unknown};
}

/// For a reading times a fixed number; else nullopt.
std::optional<Temperature> after_scaling(const LoweringStep& step, const Graph& graph) {
  if (step.op != Op::multiply && step.op != Op::divide && step.op != Op::negate)
    return std::nullopt;
  const bool is_first = step.operands[0].units.temperature.kind == reading;
  Temperature t = step.operands[is_first || step.op != Op::multiply ? 0 : 1].units.temperature;
  const Lowered& other = is_first ? step.operands.back() : step.operands[0];
  const std::optional<double> number =
      step.op == Op::negate ? -1 : graph.constant_value(other.node);
  if (t.kind != reading || !number || (step.op != Op::negate && !other.units.bare.is_bare))
    return std::nullopt;
  const double factor = step.op == Op::divide ? 1 / *number : *number;
  t.weight *= factor;
  t.zero *= factor;
  t.is_scaled |= step.op != Op::negate || t.readings == 1;
  return unless_mean(t);
}

[[noreturn]] void refuse_sum(const Statement& formula, const Temperature& t) {
  std::vector fixes{with_target(formula, unit_of(t).text, "for the sum as typed")};
  if (t.weight == 1) fixes = joined(fixes, as_absolute(formula.spot(formula.body), t));
  throw refusal(formula.spot(formula.body),
                t.readings == 2 ? "two temperature readings can't be added"
                                : "these values in degrees could be readings or corrections",
                std::move(fixes), fmt::format("or give each difference in {}", difference_unit(t)));
}

}  // namespace

Temperature temperature_of(const Definition& input) {
  const Unit& unit = input.statement.quantity.unit;
  if (unit.scale != Scale::reading) return {unit.scale == Scale::difference ? difference : plain};
  return {reading, false, 1, 1, unit.offset * unit.factor, &input};
}

Temperature temperature_after(const LoweringStep& step, const Dimension& result,
                              const Graph& graph) {
  const auto& [op, spot, operands] = step;
  const Temperature::Kind a = operands[0].units.temperature.kind;
  const Temperature::Kind b = operands.back().units.temperature.kind;
  if ((op == Op::add || op == Op::subtract) && result == temperature) return after_sum(step);
  if (op == Op::min || op == Op::max || op == Op::select || (op >= Op::less && op <= Op::not_equal))
    return after_choice(step, result);
  if (const auto scaled = after_scaling(step, graph)) return *scaled;
  for (const Lowered& operand : operands) {
    const Temperature& t = operand.units.temperature;
    if (t.kind == reading && !(op == Op::kelvin && is_one_reading(t)))
      refuse_reading(
          {spot.text, operand.text}, t,
          op == Op::multiply &&
              is_coefficient(operands[&operand == operands.data() ? 1 : 0].units.dimension));
  }
  if (op == Op::kelvin && (result != temperature || a == difference))
    throw Error(spot, "kelvin() takes a temperature, such as T=20degC");
  if (op == Op::kelvin) return {absolute};
  if (result != temperature) return {};
  // Scaling a temperature doesn't change what it stands for, if that was known.
  if (a == plain && b == plain && op != Op::abs) return {unknown};
  if (operands.size() == 1 || (op != Op::pow && operands[1].units.dimension.is_number()))
    return {operands[0].units.dimension == temperature ? a : unknown};
  return {op == Op::multiply && operands[0].units.dimension.is_number() ? b
          : a == b && a == difference                                   ? a
                                                                        : unknown};
}

void refuse_reading_beside_number(const LoweringStep& step, const Lowered& value,
                                  const Lowered& number) {
  const Temperature& t = value.units.temperature;
  const Spot spot{step.spot.text, value.text};
  if (t.kind != reading) return;
  if (step.op == Op::add && is_ice_point(number))
    throw refusal(step.spot, "this converts a temperature, which errprop does by itself",
                  {replacing(step.spot, fmt::format("kelvin({})", value.text))});
  if (!t.is_scaled) return;
  const std::string& unit = unit_of(t).text;
  throw refusal(step.spot,
                fmt::format("this formula is for a number, but '{}' is a temperature",
                            t.input->statement.name),
                rewritten(spot, t, fmt::format("(({{}}-0{})/1{})", unit, difference_unit(t)),
                          "for its number in " + unit));
}

void require_plain_meaning(const Statement& formula, const Lowered& value) {
  const Temperature& t = value.units.temperature;
  if (t.kind != reading) return;
  if (t.is_scaled) refuse_reading(formula.spot(formula.body), t);
  if (t.weight != 1 || t.readings > 2) refuse_sum(formula, t);
}

void settle_temperature(const Statement& formula, Lowered& value, Graph& graph) {
  Temperature& t = value.units.temperature;
  const Unit& unit = formula.to.value();
  const Spot spot = formula.spot(formula.body);
  if (unit.scale == Scale::reading && t.kind == unknown) {
    // A voltage over a sensitivity counts from the scale's zero, and pV/nR from the absolute one.
    const bool has_scale = value.units.typed != nullptr &&
                           std::ranges::any_of(*value.units.typed, [](const TypedUnit& typed) {
                             return typed.part->dimension == temperature &&
                                    try_unit(typed.part->symbol).value().scale == Scale::reading;
                           });
    const bool is_from_zero = has_scale && !spot.part.contains("kelvin(");
    const std::vector above_zero{replacing(spot, fmt::format("{}+0{}", spot.part, unit.text),
                                           "for the degrees above 0" + unit.text)};
    const std::vector absolute{
        replacing(spot, fmt::format("kelvin({})", spot.part), "for an absolute temperature")};
    throw refusal(spot, "this could be a temperature, or a difference of two",
                  joined(is_from_zero ? above_zero : absolute, is_from_zero ? absolute : above_zero,
                         std::vector{with_target(formula, unit.factor == 1 ? "deltaC" : "deltaF",
                                                 "for a difference")}));
  }
  if (t.kind != reading) return;
  const bool is_sum = !t.is_scaled && t.readings > 1;
  const bool is_on_own_scale = unit.scale == Scale::reading && unit.factor == unit_of(t).factor &&
                               std::abs(t.zero - t.weight * unit.offset * unit.factor) < 1;
  if (!is_sum || !(is_on_own_scale || unit.scale == Scale::difference)) {
    require_plain_meaning(formula, value);
    if (unit.scale != Scale::difference) return;
    throw refusal(
        spot, fmt::format("this is a temperature reading, and {} is for differences", unit.text),
        {with_target(formula, unit_of(t).text, {})});
  }
  // The numbers as typed add up, and their sum is what the `to` says.
  const double zero = unit.offset * unit.factor;
  if (zero != t.zero)
    value.node = graph.apply(Op::add, {value.node, graph.constant({zero - t.zero})});
  t = is_on_own_scale ? Temperature{reading, false, 1, 1, zero, t.input} : Temperature{difference};
}

}  // namespace errprop
