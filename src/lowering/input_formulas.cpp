#include "lowering/input_formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "lowering/lowering.hpp"

namespace errprop {
namespace {

/// Lowers formulas whose only variable is the input's own name.
Lowering lowering_within(const Definition& input, Graph& graph) {
  return {
      graph, [&](const Defined& other) {
        if (!other) return graph.input(0);
        const Quantity& quantity = other->statement.quantity;
        if (quantity.is_exact()) return graph.constant(quantity.value.real());
        throw Error(
            input.statement.quantity.spot,
            fmt::format(fmt::runtime(
                            input.statement.quantity.is_log_density
                                ? "a log density has one variable, so '{}' must be exact"
                                : "an uncertainty is computed from exact values, and '{}' is none"),
                        other->statement.name),
            quantity.value.is_column() && !input.statement.quantity.is_log_density
                ? "a column can stand right after the ±, as in x=@x±@U,k=2"
                : "");
      }};
}

/// %, ppm, or a ratio such as uV/V.
bool is_share(const Unit& unit) {
  return unit.dimension.is_number() && unit.factor != 1 &&
         std::ranges::all_of(unit.parts,
                             [](const Unit::Part& part) { return part.nature == Nature::plain; });
}

/// Works out one computed uncertainty. Its bare numbers are in the unit that it would have without
/// the formula, and so is its result.
class UncertaintyFormula {
 public:
  UncertaintyFormula(const Definition& input, const Uncertainty& uncertainty)
      : input_(input),
        unit_(input.statement.quantity.unit),
        uncertainty_(uncertainty),
        lowering_(lowering_within(input, formula_.graph)) {}

  /// Takes its operands from those of the input.
  Formula run(std::span<const Term> terms, std::vector<Defined>::const_iterator& operand) {
    for (const Term& term : terms) {
      if (term.reduction != Reduction::none)
        throw Error(input_.statement.spot(term.text), "a reduction can't stand in an uncertainty");
      stack_.push_back(term.op == Op::input      ? leaf(*operand++, term)
                       : term.op == Op::constant ? Part{{graph().constant(term.value)}}
                                                 : apply(term));
      stack_.back().value.text = term.text;
    }
    const Part& whole = stack_.back();
    if (whole.has_unit && (uncertainty_.relative ||
                           whole.value.units.dimension != unit_.dimension || unit_.text.empty())) {
      throw Error(spot_of(whole),
                  fmt::format("the value is in {} but its uncertainty is in {}",
                              unit_.text.empty() ? "no unit" : unit_.text,
                              whole.value.units.dimension.is_number()
                                  ? "an angle"
                                  : whole.value.units.dimension.si_unit()),
                  "write the value's unit right after it, as in 10V±(0.5%+2mV)");
    }
    formula_.node = whole.has_unit ? scaled(whole.value.node, 1 / bare_unit()) : whole.value.node;
    return std::move(formula_);
  }

 private:
  struct Part {
    Lowered value;
    bool has_unit = false;        ///< and so is in SI
    double power = 0;             ///< of the input's unit in it
    std::optional<NodeId> ratio;  ///< of a share, before it was multiplied by the value
    bool is_own_name = false;
  };

  Graph& graph() { return formula_.graph; }
  [[nodiscard]] double bare_unit() const { return unit_.factor * uncertainty_.factor; }
  [[nodiscard]] Spot spot_of(const Part& part) const {
    return input_.statement.spot(part.value.text);
  }
  NodeId scaled(NodeId node, double factor) {
    return factor == 1 ? node : graph().apply(Op::multiply, {node, graph().constant({factor})});
  }

