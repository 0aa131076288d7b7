#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <memory_resource>
#include <ranges>
#include <span>
#include <unordered_map>
#include <vector>

#include "errprop/limits.hpp"
#include "formula/graph.hpp"
#include "implicit/routine.hpp"
#include "language/definition.hpp"
#include "lowering/complex.hpp"

namespace errprop {

/// A part of a formula: its node, and what is known of its units.
template <typename Units>
struct Walked {
  NodeId node;
  Units units;
  std::string_view text;
  std::optional<NodeId> imaginary;  ///< of a complex value, whose real part is `node`

  [[nodiscard]] bool is_complex() const { return imaginary.has_value(); }
};

/// One operation of a formula.
template <typename Units>
struct WalkStep {
  Op op;
  Spot spot;
  std::span<const Walked<Units>> operands;
};

/// Adds definitions to a graph, and tells `Rules` what each operation asks of its operands' units.
/// A job checks those demands (lowering/lowering.cpp); a fit solves them for the units of its
/// parameters (fit/dimensions.cpp). `Rules` has the type `Units`, whose default is a pure number,
/// and:
///
///     input(definition)                 the node and units of an input
///     number(value)                     the units of a number in a formula
///     of_variable(units, step)          those of a variable, from those of its limits
///     of_differential(units)            those that an integral gains from its range
///     name_of_unit(units)               the unit in which the graph has a value
///     equate(step, a, b)                two operands must be alike
///     require_number(step, a)           an operand must be a pure number
///     require_number_as_base(step)      likewise, since its exponent isn't exact
///     product(step, a, b, exponent)     the units a·b^exponent
///     takes_zero(zero, other)           whether a constant 0 may stand for zero in another's unit
///     completed(step, units)            the units of the step's value, after any checks of its own
///     reduce(kind, step)                the value of a sum, a mean or the like
///     check_formula(definition, value)  may change the value of each formula that has been walked
template <typename Rules>
class DimensionWalk {
 public:
  using Units = Rules::Units;
  using Value = Walked<Units>;
  using Bound = std::pair<std::string_view, Value>;

  DimensionWalk(Graph& graph, Rules& rules) : graph_(&graph), rules_(&rules) {}

  /// Null stands for the variable of a log density.
  Value walk(const Defined& definition) {
    if (!definition || definition->statement.kind == Statement::Kind::input)
      return rules_->input(definition);
    if (const auto known = done_.find(definition.get()); known != done_.end()) return known->second;
    Value value = walk_terms(*definition);  // NOLINT(misc-const-correctness): some rules change it

    rules_->check_formula(*definition, value);
    return done_.emplace(definition.get(), std::move(value)).first->second;
  }

  /// The formula of a definition, or its log density.
  Value walk_terms(const Definition& definition, std::vector<Bound> bound = {}) {
    const std::size_t bottom = stack_.size();
    auto name = definition.operands.begin();
    for (const Term& term : definition.statement.terms()) {
      const Spot spot = definition.statement.spot(term.text);
      Value value = term.op == Op::input                ? walk(*name++)
                    : term.op == Op::constant           ? number(term)
                    : term.construct == Construct::call ? called(**name++, spot)
                    : term.op == Op::variable           ? variable(term, spot, bound)
                                                        : apply(term, spot);
      if (is_routine(term.construct)) bound.pop_back();
      value.text = term.text;
      stack_.resize(stack_.size() - term.operands());
      stack_.push_back(std::move(value));
    }
    Value result = std::move(stack_.back());
    stack_.resize(bottom);
    return result;
  }

  Value apply(const WalkStep<Units>& step) {
    if (std::ranges::any_of(step.operands, &Value::is_complex)) return apply_to_complex(step);
    Units units = rules_->completed(step, units_after(step));
    std::array<NodeId, 3> nodes{};
    for (std::size_t i = 0; i < step.operands.size(); ++i) nodes[i] = step.operands[i].node;
    return {graph_->apply(step.op, nodes, step.spot), std::move(units), step.spot.part};
  }

