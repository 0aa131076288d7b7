#include "lowering/make_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory_resource>
#include <unordered_map>

#include "errprop/limits.hpp"
#include "language/constants.hpp"
#include "lowering/input_formulas.hpp"
#include "lowering/lowering.hpp"
#include "symbolic/working.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

/// Everything that a job draws on, in the order written. Relations that earlier results carry
/// with them are added to the job's own.
class Reach {
 public:
  explicit Reach(BoundJob& job) : job_(job) {
    for (const auto* list : {&job.results, &job.probabilities}) {
      for (const Defined& definition : *list) visit(definition.get());
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t i = 0; i < job.relations.size(); ++i) {
      if (job.relations[i]->statement.kind == Kind::condition) visit(job.relations[i].get());
    }
    is_using_ = false;
    add_partners();
    std::ranges::stable_sort(definitions, {}, &Definition::order);
  }

  struct Entry {
    bool is_used;                      ///< by a result or a condition
    std::optional<std::size_t> input;  ///< its place among the problem's
  };
  Entry& operator[](const Definition* definition) { return seen_.at(definition); }

  std::vector<const Definition*> definitions;

 private:
  /// A bound on an input that is only correlated with the job's still moves them.
  void add_partners() {
    for (const Defined& input : job_.inputs) visit(input.get());
    const auto is_seen = [&](const Defined& d) { return seen_.contains(d.get()); };
    const auto matters = [&](const Defined& d) {
      return is_seen(d) || d->statement.quantity.has_bounds();
    };
    for (std::size_t known = 0; known != seen_.size();) {
      known = seen_.size();
      for (const Defined& relation : job_.relations) {
        if (std::ranges::any_of(relation->operands, is_seen) &&
            std::ranges::all_of(relation->operands, matters))
          visit(relation.get());
      }
    }
    for (const Defined& input : job_.supplied) {
      const auto shares_block = [&](const Definition* d) {
        return d->statement.quantity.block == input->statement.quantity.block;
      };
      if (matters(input) && std::ranges::any_of(definitions, shares_block)) visit(input.get());
    }
  }

  void visit(const Definition* definition) {
    if (definition == nullptr || !seen_.try_emplace(definition, Entry{is_using_}).second) return;
    for (const Defined& operand : definition->operands) visit(operand.get());
    definitions.push_back(definition);
    if (!definition->relations) return;
    job_.relations.insert(job_.relations.end(), definition->relations->begin(),
                          definition->relations->end());
  }

  BoundJob& job_;
  bool is_using_ = true;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Definition*, Entry> seen_{&arena_};
};

std::size_t index_of(const Defined& input, Reach& reach) {
  return reach[input.get()].input.value();
}

void list_inputs(Reach& reach, Problem& problem) {
  std::size_t uncertain = 0;
  const auto note = [&](const Definition* definition) {
    if (definition == nullptr || definition->statement.kind != Kind::input) return;
    std::optional<std::size_t>& index = reach[definition].input;
    if (index) return;
    index = problem.inputs.size();
    problem.inputs.push_back(quantity_of(*definition, problem.source));
    uncertain += std::max<std::size_t>(definition->statement.quantity.uncertainties.size(), 1);
  };
  problem.inputs.reserve(reach.definitions.size());
  for (const Definition* definition : reach.definitions) {
    note(definition);
    for (const Defined& operand : definition->operands) note(operand.get());
  }
  if (uncertain > limits::inputs) {
    throw Error(fmt::format("the job has {} inputs and components; the limit is {}", uncertain,
                            limits::inputs));
  }
}

/// Of two for one pair, a later line's replaces an earlier line's.
void list_correlations(Reach& reach, Problem& problem) {
  std::map<std::pair<std::size_t, std::size_t>, const Statement*> pairs;
  for (const Definition* definition : reach.definitions) {
    if (definition->statement.kind != Kind::correlation) continue;
    pairs[std::minmax(index_of(definition->operands[0], reach),
                      index_of(definition->operands[1], reach))] = &definition->statement;
  }
  for (const auto& [pair, statement] : pairs) {
    const Statement::Correlation& given = statement->correlation;
    // To type r = 0 is to say that they are independent, with dof of their own.
    if (given.rounding > 0 && given.r.value == 0 && !given.r.is_column()) continue;
    problem.correlations.push_back(
        {pair.first, pair.second, given.r, given.rounding, statement->spot(*statement->text)});
  }
}

/// A complex result is two outputs.
void add_outputs(std::vector<Problem::Output>& outputs, const Defined& definition,
                 Lowering& lowering) {
  const Statement& statement = definition->statement;
  const std::string formula(statement.kind == Kind::input ? statement.name : statement.body);
  const auto [node, unit, typed_unit, imaginary] = lowering.lower_result(definition);
  const std::string name = !statement.name.empty()               ? std::string(statement.name)
                           : statement.kind == Kind::probability ? fmt::format("prob({})", formula)
                                                                 : formula;
  const auto add = [&](NodeId value, Construct part) {
    const auto of = [&](const std::string& text) {
      return part == Construct::none
                 ? text
                 : fmt::format("{}({})", construct_names[std::to_underlying(part)], text);
    };
    outputs.push_back({.name = of(name),
                       .formula = of(formula),
                       .unit = unit,
                       .node = value,
                       .typed_unit = typed_unit,
                       .comparison = statement.comparison,
                       .working = [result = definition.get(), part](bool with_derivatives) {
                         return working_of(*result, with_derivatives, part);
                       }});
  };
  if (imaginary && statement.comparison)
    throw Error(statement.spot(statement.body), "only real values can be compared",
                "compare their re and im");
  add(node, imaginary ? Construct::re : Construct::none);
  if (imaginary) add(*imaginary, Construct::im);
}