  Part leaf(const Defined& operand, const Term& term) {
    const NodeId own = scaled(graph().input(0), 1 / uncertainty_.factor);
    if (!operand) return {.value = {graph().input(0)}, .is_own_name = true};
    const Lowered value = lowering_.lower(operand);
    const SiUnits& units = value.units;
    if (is_share(operand->statement.quantity.unit) &&
        !operand->statement.quantity.unit.text.empty()) {
      if (uncertainty_.relative || (!unit_.text.empty() && is_share(unit_)))
        throw Error(input_.statement.spot(term.text),
                    "this could be a share of the value, or in the value's own unit",
                    "write a plain number for the second, or multiply the input's name by one for "
                    "the first");
      return {.value = {graph().apply(Op::multiply, {value.node, graph().apply(Op::abs, {own})})},
              .ratio = value.node};
    }
    // A temperature in an uncertainty is a difference.
    const NodeId node =
        units.temperature.kind == Temperature::Kind::reading
            ? graph().apply(Op::subtract, {value.node, graph().constant({units.temperature.zero})})
            : value.node;
    const bool has_unit = !units.dimension.is_number() || units.angle.power != 0;
    return {{node, {units.dimension}},
            has_unit,
            has_unit && units.dimension == unit_.dimension ? 1.0 : 0.0};
  }

  /// Let a bare number stand beside one with a unit, and let 0.1%*20V be a share of that range.
  void adapt(Part& part, const Part& other, Op op) {
    const DimensionRule rule = about(op).rule;
    if (op == Op::multiply && part.ratio && (other.has_unit || other.is_own_name))
      part.value.node = *part.ratio;
    if (part.has_unit || !other.has_unit || other.power == 0 ||
        (rule != DimensionRule::alike && rule != DimensionRule::compare &&
         rule != DimensionRule::choice))
      return;
    part = {{scaled(part.value.node, std::pow(bare_unit(), other.power)), other.value.units,
             part.value.text},
            true,
            other.power};
  }

  Part apply(const Term& term) {
    const std::span<Part> parts = std::span(stack_).last(about(term.op).operands);
    Part& a = parts[term.op == Op::select ? 1 : 0];
    Part& b = parts.back();
    adapt(a, b, term.op);
    adapt(b, a, term.op);
    std::vector<Lowered> operands;
    for (const Part& part : parts) operands.push_back(part.value);
    const Lowered value = lowering_.apply({term.op, input_.statement.spot(term.text), operands});
    double power = 0;
    switch (about(term.op).rule) {
      case DimensionRule::alike:
      case DimensionRule::choice: power = a.power; break;
      case DimensionRule::product: power = a.power + b.power; break;
      case DimensionRule::quotient: power = a.power - b.power; break;
      case DimensionRule::power:
        power = a.power * graph().constant_value(b.value.node).value_or(0);
        break;
      case DimensionRule::square_root: power = a.power / 2; break;
      case DimensionRule::cube_root: power = a.power / 3; break;
      default: break;
    }
    const Dimension& dimension = value.units.dimension;
    if (!dimension.is_number() && dimension == unit_.dimension) power = 1;
    stack_.resize(stack_.size() - parts.size());
    return {{value.node, {dimension}}, power != 0 || !dimension.is_number(), power};
  }

  const Definition& input_;
  const Unit& unit_;
  const Uncertainty& uncertainty_;
  Formula formula_;
  Lowering lowering_;
  std::vector<Part> stack_;
};

}  // namespace

Quantity with_formulas(const Definition& input) {
  const WrittenQuantity& written = input.statement.quantity;
  Quantity quantity = written;
  if (written.is_log_density) {
    Formula formula;
    formula.node = lowering_within(input, formula.graph).lower_terms(input).node;
    quantity.log_density = std::make_shared<const Formula>(std::move(formula));
  }
  auto operand = input.operands.begin();
  for (const auto& [index, first, count] : written.computed) {
    Uncertainty& uncertainty = quantity.uncertainties[index];
    uncertainty.computed = std::make_shared<const Formula>(
        UncertaintyFormula(input, uncertainty)
            .run(std::span(written.terms).subspan(first, count), operand));
  }
  return quantity;
}

}  // namespace errprop