 private:
  using Step = WalkStep<Units>;

  Value number(const Term& term) {
    Value value{graph_->constant(term.value),
                rules_->number(is_finite(term.value.value) ? term.value.value : 0)};
    if (term.construct == Construct::imaginary)
      value.imaginary = std::exchange(value.node, graph_->constant({0}));
    return value;
  }

  /// Its operands are at the top of the stack.
  Value apply(const Term& term, Spot spot) {
    const Step step{term.op, spot, std::span(stack_).last(term.operands())};
    if (is_routine(term.construct)) return routine(term.construct, step);
    if (term.op == Op::routine) return part_of(term.construct, step.operands[0], spot);
    if (term.reduction == Reduction::none) return apply(step);
    for (const Value& operand : step.operands) {
      if (operand.is_complex() && term.reduction > Reduction::mean) refuse_complex(step, operand);
      if (depth_ > 0 && has_variable(*graph_, operand.node))
        throw Error(spot, fmt::format("{} can't take the variable of a root or an integral",
                                      name_of(term.reduction)));
    }
    if (std::ranges::none_of(step.operands, &Value::is_complex))
      return rules_->reduce(term.reduction, step);
    const auto reduced = [&](Construct part) {
      std::vector<Value> terms;
      terms.reserve(step.operands.size());
      for (const Value& z : step.operands) terms.emplace_back(part_of(part, z, spot)).text = z.text;
      return rules_->reduce(term.reduction, {step.op, spot, terms});
    };
    Value whole = reduced(Construct::re);
    whole.imaginary = reduced(Construct::im).node;
    return whole;
  }

  Complex parts(const Value& z) {
    return {z.node, z.is_complex() ? *z.imaginary : graph_->constant({0})};
  }

  Value apply_to_complex(const Step& step) {
    if (!takes_complex(step.op))
      refuse_complex(step, *std::ranges::find_if(step.operands, &Value::is_complex));
    // To the rules, the factor 2j is the factor 2.
    std::vector operands(step.operands.begin(), step.operands.end());
    for (Value& z : operands) {
      if (graph_->constant_value(z.node) == 0.0) z.node = z.imaginary.value_or(z.node);
    }
    if (step.op == Op::exp)
      (void)rules_->completed({Op::cos, step.spot, operands}, {});  // whose phase is an angle
    Units units = rules_->completed({step.op, step.spot, operands}, units_after(step));
    const auto [re, im] = apply_complex(*graph_, step.op, parts(step.operands.front()),
                                        parts(step.operands.back()), step.spot);
    return {re, std::move(units), step.spot.part,
            step.op == Op::abs ? std::nullopt : std::optional(im)};
  }

  Value part_of(Construct part, const Value& z, Spot spot) {
    const auto [re, im] = parts(z);
    if (part == Construct::arg)
      return apply({Op::atan2, spot,
                    std::array{Value{without_signed_zero(*graph_, im), z.units, z.text},
                               Value{re, z.units, z.text}}});
    if (part != Construct::conj) return {part == Construct::re ? re : im, z.units};
    return z.is_complex() ? Value{re, z.units, {}, graph_->apply(Op::negate, {im}, spot)} : z;
  }

  [[noreturn]] static void refuse_complex(const Step& step, const Value& operand) {
    throw Error({step.spot.text, operand.text},
                "this is complex, where only a real value can stand",
                "take its re, im, abs or arg");
  }

  /// A function is walked anew at each call, with its arguments' nodes and units.
  Value called(const Definition& function, Spot spot) {
    const Statement& statement = function.statement;
    called_terms_ += statement.expression.size();
    if (called_terms_ > limits::called_terms)
      throw Error(spot, fmt::format("the job's functions expand to too many terms: the limit is {}",
                                    limits::called_terms));
    return walk_terms(
        function,
        std::views::zip(statement.parameters, std::span(stack_).last(statement.parameters.size())) |
            std::ranges::to<std::vector<Bound>>());
  }

