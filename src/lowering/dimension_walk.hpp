#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include <memory_resource>
#include "formula/graph.hpp"
#include "language/definition.hpp"

namespace errprop {

/// A part of a formula: its node, and what is known of its units.
template <typename Units>
struct Walked {
  NodeId node;
  Units units;
  std::string_view text;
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
  Value walk_terms(const Definition& definition) {
    const std::size_t bottom = stack_.size();
    auto name = definition.operands.begin();
    for (const Term& term : definition.statement.terms()) {
      Value value = term.op == Op::input ? walk(*name++)
                    : term.op == Op::constant
                        ? Value{graph_->constant(term.value), rules_->number(term.value.value)}
                        : apply(term, definition.statement.spot(term.text));
      value.text = term.text;
      stack_.push_back(std::move(value));
    }
    Value result = std::move(stack_.back());
    stack_.resize(bottom);
    return result;
  }

  Value apply(const WalkStep<Units>& step) {
    Units units = rules_->completed(step, units_after(step));
    std::array<NodeId, 3> nodes{};
    for (std::size_t i = 0; i < step.operands.size(); ++i) nodes[i] = step.operands[i].node;
    return {graph_->apply(step.op, nodes, step.spot), std::move(units), step.spot.part};
  }

 private:
  using Step = WalkStep<Units>;

  /// Takes its operands off the stack.
  Value apply(const Term& term, Spot spot) {
    const Step step{term.op, spot, std::span(stack_).last(term.operands())};
    Value value =
        term.reduction == Reduction::none ? apply(step) : rules_->reduce(term.reduction, step);
    stack_.resize(stack_.size() - term.operands());
    return value;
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
        if (const auto exponent = graph_->constant_value(last.node))
          return rules_->product(step, {}, a.units, *exponent);
        rules_->require_number_as_base(step);
    }
    return {};
  }

  Units common(const Step& step, const Value& a, const Value& b) {
    const auto is_zero_of = [&](const Value& zero, const Value& other) {
      return graph_->constant_value(zero.node) == 0.0 &&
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
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Definition*, Value> done_{&arena_};
};

}  // namespace errprop
