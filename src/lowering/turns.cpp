#include "lowering/turns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "lowering/angles.hpp"
#include "lowering/unit_fixes.hpp"

namespace errprop {
namespace {

template <typename Test>
bool has_typed(const SiUnits& units, Test test) {
  return units.typed != nullptr &&
         std::ranges::any_of(*units.typed, [&](const TypedUnit& t) { return test(*t.part); });
}

}  // namespace

Fix with_turn(Spot spot, float turns) {
  const bool is_whole = text_after(spot).empty() || text_after(spot).starts_with(" to ");
  const std::string product =
      fmt::format(fmt::runtime(turns > 0 ? "2*pi*{}" : "{}/(2*pi)"), as_factor(spot.part));
  return replacing(spot,
                   is_whole || turns < 0 || !trim(text_before(spot)).ends_with('/')
                       ? product
                       : fmt::format("({})", product),
                   turns > 0 ? "to turn cycles into radians" : "to turn radians into cycles");
}

void require_same_turns(const Statement& formula, const Lowered& value) {
  Angle angle = value.units.angle;
  const Angle target = angle_of(formula.to.value());
  const bool is_rate = !value.units.dimension.is_number();
  // A shaft's speed from v/r or P/M is in radians, though v/λ is in cycles.

  if (target.is_of_shaft && is_none(angle) && !value.units.is_of_time_alone) angle.power = 1;
  if (target.power == 0 || angle.is_unknown || is_none(angle) ||
      (!is_rate && (angle.power != target.power || angle.pi >= 0)))
    return;
  // Without a unit that counts, as in 2*pi/T and 1/(2*pi*R*C), the π alone says what is meant.
  const float missing = angle.power != 0                              ? target.pi - angle.pi
                        : angle.pi == target.power && target.pi != 0  ? -target.power
                        : angle.pi == -target.power && target.pi == 0 ? target.power
                                                                      : 0;
  if (missing == 0) return;
  const Spot spot = formula.spot(formula.body);
  if (!is_rate && !angle.has_cycles)
    throw refusal(
        spot,
        fmt::format("this angle is divided by π, so it is no longer one that 'to {}' can convert",
                    formula.to->text),
        {with_target(formula, "", "for the number")});
  std::vector<Fix> fixes;
  if (std::abs(missing) == 1) fixes.push_back(with_turn(spot, missing));
  const bool counts_turns = target.is_of_shaft && is_none(value.units.angle);
  fixes.push_back(counts_turns ? with_target(formula, "1/min", "if it counts turns")
                               : with_target(formula, value.units.dimension.si_unit(),
                                             "for the number as it is"));
  throw refusal(spot,
                std::abs(missing) == 1
                    ? fmt::format("this counts {}, but {} counts {}, which differ by 2π",
                                  missing > 0 ? "cycles" : "radians", formula.to->text,
                                  missing > 0 ? "radians" : "cycles")
                    : fmt::format("this has the wrong power of 2π for {}: a factor pi turns cycles "
                                  "into radians, and a divisor back",
                                  formula.to->text),
                std::move(fixes));
}

void require_radians_at_shaft(Spot spot, const SiUnits& units) {
  const Angle& angle = units.angle;
  const double length = units.dimension.length_power();
  // A motor's plate gives its speed in 1/min, too.
  const bool has_torque =
      length == 2 && has_typed(units, [](const Unit::Part& part) { return part.coherent == "N"; });
  const bool is_of_motor =
      has_torque && angle.pi < 0 &&
      has_typed(units, [](const Unit::Part& part) { return part.symbol == "min"; });
  if (!(angle.is_of_shaft || is_of_motor) || angle.is_unknown || angle.pi == 0 ||
      angle.power == 0 || (length != 1 && length != 2))
    return;
  const std::string turns =
      std::abs(angle.pi) == 1 ? "(2*pi)" : fmt::format("(2*pi)^{}", std::abs(angle.pi));
  throw refusal(spot,
                "a speed of rotation counts turns, but a speed, a force or a power needs radians, "
                "of which a turn has 2π",
                {angle.pi == -1 ? with_turn(spot, 1)
                                : replacing(spot,
                                            fmt::format("{}{}{}", as_factor(spot.part),
                                                        angle.pi < 0 ? "*" : "/", turns),
                                            "to turn cycles into radians")},
                "where the length is that of one turn, as of a screw, give the speed in Hz");
}

Counted counted_by(const SiUnits& units) {
  const Angle& angle = units.angle;
  const Dimension& dimension = units.dimension;
  if (angle.is_unknown) return {};
  if (dimension == per_time) {
    const bool has_radians =
        angle.pi == 1 - angle.power && (angle.power == 0 || angle.power == 1) && !angle.is_presumed;
    return {has_radians ? 1.0 : 0.0, angle.pi == -1 && !angle.is_presumed ? 1.0 : 0.0};
  }
  const bool is_seen = is_radians(angle) && !angle.is_faded &&
                       !(angle.is_scaled && dimension.is_number()) &&
                       (angle.power == 1 || (angle.power == -1 && !dimension.is_power_of_time()));
  return {is_seen ? angle.power : 0, is_cycles(angle) ? angle.power : 0};
}

}  // namespace errprop