  /// A binding follows its two limits.
  Value variable(const Term& term, Spot spot, std::vector<Bound>& bound) {
    if (term.construct != Construct::binding)
      return std::ranges::find(bound | std::views::reverse, term.text, &Bound::first)->second;
    if (++depth_ > limits::nested_routines)
      throw Error(spot, fmt::format("roots and integrals are nested too deeply: the limit is {}",
                                    limits::nested_routines));
    const std::span<Value> ends = std::span(stack_).last(2);
    const Step step{Op::min, spot, ends};
    for (const auto& [end, other] :
         {std::pair(&ends[0], &ends[1]), std::pair(&ends[1], &ends[0])}) {
      if (end->is_complex()) refuse_complex(step, *end);
      if (!is_finite(graph_->constant_value(end->node).value_or(0))) end->units = other->units;
    }
    const Units units = rules_->of_variable(rules_->completed(step, units_after(step)), step);
    return bound.emplace_back(term.text, Value{graph_->variable(), units}).second;
  }

  Value routine(Construct construct, const Step& step) {
    --depth_;
    const Value& variable = step.operands[2];
    const Value& formula = step.operands[3];
    const auto node_of = [&](NodeId part) {
      return add_call(
          *graph_,
          {construct == Construct::solve ? Routine::Kind::solve : Routine::Kind::integral,
           std::string(variable.text), rules_->name_of_unit(variable.units)},
          part, variable.node, {step.operands[0].node, step.operands[1].node}, step.spot);
    };
    if (construct == Construct::solve) {
      if (formula.is_complex()) refuse_complex(step, formula);
      return {node_of(formula.node), variable.units};
    }
    Value width = apply(
        {Op::subtract, step.spot, std::array{variable, Value{graph_->variable(), variable.units}}});
    width.units = rules_->of_differential(width.units);
    return {node_of(formula.node),
            apply({Op::multiply, step.spot, std::array{formula, width}}).units,
            {},
            formula.imaginary.transform(node_of)};
  }

  Units units_after(const Step& step) {
    const Value& a = step.operands.front();
    const Value& last = step.operands.back();
    switch (about(step.op).rule) {
      case DimensionRule::alike: return common(step, a, last);
      case DimensionRule::compare: (void)common(step, a, last); return {};
      case DimensionRule::number:
        for (const Value& operand : step.operands) rules_->require_number(step, operand);
        return {};
      case DimensionRule::choice:
        rules_->require_number(step, a);
        return common(step, step.operands[1], last);
      case DimensionRule::product: return rules_->product(step, a.units, last.units, 1);
      case DimensionRule::quotient: return rules_->product(step, a.units, last.units, -1);
      case DimensionRule::square_root: return rules_->product(step, {}, a.units, 1.0 / 2);
      case DimensionRule::cube_root: return rules_->product(step, {}, a.units, 1.0 / 3);
      case DimensionRule::power:
        rules_->require_number(step, last);
        if (const auto exponent = graph_->constant_value(last.node); exponent && !last.is_complex())
          return rules_->product(step, {}, a.units, *exponent);
        rules_->require_number_as_base(step);
    }
    return {};
  }

  Units common(const Step& step, const Value& a, const Value& b) {
    const auto is_zero_of = [&](const Value& zero, const Value& other) {
      return graph_->constant_value(zero.node) == 0.0 && !zero.is_complex() &&
             rules_->takes_zero(zero.units, other.units);
    };
    if (is_zero_of(b, a)) return a.units;
    if (is_zero_of(a, b)) return b.units;
    rules_->equate(step, a, b);
    return a.units;
  }

  Graph* graph_;
  Rules* rules_;
  std::vector<Value> stack_;
  std::size_t depth_ = 0;  ///< of the roots and integrals that are being walked
  std::size_t called_terms_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Definition*, Value> done_{&arena_};
};

}  // namespace errprop
