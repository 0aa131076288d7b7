#include "lowering/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "language/constants.hpp"
#include "lowering/angles.hpp"
#include "lowering/conversions.hpp"
#include "lowering/temperatures.hpp"
#include "lowering/turns.hpp"
#include "lowering/unit_fixes.hpp"

namespace errprop {
namespace {

constexpr Dimension concentration{0, -3, 0, 0, 0, 1};

const TypedUnits& typed_of(const SiUnits& units) {
  static const TypedUnits none;
  return units.typed != nullptr ? *units.typed : none;
}

bool is_dbm(const TypedUnits* typed) {
  return typed != nullptr && typed->size() == 1 && (*typed)[0].part->symbol == "dBm";
}

std::string name_of(const SiUnits& units) {
  return coherent_name(units.dimension, typed_of(units), counted_by(units));
}

std::string described(const SiUnits& units) {
  return units.dimension.is_number() ? "a pure number" : "in " + name_of(units);
}

/// The unit in which a number beside it was most likely meant.
std::string likely_unit(const SiUnits& units) {
  if (units.temperature.kind == Temperature::Kind::reading)
    return units.temperature.input->statement.quantity.unit.text;
  const std::optional<Unit> typed = typed_unit(units.dimension, typed_of(units));
  return typed && typed->scale != Scale::reading ? typed->text : name_of(units);
}

std::optional<OtherUnit> other_unit(const SiUnits& units) {
  const Temperature& t = units.temperature;
  if (t.kind == Temperature::Kind::reading) {
    const Unit& unit = t.input->statement.quantity.unit;
    return OtherUnit{unit.text, unit.factor, unit.offset};
  }
  const Counted counted = counted_by(units);
  std::optional<Unit> unit = units.dimension.is_number() && counted.radians == 1
                                 ? try_unit(units.angle.typed != nullptr ? units.angle.typed->symbol
                                            : units.typed == nullptr     ? "deg"
                                                                         : "rad")
                                 : typed_unit(units.dimension, typed_of(units));
  if (!unit || unit->factor == 1 || unit->scale == Scale::reading) return std::nullopt;
  const Angle own = angle_of(*unit);
  if (own.power != 0 && (own.power != (own.pi == 0 ? counted.radians : counted.cycles)))
    return std::nullopt;
  return OtherUnit{unit->text, unit->factor};
}

/// dB is a label: only a logarithm can be given it, and nothing can take it away.
void require_same_levels(const Statement& formula, const SiUnits& units, const TypedUnits& target) {
  const auto symbol_in = [](const TypedUnits& typed) {
    const auto level =
        std::ranges::find(typed, Nature::level, [](const TypedUnit& t) { return t.part->nature; });
    return level == typed.end() ? std::string_view() : level->part->coherent;
  };
  const std::string_view own = symbol_in(typed_of(units));
  if ((own == symbol_in(target) && power_of_levels(typed_of(units)) == power_of_levels(target)) ||
      (own.empty() && units.is_logarithm))
    return;
  throw Error(
      formula.spot(formula.body),
      fmt::format("{} is a label, and is never converted", own.empty() ? symbol_in(target) : own),
      "write the formula, as in 10*log10(P/1mW) to dBm, or 1mW*10^(L/10)");
}

}  // namespace

const TypedUnits* Lowering::typed_units(const Unit& unit) {
  if (unit.parts.empty()) return nullptr;
  TypedUnits& typed = typed_.emplace_front();
  for (const Unit::Part& part : unit.parts)
    typed = times(std::move(typed), {{&part, part.power}}, 1);
  return &typed;
}

Lowered Lowering::input(const Defined& definition) {
  NodeId node = input_node_(definition);
  if (!definition) return {node};
  const Quantity& quantity = definition->statement.quantity;
  const Unit& unit = quantity.unit;
  if (!has_units_ && is_constant_of_nature(definition->statement.name)) return {node};
  if (unit.offset != 0) node = graph_->apply(Op::add, {node, graph_->constant({unit.offset})});
  if (unit.factor != 1)
    node =
        graph_->apply(Op::multiply, {node, graph_->constant({unit.factor, unit.precise_factor})});
  SiUnits units{unit.dimension, temperature_of(*definition), angle_of(unit),
                bare_input(*definition), typed_units(unit)};
  if (quantity.has_inferred_unit) units.angle.is_unknown = true;
  if (units.bare.is_bare && angle_of(quantity.value.value).pi != 0 && quantity.is_exact())
    units = number(quantity.value.value);
  return {node, units};
}

SiUnits Lowering::number(double value) {
  return {.angle = angle_of(value), .bare = bare_number(value)};
}

Lowered Lowering::real(Lowered value, const Definition& definition) {
  if (!value.is_complex()) return value;
  throw Error(definition.statement.spot(definition.statement.body),
              "this is complex, where only a real value can stand");
}

/// A long range is no sign of degrees, unless it ends at a round angle such as 90 or 360.
SiUnits Lowering::of_variable(Units limits, const Step& step) {
  constexpr double round_angle = 15;
  Bare bare = step.operands[1].units.bare;
  if (bare.literal.part.empty()) bare.literal = {step.spot.text, step.operands[1].text};
  const double end = bare.input != nullptr ? bare.input->statement.quantity.value.value
                                           : read_number(bare.literal.part).value_or(0);
  limits.bare = bare.may_be_degrees && end > 2 * round_angle && std::fmod(end, round_angle) == 0
                    ? bare
                    : Bare{};
  limits.factor = {};
  if (limits.typed == nullptr) limits.angle = {.is_unknown = true};
  return limits;
}

/// An angle is a number of radians there.
SiUnits Lowering::of_differential(const Units& range) {
  return range.dimension.is_number() ? Units{} : range;
}

std::string Lowering::name_of_unit(const Units& units) {
  return units.typed == nullptr ? "" : name_of(units);
}

void Lowering::equate(const Step& step, const Lowered& a, const Lowered& b) {
  if (a.units.dimension == b.units.dimension) return;
  const Lowered& bare = a.units.bare.is_bare ? a : b;
  const Lowered& other = a.units.bare.is_bare ? b : a;
  std::vector<Fix> fixes;
  if (bare.units.bare.is_bare) refuse_reading_beside_number(step, other, bare);
  if (bare.units.bare.is_bare) {
    const std::string unit = likely_unit(other.units);
    fixes = with_unit(step.spot.text, bare, unit, "if that is in " + unit);
  }
  throw refusal(step.spot,
                fmt::format("the units don't match: '{}' is {}, but '{}' is {}", a.text,
                            described(a.units), b.text, described(b.units)),
                std::move(fixes));
}

void Lowering::require_number(const Step& step, const Lowered& operand) {
  if (operand.units.dimension.is_number()) return;
  const Spot spot{step.spot.text, operand.text};
  const bool is_logarithm = step.op >= Op::ln && step.op <= Op::log10;
  const bool is_rounded = step.op >= Op::floor && step.op <= Op::round;
  // Chemistry's logarithms are of mol/L, whatever was measured.
  const std::string unit = is_logarithm && operand.units.dimension == concentration
                               ? "mol/L"
                               : likely_unit(operand.units);
  const bool has_fix =
      (is_logarithm || is_rounded) && operand.units.temperature.kind != Temperature::Kind::reading;
  throw refusal(spot,
                fmt::format("{} needs a pure number, but '{}' is {}",
                            step.op == Op::pow          ? "an exponent"
                            : step.op >= first_function ? about(step.op).name
                                                        : "a condition",
                            operand.text, described(operand.units)),
                has_fix ? std::vector{as_number_in(spot, unit, "for its number in " + unit)}
                        : std::vector<Fix>{},
                has_fix ? "" : "divide it by a quantity in the same unit");
}

void Lowering::require_number_as_base(const Step& step) {
  const Lowered& base = step.operands[0];
  if (base.units.dimension.is_number()) return;
  throw Error(
      step.spot,
      fmt::format("'{}' is {}, so its exponent must be exact", base.text, described(base.units)),
      "divide it by a quantity in the same unit first");
}

SiUnits Lowering::product(const Step& step, const Units& a, const Units& b, double exponent) {
  if (b.typed == nullptr && b.dimension.is_number())
    return {.dimension = a.dimension, .typed = a.typed};
  const auto dimension = a.dimension.times(b.dimension, exponent);
  if (!dimension)
    throw Error(step.spot, "a unit's exponent must be a simple fraction",
                "write 1/3 rather than 0.333");
  return {.dimension = *dimension,
          .typed = &typed_.emplace_front(times(typed_of(a), typed_of(b), exponent))};
}

/// A plain 0 is zero in any unit, except on a scale with an offset.
bool Lowering::takes_zero(const Units& zero, const Units& other) {
  return zero.dimension.is_number() && other.temperature.kind != Temperature::Kind::reading;
}

/// Those of the first operand that has any. But a level in dBm stays one, and two differ by dB.
const TypedUnits* Lowering::typed_after_sum(const Step& step) {
  const TypedUnits* a = step.operands[step.op == Op::select ? 1 : 0].units.typed;
  const TypedUnits* b = step.operands.back().units.typed;
  static const Unit decibel = try_unit("dB").value();
  if (is_dbm(a) && is_dbm(b) && step.op == Op::subtract) return typed_units(decibel);
  return a == nullptr || a->empty() || is_dbm(b) ? b : a;
}

SiUnits Lowering::completed(const Step& step, Units units) {
  const DimensionRule rule = about(step.op).rule;
  const SiUnits& a = step.operands[0].units;
  const SiUnits& b = step.operands.back().units;
  if ((rule == DimensionRule::alike || rule == DimensionRule::choice) &&
      (units.typed != nullptr || b.typed != nullptr))
    units.typed = typed_after_sum(step);
  if (units.dimension == temperature || a.dimension == temperature || b.dimension == temperature ||
      step.op == Op::kelvin)
    units.temperature = temperature_after(step, units.dimension, *graph_);
  units.is_logarithm = (step.op >= Op::ln && step.op <= Op::log10) ||
                       (rule != DimensionRule::number && (a.is_logarithm || b.is_logarithm));
  units.is_of_time_alone = std::ranges::all_of(step.operands, [](const Lowered& x) {
    return x.units.dimension.is_number() ||
           (x.units.is_of_time_alone && x.units.dimension.is_power_of_time());
  });
  units.factor = factor_after(step);
  units.adds_levels = step.op == Op::add
                          ? is_dbm(a.typed) && is_dbm(b.typed)
                          : step.op == Op::subtract && a.adds_levels && !is_dbm(b.typed);
  follow_angles(step, *graph_, units);
  const bool takes_angle = step.op == Op::sin || step.op == Op::cos || step.op == Op::tan;
  if (takes_angle && a.bare.input != nullptr &&
      !std::ranges::contains(bare_angles, a.bare.input->statement.name))
    bare_angles.emplace_back(a.bare.input->statement.name);
  return units;
}

/// Its units are those of the arithmetic that it stands for.
Lowered Lowering::reduce(Reduction kind, const Step& step) {
  if (!reduction_node) throw Error(step.spot, fmt::format("{} can't stand here", name_of(kind)));
  const auto combined = [&](Op op, const Lowered& a, const Lowered& b) {
    return apply({op, step.spot, std::array{a, b}});
  };
  const auto count = static_cast<double>(step.operands.size());
  Lowered value = step.operands[0];
  std::vector nodes{value.node};
  for (const Lowered& term : step.operands.subspan(1)) {
    value = combined(kind == Reduction::trapz ? Op::multiply : Op::add, value, term);
    nodes.push_back(term.node);
  }
  if (kind == Reduction::sum && count > 1) return value;
  // Readings in degrees have a mean, but no sum over rows.
  if (kind == Reduction::sum) value.units = apply({Op::abs, step.spot, step.operands}).units;
  if (is_average(kind) && count > 1)
    value =
        combined(Op::divide, value, {graph_->constant({count}), {.bare = {true}}, step.spot.part});
  value.units.bare = {};
  return {reduction_node(kind, nodes, step.spot), value.units};
}

void Lowering::check_formula(const Definition& formula, Lowered& value) {
  const Statement& statement = formula.statement;
  if (!statement.to) return;
  const Unit& unit = *statement.to;
  const TypedUnits* typed = typed_units(unit);
  if (typed != nullptr) require_same_levels(statement, value.units, *typed);
  if (value.units.dimension != unit.dimension) {
    throw Error(
        statement.spot(statement.body),
        fmt::format("this is {}, which can't be given in {}", described(value.units), unit.text),
        value.units.dimension.is_number() ? "give the inputs their units, as in d=2.4±0.1km" : "");
  }
  refuse_second_conversion(statement, value.units);
  require_same_turns(statement, value);
  settle_temperature(statement, value, *graph_);
  // Later formulas take it as if it had been typed so.
  value.units.typed = typed;
  if (const Angle angle = angle_of(unit); angle.power != 0 || unit.dimension == per_time)
    value.units.angle = angle;
  value.units.bare = {};
  value.units.factor = {};
}

Lowering::Reported Lowering::lower_result(const Defined& definition) {
  const Statement& statement = definition->statement;
  const Lowered value = walk_.walk(definition);
  const Spot spot = statement.spot(statement.body);
  refuse_second_conversion(statement, value.units);
  require_radians_at_shaft(spot, value.units);
  if (value.units.adds_levels)
    throw Error(spot, "powers in dBm don't add",
                "add them in mW, as in 10*log10(10^(a/10)+10^(b/10)) to dBm");
  if (!statement.to) {
    if (value.units.typed == nullptr && value.units.angle.power == 0)
      return {.node = value.node, .imaginary = value.imaginary};
    require_plain_meaning(statement, value);
    return {value.node, name_of(value.units), other_unit(value.units), value.imaginary};
  }
  const Unit& unit = *statement.to;
  const auto converted = [&](NodeId part) {
    return unit.factor == 1
               ? part
               : graph_->apply(Op::divide,
                               {part, graph_->constant({unit.factor, unit.precise_factor})}, spot);
  };
  NodeId node = converted(value.node);
  if (unit.offset != 0 && value.units.temperature.kind != Temperature::Kind::difference)
    node = graph_->apply(Op::subtract, {node, graph_->constant({unit.offset})}, spot);
  return {node, unit.text, {}, value.imaginary.transform(converted)};
}

}  // namespace errprop