/// A job of constants alone has units, unless a number in it may be a measured value.
bool has_units(const Problem& problem, const Reach& reach) {
  constexpr double largest_coefficient = 16;
  bool has_plain_numbers = false;
  for (const NamedQuantity& input : problem.inputs) {
    if (is_constant_of_nature(input.name)) continue;
    if (!input.quantity->unit.dimension.is_number()) return true;
    has_plain_numbers = true;
  }
  for (const Definition* definition : reach.definitions) {
    const Statement& statement = definition->statement;
    if (statement.to && !statement.to->dimension.is_number()) return true;
    for (std::size_t i = 0;
         !has_plain_numbers && !statement.text->empty() && i < statement.expression.size(); ++i) {
      const double number = statement.expression[i].value.value;
      has_plain_numbers = std::isfinite(number) &&
                          (number > largest_coefficient || 2 * number != std::round(2 * number));
    }
  }
  return !has_plain_numbers;
}

NodeId add_free_input(Problem& problem) {
  static const auto free = std::make_shared<const Quantity>(Quantity{.is_free = true});
  problem.inputs.push_back({"", free});
  return problem.graph.input(problem.inputs.size() - 1);
}

/// An average is its first term plus the weighted differences from that, which keeps the digits
/// that all share.
NodeId add_reduction(Problem& problem, Reduction kind, const std::vector<NodeId>& terms,
                     Spot spot) {
  Graph& graph = problem.graph;
  problem.reductions.push_back({kind, terms, problem.inputs.size(), spot});
  NodeId node = add_free_input(problem);
  if (problem.reductions.back().is_over_rows()) return node;
  for (const NodeId term : std::span(terms).subspan(1)) {
    const NodeId difference = graph.apply(Op::subtract, {term, terms[0]}, spot);
    node = graph.apply(
        Op::add, {node, graph.apply(Op::multiply, {add_free_input(problem), difference}, spot)},
        spot);
  }
  return graph.apply(Op::add, {terms[0], node}, spot);
}

bool has_natural_log(const Definition* definition) {
  return std::ranges::contains(definition->statement.expression, Op::log, &Term::op);
}

}  // namespace

NamedQuantity quantity_of(const Definition& input, const std::shared_ptr<const void>& owner) {
  const Statement& statement = input.statement;
  if (statement.quantity.terms.empty())
    return {std::string(statement.name), {owner, &statement.quantity}};
  const auto compiled = std::make_shared<std::pair<std::shared_ptr<const void>, Quantity>>(
      owner, with_formulas(input));
  return {std::string(statement.name), {compiled, &compiled->second}};
}

Problem make_problem(BoundJob bound) {
  const auto kept = std::make_shared<BoundJob>(std::move(bound));
  const BoundJob& job = *kept;
  Problem problem{.source = kept};
  Reach reach(*kept);
  list_inputs(reach, problem);
  list_correlations(reach, problem);
  for (const Defined& input : job.inputs) {
    if (!reach[input.get()].is_used) problem.unused_inputs.emplace_back(input->statement.name);
  }

  Graph& graph = problem.graph;
  Lowering lowering(
      graph,
      [&](const Defined& input) {
        const Quantity& quantity = input->statement.quantity;
        return quantity.is_exact() ? graph.constant(quantity.value.real())
                                   : graph.input(index_of(input, reach));
      },
      has_units(problem, reach));
  std::map<std::pair<Reduction, std::vector<NodeId>>, NodeId> reductions;
  lowering.reduction_node = [&](Reduction kind, const std::vector<NodeId>& terms, Spot spot) {
    const auto [known, is_new] = reductions.try_emplace({kind, terms});
    return is_new ? known->second = add_reduction(problem, kind, terms, spot) : known->second;
  };
  problem.has_natural_log = std::ranges::any_of(reach.definitions, has_natural_log);
  for (const Defined& result : job.results) add_outputs(problem.results, result, lowering);
  for (const Defined& probability : job.probabilities)
    add_outputs(problem.probabilities, probability, lowering);
  for (const Definition* definition : reach.definitions) {
    if (definition->statement.kind != Kind::condition) continue;
    const NodeId node = lowering.lower_terms(*definition).node;
    problem.all_conditions =
        problem.all_conditions ? graph.apply(Op::both, {*problem.all_conditions, node}) : node;
    problem.conditions.emplace_back(definition->statement.body);
  }
  problem.bare_angles = std::move(lowering.bare_angles);
  for (auto* outputs : {&problem.results, &problem.probabilities}) {
    for (Problem::Output& output : *outputs) output.inputs = inputs_of(graph, output.node);
  }
  return with_labelled_errors(std::move(problem), job.labels, job.rows);
}

}  // namespace errprop
