// The powers of the symbols in any part of a formula are linear in those of the unknown units, so
// each sum, comparison and function gives a linear equation. Whether the known units agree is left
// to model/lowering.cpp.

#include "fit/dimensions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "errprop/report.hpp"
#include "formula/graph.hpp"

namespace errprop {
namespace {

/// Powers, by a symbol or by the name of an unknown with '?' before it.
using Powers = std::map<std::string, double>;

Powers combined(Powers a, const Powers& b, double factor) {
  for (const auto& [key, power] : b) {
    if (std::abs(a[key] += factor * power) < 1e-9) a.erase(key);
  }
  return a;
}

Powers powers_of(const Unit& unit) {
  Powers powers;
  for (const Unit::Part& part : unit.parts)
    powers = combined(powers, {{part.symbol, part.power}}, 1);
  return powers;
}

std::string unit_text(const Powers& powers) {
  std::array<std::vector<std::string>, 2> sides;
  for (const auto& [symbol, power] : powers) {
    if (symbol.starts_with('?')) continue;
    sides[power > 0 ? 0 : 1].push_back(
        std::abs(power) == 1 ? symbol : fmt::format("{}^{}", symbol, std::abs(power)));
  }
  return quotient_text(sides[0], sides[1]);
}

class Inference {
 public:
  explicit Inference(const std::vector<std::string>& unknowns) : unknowns_(unknowns) {}

  struct Part {
    Powers powers;
    std::optional<double> constant;
    std::string_view name;
  };

  Part visit(const Definition& definition) {
    const Statement& statement = definition.statement;
    if (statement.kind == Statement::Kind::input) {
      const Quantity& quantity = statement.quantity;
      const bool is_unknown = std::ranges::count(unknowns_, statement.name) != 0;
      return {
          is_unknown ? Powers{{fmt::format("?{}", statement.name), 1}} : powers_of(quantity.unit),
          quantity.is_bare() && !quantity.has_columns() ? std::optional(quantity.value.value)
                                                        : std::nullopt,
          statement.name};
    }
    if (const auto known = done_.find(&definition); known != done_.end()) return known->second;
    std::vector<Part> stack;
    auto operand = definition.operands.begin();
    for (const Term& term : statement.expression) {
      if (is_leaf(term.op)) {
        stack.push_back(term.op == Op::input ? visit(**operand++) : Part{{}, term.value});
        continue;
      }
      const std::size_t count = about(term.op).operands;
      Part part = apply(term.op, std::span(stack).last(count));
      stack.resize(stack.size() - count);
      stack.push_back(std::move(part));
    }
    return done_[&definition] = stack.back();
  }

  void equate(const Powers& a, const Powers& b, bool keeps_angles = true) {
    Powers difference = resolved(combined(a, b, -1));
    // An angle in degrees is a number already: in cos(k*t), k needs no unit to make it one.
    std::erase_if(difference, [&](const auto& entry) {
      return !keeps_angles && !entry.first.starts_with('?') &&
             try_unit(entry.first).value_or(Unit{}).dimension.is_number();
    });
    for (const std::string& name : unknowns_) {
      const auto pivot = difference.find("?" + name);
      if (pivot == difference.end()) continue;
      equations_.emplace_back(pivot->first, combined({}, difference, 1 / pivot->second));
      return;
    }
  }

  [[nodiscard]] Unit unit_of(const std::string& name) const {
    const std::string text = unit_text(resolved({{"?" + name, 1}}));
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

  Powers common(const Part& a, const Part& b) {
    const auto is_zero = [](const Part& part) {
      return part.powers.empty() && part.constant == 0.0;
    };
    if (!is_zero(a) && !is_zero(b)) equate(a.powers, b.powers);
    return is_zero(a) ? b.powers : a.powers;
  }

  Part apply(Op op, std::span<const Part> operands) {
    std::array<double, 3> values{};
    for (std::size_t i = 0; i < operands.size(); ++i)
      values[i] = operands[i].constant.value_or(undefined);
    const double constant = apply_once(op, values);
    return {powers_after(op, operands),
            std::isnan(constant) ? std::nullopt : std::optional(constant)};
  }

  Powers powers_after(Op op, std::span<const Part> operands) {
    const Part& a = operands.front();
    const Part& b = operands.back();
    if (op == Op::multiply || op == Op::divide || op == Op::pow) scaled_.insert({a.name, b.name});
    switch (about(op).rule) {
      case DimensionRule::alike: return common(a, b);
      case DimensionRule::compare: (void)common(a, b); return {};
      case DimensionRule::choice: return common(operands[1], b);
      case DimensionRule::product: return combined(a.powers, b.powers, 1);
      case DimensionRule::quotient: return combined(a.powers, b.powers, -1);
      case DimensionRule::square_root: return combined({}, a.powers, 1.0 / 2);
      case DimensionRule::cube_root: return combined({}, a.powers, 1.0 / 3);
      case DimensionRule::power:
        if (b.constant) {
          equate(b.powers, {}, false);
          return combined({}, a.powers, *b.constant);
        }
        [[fallthrough]];
      case DimensionRule::number:
        for (const Part& operand : operands) equate(operand.powers, {}, false);
    }
    return {};
  }

  const std::vector<std::string>& unknowns_;
  std::vector<std::pair<std::string, Powers>> equations_;  ///< each is 0, and has its pivot once
  std::map<const Definition*, Part> done_;
  std::set<std::string_view> scaled_;
};

}  // namespace

std::map<std::string, Unit> infer_units(const Definition& model, const Unit& response,
                                        const std::vector<std::string>& unknowns) {
  Inference inference(unknowns);
  inference.equate(inference.visit(model).powers, powers_of(response));
  std::map<std::string, Unit> units;
  for (const std::string& name : unknowns) units[name] = inference.unit_of(name);
  return units;
}

}  // namespace errprop
