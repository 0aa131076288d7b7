#include "language/lowering.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace errprop {
namespace {

std::string described(const Dimension& dimension) {
  return dimension.is_number() ? "a pure number" : "in " + dimension.si_unit();
}

[[noreturn]] void refuse_reading(Spot spot, const Lowered& operand) {
  throw Error(
      {spot.text, operand.text},
      fmt::format("'{}' is in degrees, which here could be a reading or a difference",
                  operand.text),
      fmt::format(
          "for a reading, write kelvin({}); for a difference, give it in deltaC, deltaF or K",
          operand.text));
}

/// What the value of a step stands for, if its dimension `result` is that of a temperature.
Temperature temperature_after(const WalkStep<SiUnits>& step, const Dimension& result) {
  const auto& [op, spot, operands] = step;
  using enum Temperature;
  const Temperature a = operands[op == Op::select ? 1 : 0].units.temperature;
  const Temperature b = operands.back().units.temperature;
  const auto is_level = [](Temperature t) { return t == reading || t == absolute; };
  if (op == Op::kelvin) {
    if (result != temperature || a == difference)
      throw Error(spot, "kelvin() takes a temperature, such as T=20degC");
    return absolute;
  }
  if (op == Op::add && result == temperature) {
    if ((a == reading && is_level(b)) || (b == reading && is_level(a))) {
      throw Error(spot, "two temperature readings can't be added",
                  "write a difference in deltaC or K; for a mean, write (kelvin(a)+kelvin(b))/2");
    }
    return is_level(a) || b == difference ? a : is_level(b) || a == difference ? b : unknown;
  }
  if (op == Op::subtract && result == temperature) {
    if (a == difference && b == reading) refuse_reading(spot, operands[1]);
    return b == difference ? a : is_level(b) || a == difference ? difference : unknown;
  }
  if (op == Op::min || op == Op::max || op == Op::select ||
      (op >= Op::less && op <= Op::not_equal)) {
    if (result != temperature) return plain;
    return a == b || b == plain         ? a
           : a == plain                 ? b
           : is_level(a) && is_level(b) ? reading
                                        : unknown;
  }
  for (const Lowered& operand : operands) {
    if (operand.units.temperature == reading) refuse_reading(spot, operand);
  }
  if (result != temperature) return plain;
  // Scaling a temperature doesn't change what it stands for, if that was known.
  if (a == plain && b == plain && op != Op::abs) return unknown;
  if (operands.size() == 1 || (op != Op::pow && operands[1].units.dimension.is_number())) {
    return operands[0].units.dimension == temperature ? a : unknown;
  }
  return op == Op::multiply && operands[0].units.dimension.is_number() ? b
         : a == b && a == difference                                   ? a
                                                                       : unknown;
}

/// The SI makes 1 Hz and 1 rad/s the same, but nobody who converts one to the other means that.
void refuse_if_turns_meet_radians(const Definition& formula) {
  if (formula.statement.expression.size() != 1 || formula.operands.empty()) return;
  const Unit& from = formula.operands[0]->statement.quantity.unit;
  const Unit& to = formula.statement.to.value();
  const auto is_angular = [](const Unit& unit) {
    return contains(unit.text, "rad") || contains(unit.text, "deg") || contains(unit.text, "°");
  };
  if ((from.text.ends_with("Hz") && is_angular(to)) ||
      (to.text.ends_with("Hz") && is_angular(from))) {
    throw Error(formula.statement.spot(formula.statement.body),
                "Hz counts turns, and an angle per time counts radians",
                "write the factor yourself: 2*pi*f to rad/s, or w/(2*pi) to Hz");
  }
}

}  // namespace

Lowered Lowering::lower(const Defined& definition) { return walk_.walk(definition); }

Lowered Lowering::lower_terms(const Definition& definition) { return walk_.walk_terms(definition); }

