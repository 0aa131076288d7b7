#include "lowering/angles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fix.hpp"
#include "lowering/turns.hpp"
#include "lowering/unit_fixes.hpp"

namespace errprop {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double degrees_a_radian = 180 / pi;
/// As 3.14 is to π, and 57.3 to the degrees in a radian.
constexpr double near_enough = 3e-3;
/// A number that is doubled or halved may still be in degrees. A larger factor may be a conversion.
constexpr double largest_multiple = 4;

bool is_near(double number, double exact) {
  return std::abs(std::abs(number) / exact - 1) < near_enough;
}

bool may_be_degrees(double number) {
  return std::abs(number) > 2 * pi * (1 + near_enough) && std::abs(number) <= 360;
}

/// Whether it is plainly an angle that was typed in degrees or the like.
bool is_typed(const Angle& angle) {
  return angle.typed != nullptr && is_radians(angle) && !angle.is_faded && !angle.is_unknown;
}

std::string meaning_of(std::string_view symbol) {
  return fmt::format("for {}", symbol == "deg" || symbol == "°" ? "degrees"
                               : symbol == "rad"                ? "radians"
                                                                : symbol);
}

class AngleStep {
 public:
  AngleStep(const LoweringStep& step, const Graph& graph, SiUnits& result)
      : step_(step),
        graph_(graph),
        result_(result),
        a_(step.operands[step.op == Op::select ? 1 : 0]),
        b_(step.operands.back()) {}

  void run() {
    result_.angle = {};
    result_.bare = {};
    switch (about(step_.op).rule) {
      case DimensionRule::product: return multiply(1);
      case DimensionRule::quotient: return multiply(-1);
      case DimensionRule::square_root: return raise(1.0 / 2);
      case DimensionRule::cube_root: return raise(1.0 / 3);
      case DimensionRule::power: return raise(graph_.constant_value(b_.node).value_or(0));
      case DimensionRule::number: return call();
      case DimensionRule::alike:
      case DimensionRule::choice: return add();
      case DimensionRule::compare:
        add();
        result_.angle = {.power = step_.op == Op::atan2 ? 1.0F : 0.0F};
        result_.bare = {};
    }
  }

 private:
  [[nodiscard]] Spot spot_of(const Lowered& operand) const {
    return {step_.spot.text, operand.text};
  }

  [[nodiscard]] Bare located(const Lowered& operand) const {
    Bare bare = operand.units.bare;
    if (bare.may_be_degrees && bare.input == nullptr && bare.literal.part.empty())
      bare.literal = spot_of(operand);
    return bare;
  }

  /// `how` completes "it is …".
  [[noreturn]] void refuse_typed(const Lowered& angle, std::string_view how,
                                 std::vector<Fix> before,
                                 const std::vector<Fix>& after = {}) const {
    const std::string& symbol = angle.units.angle.typed->symbol;
    before.push_back(
        as_number_in(spot_of(angle), symbol, fmt::format("for its number in {}", symbol)));
    throw refusal(step_.spot,
                  fmt::format("'{}' is typed in {} but counts in radians, and is {}", angle.text,
                              symbol, how),
                  joined(std::move(before), after));
  }

  void check_beside_bare(const Lowered& angle, const Lowered& other) const {
    const bool is_sum = step_.op == Op::add || step_.op == Op::subtract;  // as in 1+a^2/16
    if (!is_typed(angle.units.angle) || !other.units.bare.is_bare ||
        graph_.constant_value(other.node) == 0.0 || (is_sum && angle.units.angle.power != 1))
      return;
    const std::string& symbol = angle.units.angle.typed->symbol;
    const std::string_view how = is_sum ? "added to a bare number" : "set beside a bare number";
    if (angle.units.angle.power != 1)
      throw Error(step_.spot, fmt::format("'{}' counts in radians, and is {}", angle.text, how),
                  fmt::format("divide each angle by 1{} or 1rad", symbol));
    refuse_typed(angle, how, with_unit(step_.spot.text, other, symbol, meaning_of(symbol)),
                 with_unit(step_.spot.text, other, "rad", meaning_of("rad")));
  }

