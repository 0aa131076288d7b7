// The powers of the symbols in any part of a formula are linear in those of the unknown units, so
// each sum, comparison and function gives a linear equation. Whether the known units agree is left
// to lowering/lowering.cpp.

#include "fit/dimensions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "errprop/report.hpp"
#include "formula/graph.hpp"
#include "lowering/dimension_walk.hpp"

namespace errprop {
namespace {

/// Powers, by a symbol or by the name of an unknown with '?' before it.
using Powers = std::map<std::string, double>;

Powers combined(Powers a, const Powers& b, double factor) {
  for (const auto& [key, power] : b) {
    a[key] += factor * power;
    if (std::abs(a[key]) < 1e-9) a.erase(key);
  }
  return a;
}

Powers powers_of(const Unit& unit) {
  Powers powers;
  for (const Unit::Part& part : unit.parts)
    powers = combined(powers, {{part.symbol, part.power}}, 1);
  return powers;
}

Powers without_numbers(Powers powers) {
  std::erase_if(powers, [](const auto& entry) {
    return !entry.first.starts_with('?') &&
           try_unit(entry.first).value_or(Unit{}).dimension.is_number();
  });
  return powers;
}

std::string text_of(const Powers& powers) {
  std::vector<Power> known;
  for (const auto& [symbol, power] : powers) {
    if (!symbol.starts_with('?')) known.push_back({symbol, power});
  }
  return unit_text(known);
}

/// The rules for `DimensionWalk` that gather the equations.
class Inference {
 public:
  struct Units {
    Powers powers;
    std::string_view input;  ///< its name, for a part that is one input and no more
  };
  using Value = Walked<Units>;
  using Step = WalkStep<Units>;

  Inference(Graph& graph, const std::vector<std::string>& unknowns)
      : graph_(graph), unknowns_(unknowns) {}

  Value input(const Defined& definition) {
    const Statement& statement = definition->statement;
    const Quantity& quantity = statement.quantity;
    const bool is_unknown = std::ranges::contains(unknowns_, statement.name);
    return {
        quantity.is_exact() ? graph_.constant(quantity.value.real()) : graph_.input(0),
        {is_unknown ? Powers{{fmt::format("?{}", statement.name), 1}} : powers_of(quantity.unit),
         statement.name}};
  }

  static Value reduce(Reduction kind, const Step& step) {
    throw Error(step.spot, fmt::format("{} can't stand in a model", name_of(kind)),
                "work it out first, and give it as an input");
  }
  static Units number(double /*value*/) { return {}; }
  static Units of_variable(const Units& limits, const Step& /*step*/) { return {limits.powers}; }
  static Units of_differential(const Units& range) { return {without_numbers(range.powers)}; }
  static std::string name_of_unit(const Units& /*units*/) { return {}; }
  void equate(const Step& /*step*/, const Value& a, const Value& b) {
    add_equation(a.units.powers, b.units.powers);
  }
  void require_number(const Step& /*step*/, const Value& a) {
    add_equation(a.units.powers, {}, false);
  }
  void require_number_as_base(const Step& step) { require_number(step, step.operands[0]); }
  static Units product(const Step& /*step*/, const Units& a, const Units& b, double exponent) {
    return {combined(a.powers, b.powers, exponent)};
  }
  static bool takes_zero(const Units& zero, const Units& /*other*/) { return zero.powers.empty(); }
  static void check_formula(const Definition& /*formula*/, const Value& /*value*/) {}

  Units completed(const Step& step, Units units) {
    if (step.op == Op::multiply || step.op == Op::divide || step.op == Op::pow)
      scaled_.insert({step.operands[0].units.input, step.operands[1].units.input});
    return {std::move(units.powers)};
  }

  void add_equation(const Powers& a, const Powers& b, bool keeps_angles = true) {
    Powers difference = resolved(combined(a, b, -1));
    // An angle in degrees is a number already: in cos(k*t), k needs no unit to make it one.
    if (!keeps_angles) difference = without_numbers(std::move(difference));
    for (const std::string& name : unknowns_) {
      const auto pivot = difference.find("?" + name);
      if (pivot == difference.end()) continue;
      equations_.emplace_back(pivot->first, combined({}, difference, 1 / pivot->second));
      return;
    }
  }

  [[nodiscard]] Unit unit_of(const std::string& name) const {
    const std::string text = text_of(resolved({{"?" + name, 1}}));
    Unit unit = text.empty() ? Unit{} : try_unit(text).value_or(Unit{});
    // A temperature that is multiplied or divided is an amplitude or a width, and no reading.
    if (unit.scale != Scale::reading || !scaled_.contains(name)) return unit;
    return try_unit(unit.factor == 1 ? "deltaC" : "deltaF").value();
  }

 private:
  [[nodiscard]] Powers resolved(Powers powers) const {
    for (const auto& [pivot, equation] : equations_) {
      if (const auto found = powers.find(pivot); found != powers.end())
        powers = combined(powers, equation, -found->second);
    }
    return powers;
  }

  Graph& graph_;
  const std::vector<std::string>& unknowns_;
  std::vector<std::pair<std::string, Powers>> equations_;  ///< each is 0, and has its pivot once

  std::set<std::string_view> scaled_;
};

}  // namespace

std::map<std::string, Unit> infer_units(const Definition& model, const Unit& response,
                                        const std::vector<std::string>& unknowns) {
  Graph graph;
  Inference inference(graph, unknowns);
  inference.add_equation(DimensionWalk(graph, inference).walk_terms(model).units.powers,
                         powers_of(response));
  std::map<std::string, Unit> units;
  for (const std::string& name : unknowns) units[name] = inference.unit_of(name);
  return units;
}

}  // namespace errprop
