#include "lowering/conversions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"

namespace errprop {
namespace {

/// Below that of km/h, a number is a coefficient of the physics.
constexpr double least_conversion = 3.5;

bool is_near(double a, double b) { return std::abs(a / b - 1) < 3e-3; }

/// A power of ten is as often a count or a length, as in a hundred swings, except beside a share.
bool is_telling(double factor, const Dimension& dimension) {
  return factor != 1 && (dimension.is_number() ||
                         !is_near(factor, std::pow(10.0, std::round(std::log10(factor)))));
}

Fix without(const Factor& factor) {
  const std::string_view before = text_before(factor.spot);
  const std::string_view after = text_after(factor.spot);
  const std::string_view number = factor.spot.part;
  if (before.ends_with('*') || before.ends_with('/'))
    return replacing({factor.spot.text, spanning(before.substr(before.size() - 1), number)}, "");
  return after.starts_with('*')
             ? replacing({factor.spot.text, spanning(number, after.substr(0, 1))}, "")
             : replacing(factor.spot, "1");
}

}  // namespace

Factor factor_after(const LoweringStep& step) {
  if (step.op == Op::negate) return step.operands[0].units.factor;
  if (step.op != Op::multiply && step.op != Op::divide) return {};
  Factor factor;
  for (const Lowered& operand : step.operands) {
    Factor own = operand.units.factor;
    if (operand.units.bare.is_bare && is_digit(operand.text[0]) && own.size == 1) {
      const double number = read_number(operand.text).value_or(1);
      if (number > least_conversion || (number > 0 && number < 1 / least_conversion))
        own = {number, {step.spot.text, operand.text}};
    }
    if (own.size != 1)
      factor = {step.op == Op::divide && &operand != step.operands.data() ? 1 / own.size : own.size,
                own.spot};
  }
  return factor;
}

void refuse_second_conversion(const Statement& formula, const SiUnits& units) {
  const Factor& factor = units.factor;
  if (factor.size == 1) return;
  const auto refuse = [&](std::string_view unit, Fix fix) {
    throw refusal(
        factor.spot,
        fmt::format("{} seems to convert {}, which errprop does by itself", factor.spot.part, unit),
        {std::move(fix)},
        fmt::format("if it means something else, give it a name, as in k={}", factor.spot.part));
  };
  if (const std::optional<Unit>& to = formula.to) {
    if (to->is_degree() && units.angle.power == 0 && factor.size == 360)
      refuse("turns to degrees", replacing(factor.spot, "360deg"));
    if (is_telling(to->factor, to->dimension) && is_near(factor.size, 1 / to->factor))
      refuse("to " + to->text, without(factor));
  }
  for (const auto& [part, power] : units.typed != nullptr ? *units.typed : TypedUnits{}) {
    const double size = std::pow(factor.size, 1 / power);
    if (is_telling(part->factor, part->dimension) && is_near(size, part->factor))
      refuse(part->symbol, without(factor));
    // π·n/30, and a torque as 9550·P/n for P in kW.
    if (part->nature == Nature::turns && is_near(size, 1.0 / 30))
      refuse(part->symbol, replacing(factor.spot, "0.5"));
    if (part->nature == Nature::turns && is_near(size, 1 / 9549.3))
      refuse(part->symbol, without(factor));
    // An au a year is 4.74 km/s.
    if (part->nature == Nature::angle && !units.dimension.is_number() && is_near(factor.size, 4.74))
      refuse(part->symbol, without(factor));
  }
}

}  // namespace errprop