  /// A bare part; or a fit's parameter, which takes the unit of what it is added to; or such a sum
  /// that may be in degrees.
  [[nodiscard]] bool has_no_unit(const Lowered& operand) const {
    return operand.units.bare.is_bare || operand.units.bare.may_be_degrees ||
           (graph_[operand.node].op == Op::input && operand.units.typed == nullptr);
  }

  void add() {
    const Angle& a = a_.units.angle;
    const Angle& b = b_.units.angle;
    check_beside_bare(a_, b_);
    check_beside_bare(b_, a_);
    if (has_no_unit(a_) && has_no_unit(b_)) {
      result_.bare = located(a_.units.bare.may_be_degrees ? a_ : b_);
      result_.bare.is_bare = a_.units.bare.is_bare && b_.units.bare.is_bare;
      if (!result_.bare.may_be_degrees) result_.bare.input = nullptr;
    }
    if (a.is_unknown || b.is_unknown) {
      result_.angle.is_unknown = true;
    } else if (a.power == b.power && a.pi == b.pi) {
      result_.angle = a.is_faded || (a.typed == nullptr && b.typed != nullptr) ? b : a;
    } else {
      add_unlike();
    }
  }

  void add_unlike() {
    const Angle& a = a_.units.angle;
    const Angle& b = b_.units.angle;
    if (a.power == b.power && !a.is_faded && !b.is_faded &&
        ((is_cycles(a) && is_radians(b)) || (is_cycles(b) && is_radians(a)))) {
      const Lowered& cycles = is_cycles(a) ? a_ : b_;
      throw refusal(step_.spot,
                    fmt::format("'{}' counts cycles, but '{}' counts radians", cycles.text,
                                (is_cycles(a) ? b_ : a_).text),
                    a.power == 1 ? std::vector{with_turn(spot_of(cycles), 1)} : std::vector<Fix>{},
                    a.power == 1 ? "" : "multiply each frequency by 2*pi");
    }
    for (const Lowered& operand : step_.operands)
      require_radians_at_shaft(spot_of(operand), operand.units);
    // pi/2-a is an angle, and w+k a rate of them. But 1+a^2 is a number, and v+w*r a speed.
    const Angle& counting = a.power != 0 ? a : b;
    const bool is_adopted =
        (a.power == 0 || b.power == 0) && a_.units.dimension.is_power_of_time() &&
        (!a_.units.dimension.is_number() || (counting.power == 1 && !counting.is_faded &&
                                             graph_.constant_value((a.power == 0 ? a_ : b_).node)));
    if (is_adopted) result_.angle = counting;
  }

  /// Whether the constant `factor` turns radians into degrees or arcseconds, as in a*57.3. Refuses
  /// one that does the reverse, as in a*pi/180.
  [[nodiscard]] bool converts(const Lowered& angle, const Lowered& factor, double exponent) const {
    const std::optional<double> number = graph_.constant_value(factor.node);
    const Angle& own = angle.units.angle;
    if (!number || own.power != 1 || factor.units.typed != nullptr) return false;
    const double size = std::pow(*number, exponent);
    if (own.typed != nullptr && own.typed->factor == pi / 180 && !own.is_unknown && own.pi >= 0 &&
        (is_near(size, 1 / degrees_a_radian) ||
         (exponent < 0 && (*number == 180 || *number == 360)))) {
      throw refusal(
          step_.spot,
          fmt::format("'{}' is typed in degrees but counts in radians already", angle.text),
          {replacing(spot_of(factor),
                     fmt::format("({}{}1deg)", as_factor(factor.text), exponent < 0 ? "*" : "/"),
                     "for its number in degrees")});
    }
    return own.pi == 0 &&
           (is_near(size, degrees_a_radian) || is_near(size, 3600 * degrees_a_radian));
  }