Lowered Lowering::input(const Defined& definition) {
  NodeId node = input_node_(definition);
  if (!definition) return {node};
  const Unit& unit = definition->statement.quantity.unit;
  if (unit.offset != 0) node = graph_->apply(Op::add, {node, graph_->constant({unit.offset})});
  if (unit.factor != 1)
    node =
        graph_->apply(Op::multiply, {node, graph_->constant({unit.factor, unit.precise_factor})});
  return {node,
          {unit.dimension, unit.scale == Scale::reading      ? Temperature::reading
                           : unit.scale == Scale::difference ? Temperature::difference
                                                             : Temperature::plain}};
}

void Lowering::equate(const Step& step, const Lowered& a, const Lowered& b) {
  if (a.units.dimension == b.units.dimension) return;
  throw Error(step.spot,
              fmt::format("the units don't match: '{}' is {}, but '{}' is {}", a.text,
                          described(a.units.dimension), b.text, described(b.units.dimension)),
              a.units.dimension.is_number() || b.units.dimension.is_number()
                  ? "a number with a unit is written as an input, as in L0=2cm"
                  : "");
}

void Lowering::require_number(const Step& step, const Lowered& operand) {
  if (operand.units.dimension.is_number()) return;
  throw Error({step.spot.text, operand.text},
              fmt::format("{} needs a pure number, but '{}' is {}",
                          step.op == Op::pow          ? "an exponent"
                          : step.op >= first_function ? about(step.op).name
                                                      : "a condition",
                          operand.text, described(operand.units.dimension)),
              "divide it by a quantity in the same unit");
}

void Lowering::require_number_as_base(const Step& step) {
  const Lowered& base = step.operands[0];
  if (base.units.dimension.is_number()) return;
  throw Error(step.spot,
              fmt::format("'{}' is {}, so its exponent must be exact", base.text,
                          described(base.units.dimension)),
              "divide it by a quantity in the same unit first");
}

SiUnits Lowering::product(const Step& step, const Units& a, const Units& b, double exponent) {
  if (b.dimension.is_number()) return {a.dimension};
  if (const auto dimension = a.dimension.times(b.dimension, exponent)) return {*dimension};
  throw Error(step.spot, "a unit's exponent must be a simple fraction",
              "write 1/3 rather than 0.333");
}

/// A plain 0 is zero in any unit, except on a scale with an offset.
bool Lowering::takes_zero(const Units& zero, const Units& other) {
  return zero.dimension.is_number() && other.temperature != Temperature::reading;
}

SiUnits Lowering::completed(const Step& step, const Units& units) {
  return {units.dimension, temperature_after(step, units.dimension)};
}

void Lowering::check_formula(const Definition& formula, const Lowered& value) {
  const Statement& statement = formula.statement;
  if (!statement.to) return;
  refuse_if_turns_meet_radians(formula);
  (void)converted(value, *statement.to, statement.spot(statement.body));
}

NodeId Lowering::converted(const Lowered& value, const Unit& unit, Spot spot) {
  if (value.units.dimension != unit.dimension) {
    throw Error(
        spot,
        fmt::format("this is {}, which can't be given in {}", described(value.units.dimension),
                    unit.text),
        value.units.dimension.is_number() ? "give the inputs their units, as in d=2.4±0.1km" : "");
  }
  if (unit.scale == Scale::reading && value.units.temperature == Temperature::unknown) {
    throw Error(
        spot, "this could be a temperature, or a difference of two",
        fmt::format(
            "write kelvin({}) for a temperature, or 'to deltaC' or 'to deltaF' for a difference",
            spot.part));
  }
  if (unit.scale == Scale::difference && value.units.temperature == Temperature::reading) {
    throw Error(spot,
                fmt::format("this is a temperature reading, and {} is for differences", unit.text),
                "write degC, degF or K");
  }
  NodeId node = value.node;
  if (unit.factor != 1)
    node = graph_->apply(Op::divide, {node, graph_->constant({unit.factor, unit.precise_factor})},
                         spot);
  if (unit.offset != 0 && value.units.temperature != Temperature::difference) {
    node = graph_->apply(Op::subtract, {node, graph_->constant({unit.offset})}, spot);
  }
  return node;
}

}  // namespace errprop
