#include "units/naming.hpp"

#include <algorithm>
#include <cmath>

#include "units/table.hpp"

namespace errprop {
namespace {

constexpr Dimension energy{1, 2, -2};
constexpr Dimension luminous{0, 0, 0, 0, 0, 0, 1};
/// A power that is nearer 0 is the rounding of thirds.
constexpr double no_power = 1e-9;
constexpr std::size_t most_typed_symbols = 3;

bool is_base_unit(const Unit::Part& part) {
  const std::vector<Power> base = part.dimension.base_units();
  return base.size() == 1 && base[0].symbol == part.coherent;
}

/// The SI's special names for the typed units, each once.
TypedUnits special_names(const TypedUnits& typed) {
  TypedUnits names;
  for (const auto& [part, power] : typed) {
    if (part->coherent.empty() || part->dimension.is_number() || is_base_unit(*part)) continue;
    const auto known = std::ranges::find(names, part->coherent,
                                         [](const TypedUnit& name) { return name.part->coherent; });
    known == names.end() ? names.push_back({part, power}) : (void)(known->power += power);
  }
  std::erase_if(names, [](const TypedUnit& name) { return std::abs(name.power) < no_power; });
  return names;
}

bool has(const TypedUnits& names, std::string_view name) {
  return std::ranges::any_of(
      names, [&](const TypedUnit& n) { return n.part->coherent == name && n.power == 1; });
}

/// Those names, and base units for the rest.
std::vector<Power> in_terms_of(Dimension dimension, const TypedUnits& names) {
  std::vector<Power> powers;
  for (const auto& [part, power] : names) {
    dimension = dimension.times(part->dimension, -power).value_or(dimension);
    powers.push_back({part->coherent, power});
  }
  std::ranges::copy(dimension.base_units(), std::back_inserter(powers));
  return powers;
}

/// The way with the fewest symbols; of two alike, that of the inputs.
std::vector<Power> shortest(const Dimension& dimension, TypedUnits names, bool has_cycles) {
  const bool is_torque = dimension == energy && names.size() == 1 && has(names, "N");
  if (is_torque) return in_terms_of(dimension, names);
  if (const std::string_view name = derived_name(dimension); !name.empty()) return {{name, 1}};
  if (dimension == luminous && (has(names, "lm") || has(names, "lx"))) return {{"lm", 1}};
  if (dimension == per_time && has_cycles) return {{"Hz", 1}};
  std::vector<Power> best = dimension.base_units();
  // Nobody wants a speed in m*Hz, or an acceleration in N/kg.
  if (dimension.is_number() || (dimension.is_kinematic() && dimension.length_power() == 1))
    return best;
  const bool is_flow =
      has(names, "Hz") && std::ranges::all_of(in_terms_of(dimension, names),
                                              [](const Power& p) { return p.power > 0; });
  if (!has_cycles || is_flow || dimension.is_power_of_time())
    std::erase_if(names, [](const TypedUnit& n) { return n.part->coherent == "Hz"; });
  const auto consider = [&](const TypedUnits& these, bool wins_tie) {
    std::vector<Power> powers = in_terms_of(dimension, these);
    if (powers.size() < best.size() + (wins_tie ? 1 : 0)) best = std::move(powers);
  };
  static const Unit joule = find_unit("J").value();
  for (const TypedUnit& name : names) consider({name}, true);
  consider(names, true);
  if (!names.empty()) consider({{joule.parts.data(), 1}}, false);
  return best;
}

}  // namespace

TypedUnits times(TypedUnits a, const TypedUnits& b, double exponent) {
  for (const TypedUnit& factor : b) {
    const auto known = std::ranges::find_if(
        a, [&](const TypedUnit& t) { return t.part->symbol == factor.part->symbol; });
    known == a.end() ? a.push_back({factor.part, factor.power * exponent})
                     : (void)(known->power += factor.power * exponent);
  }
  std::erase_if(a, [](const TypedUnit& t) { return std::abs(t.power) < no_power; });
  return a;
}

double power_of_levels(const TypedUnits& typed) {
  double sum = 0;
  for (const auto& [part, power] : typed) sum += part->nature == Nature::level ? power : 0;
  return sum;
}

std::string coherent_name(const Dimension& dimension, const TypedUnits& typed, Counted counted) {
  std::vector<Power> powers;
  for (const auto& [part, power] : typed) {
    if (part->nature == Nature::level) powers.push_back({part->coherent, power});
  }
  if (counted.radians > 0) powers.push_back({"rad", counted.radians});
  std::ranges::copy(shortest(dimension, special_names(typed), counted.cycles != 0),
                    std::back_inserter(powers));
  if (counted.radians < 0) powers.push_back({"rad", counted.radians});
  return unit_text(powers);
}

std::optional<Unit> typed_unit(const Dimension& dimension, const TypedUnits& typed) {
  TypedUnits merged;  // cm*mm is cm^2
  for (const TypedUnit& factor : typed) {
    const Unit::Part& part = *factor.part;
    if (part.dimension.is_number() && part.nature == Nature::plain) continue;
    const auto known = std::ranges::find_if(merged, [&](const TypedUnit& t) {
      return t.part->dimension == part.dimension && t.part->nature == part.nature;
    });
    known == merged.end() ? merged.push_back(factor) : (void)(known->power += factor.power);
  }
  std::vector<Power> powers;
  for (const auto& [part, power] : merged) {
    if (std::abs(power) > no_power) powers.push_back({part->symbol, power});
  }
  if (powers.empty() || powers.size() > most_typed_symbols ||
      (powers.size() > 1 && !derived_name(dimension).empty()))
    return std::nullopt;
  std::optional<Unit> unit = try_unit(unit_text(powers));
  return unit && unit->dimension == dimension ? unit : std::nullopt;
}

}  // namespace errprop