  /// An angle is used as a number where it meets a length, a mass or the like. Only a quotient
  /// such as V/deg keeps it in sight.
  [[nodiscard]] bool fades(const Lowered& angle, const Lowered& other) const {
    if (angle.units.angle.power == 0 || other.units.angle.power != 0 ||
        other.units.dimension.is_power_of_time())
      return false;
    return step_.op == Op::multiply || !angle.units.dimension.is_number() ||
           (&angle == &b_ && other.units.dimension == Dimension{0, 1});
  }

  [[nodiscard]] bool is_variable_number(const Lowered& factor) const {
    return factor.units.typed == nullptr && factor.units.angle.power == 0 &&
           (factor.units.bare.input != nullptr || !graph_.constant_value(factor.node));
  }

  void multiply(float exponent) {
    const Angle& a = a_.units.angle;
    const Angle& b = b_.units.angle;
    if (exponent < 0 && is_typed(b) && b.power > 0 && a_.units.bare.is_bare &&
        graph_.constant_value(a_.node))
      refuse_typed(b_, "the divisor of a bare number",
                   step_.spot.text.ends_with("pc")
                       ? std::vector{replacing(spot_of(a_), try_unit(b_.text) ? "(1au)" : "1au",
                                               "for a parallax")}
                       : std::vector<Fix>{},
                   with_unit(step_.spot.text, a_, "rad", meaning_of("rad")));
    if (has_no_unit(a_) && has_no_unit(b_)) {
      const auto is_multiple = [&](const Lowered& factor) {
        const double size = std::abs(graph_.constant_value(factor.node).value_or(0));
        return size <= largest_multiple && size >= 1 / largest_multiple &&
               factor.units.bare.input == nullptr;
      };
      result_.bare = is_multiple(b_)                   ? located(a_)
                     : exponent > 0 && is_multiple(a_) ? located(b_)
                                                       : Bare{};
      result_.bare.is_bare = a_.units.bare.is_bare && b_.units.bare.is_bare;
    }
    if (converts(a_, b_, exponent) || (exponent > 0 && converts(b_, a_, 1))) return;
    Angle& angle = result_.angle;
    angle = {a.power + exponent * b.power,
             a.pi + exponent * b.pi,
             a.has_cycles || b.has_cycles,
             a.is_of_shaft || b.is_of_shaft,
             a.is_faded || b.is_faded || fades(a_, b_) || fades(b_, a_),
             a.is_unknown || b.is_unknown,
             (a.is_presumed && b.pi == 0) || (b.is_presumed && a.pi == 0),
             a.is_scaled || b.is_scaled || is_variable_number(a_) || is_variable_number(b_),
             a.typed != nullptr ? a.typed : b.typed};
    // The π of an area or a volume is geometry.
    const Dimension& dimension = result_.dimension;
    if (angle.power == 0 && (dimension == Dimension{0, 2} || dimension == Dimension{0, 3}))
      angle.pi = 0;
    if (is_none(angle)) angle = {.is_unknown = angle.is_unknown};
  }

  void raise(double exponent) {
    const Angle& a = a_.units.angle;
    if (exponent < 0 && is_typed(a) && a.power > 0)
      refuse_typed(a_, "the divisor of a bare number", {});
    if (exponent == 0) return;
    result_.angle = a;
    result_.angle.power *= static_cast<float>(exponent);
    result_.angle.pi *= static_cast<float>(exponent);
    result_.bare.is_bare = a_.units.bare.is_bare;
    if (exponent == 1.0 / 2 && is_none(a) && is_of_oscillator())
      result_.angle = {.power = static_cast<float>(-result_.dimension.time_power()),
                       .is_faded = true,
                       .is_presumed = true};
  }

  /// Roots such as those of k/m, g/L and L*C are in radians. That of 2h/g is just a time.
  [[nodiscard]] bool is_of_oscillator() const {
    const auto is_not_kinematic = [](const TypedUnit& t) {
      return !t.part->dimension.is_kinematic();
    };
    if (result_.dimension == per_time) return !a_.units.is_of_time_alone;
    return result_.dimension == Dimension{0, 0, 1} && a_.units.typed != nullptr &&
           std::ranges::any_of(*a_.units.typed, is_not_kinematic);
  }

  void call() {
    const Op op = step_.op;
    const Angle& a = a_.units.angle;
    if (op == Op::asin || op == Op::acos || op == Op::atan) result_.angle.power = 1;
    if (is_typed(a) && op >= Op::ln && op <= Op::log10)
      refuse_typed(a_, "the argument of a logarithm", {});
    if (is_typed(a) && op >= Op::floor && op <= Op::round) refuse_typed(a_, "rounded", {});
    if (op != Op::sin && op != Op::cos && op != Op::tan) return;
    if (is_cycles(a) && a.power == 1 && !a.is_faded && !a.is_unknown)
      throw refusal(
          spot_of(a_),
          fmt::format("{} takes radians, but '{}' counts cycles", about(op).name, a_.text),
          {with_turn(spot_of(a_), 1)}, "or give an angular frequency in rad/s");
    const Bare bare = located(a_);
    if (!bare.may_be_degrees) return;
    const auto giving = [&](std::string_view unit) {
      return bare.input != nullptr
                 ? with_unit(*bare.input, unit, meaning_of(unit))
                 : std::vector{replacing(bare.literal, fmt::format("{}{}", bare.literal.part, unit),
                                         meaning_of(unit))};
    };
    throw refusal(
        step_.spot,
        fmt::format("{} has no unit, and could be in degrees or in radians",
                    bare.input != nullptr ? bare.input->statement.name : bare.literal.part),
        joined(giving("deg"), giving("rad")), advice_on_column(bare.input, "deg"));
  }

  const LoweringStep& step_;
  const Graph& graph_;
  SiUnits& result_;
  const Lowered& a_;
  const Lowered& b_;
};

}  // namespace

Angle angle_of(const Unit& unit) {
  Angle angle;
  for (const Unit::Part& part : unit.parts) {
    const bool is_cycles = part.nature == Nature::cycles || part.nature == Nature::turns;
    if (is_cycles || part.nature == Nature::angle) angle.power += static_cast<float>(part.power);
    if (is_cycles) angle.pi -= static_cast<float>(part.power);
    if (part.nature == Nature::angle && part.factor != 1) angle.typed = &part;
    angle.has_cycles |= is_cycles;
    angle.is_of_shaft |= part.nature == Nature::turns;
  }
  // That is how a speed of rotation is written in much of Europe, but also a rate of anything else.
  const bool is_per_minute =
      unit.parts.size() == 1 && unit.parts[0].symbol == "min" && unit.parts[0].power == -1;
  return is_per_minute ? Angle{.power = 1, .pi = -1, .is_faded = true, .is_presumed = true} : angle;
}

Angle angle_of(double number) {
  return {.pi = is_near(number, pi) || is_near(number, 2 * pi) ? 1.0F : 0.0F};
}

Bare bare_number(double number) { return {angle_of(number).pi == 0, may_be_degrees(number)}; }

Bare bare_input(const Definition& input) {
  const Quantity& quantity = input.statement.quantity;
  if (!quantity.unit.text.empty() || quantity.is_free || quantity.block ||
      quantity.has_inferred_unit)
    return {};
  double size = quantity.value.is_column()  ? quantity.largest_cell
                : quantity.readings.empty() ? quantity.value.value
                                            : quantity.readings[0].value;
  for (std::size_t i = 0; quantity.family != nullptr && i < quantity.family->locations; ++i)
    size = std::max(size, std::abs(quantity.arguments[i].value));
  return {true, may_be_degrees(size), &input};
}

void follow_angles(const LoweringStep& step, const Graph& graph, SiUnits& result) {
  AngleStep(step, graph, result).run();
}

}  // namespace errprop
