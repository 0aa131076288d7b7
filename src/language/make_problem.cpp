#include "language/make_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "errprop/limits.hpp"
#include "language/lowering.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

/// Everything that a job draws on, in the order written. Relations that earlier results carry
/// with them are added to the job's own.
class Reach {
 public:
  explicit Reach(BoundJob& job) : job_(job) {
    for (const auto* list : {&job.results, &job.probabilities}) {
      for (const Defined& definition : *list) visit(definition);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t i = 0; i < job.relations.size(); ++i) {
      if (job.relations[i]->statement.kind == Kind::condition) visit(Defined(job.relations[i]));
    }
    used_ = seen_;
    // A bound on an input that is only correlated with the job's still moves them.
    for (const Defined& input : job.inputs) visit(input);
    const auto is_seen = [&](const Defined& d) { return seen_.contains(d.get()); };
    const auto matters = [&](const Defined& d) {
      return is_seen(d) || d->statement.quantity.has_bounds();
    };
    for (std::size_t known = 0; known != seen_.size();) {
      known = seen_.size();
      for (const Defined& relation : job.relations) {
        if (std::ranges::any_of(relation->operands, is_seen) &&
            std::ranges::all_of(relation->operands, matters))
          visit(relation);
      }
    }
    for (const Defined& input : job.supplied) {
      const auto shares_block = [&](const Defined& d) {
        return d->statement.quantity.block == input->statement.quantity.block;
      };
      if (matters(input) && std::ranges::any_of(definitions, shares_block)) visit(input);
    }
    std::ranges::sort(definitions, {}, &Definition::order);
  }

  [[nodiscard]] bool uses(const Defined& definition) const {
    return used_.contains(definition.get());
  }

  std::vector<Defined> definitions;

 private:
  void visit(const Defined& definition) {
    if (!definition || !seen_.insert(definition.get()).second) return;
    definitions.push_back(definition);
    for (const Defined& operand : definition->operands) visit(operand);
    if (!definition->relations) return;
    job_.relations.insert(job_.relations.end(), definition->relations->begin(),
                          definition->relations->end());
  }

  BoundJob& job_;
  std::unordered_set<const Definition*> seen_;
  std::unordered_set<const Definition*> used_;
};

using InputIndex = std::unordered_map<const Definition*, std::size_t>;

InputIndex list_inputs(const Reach& reach, Problem& problem) {
  InputIndex index;
  std::size_t uncertain = 0;
  const auto note = [&](const Defined& definition) {
    if (!definition || definition->statement.kind != Kind::input) return;
    if (!index.try_emplace(definition.get(), problem.inputs.size()).second) return;
    problem.inputs.push_back(quantity_of(definition));
    uncertain += std::max<std::size_t>(definition->statement.quantity.uncertainties.size(), 1);
  };
  for (const Defined& definition : reach.definitions) {
    note(definition);
    std::ranges::for_each(definition->operands, note);
  }
  if (uncertain > limits::inputs) {
    throw Error(fmt::format("the job has {} inputs and components; the limit is {}", uncertain,
                            limits::inputs));
  }
  return index;
}

/// Of two for one pair, a later line's replaces an earlier line's.
void list_correlations(const Reach& reach, const InputIndex& index, Problem& problem) {
  std::map<std::pair<std::size_t, std::size_t>, const Statement*> pairs;
  for (const Defined& definition : reach.definitions) {
    if (definition->statement.kind != Kind::correlation) continue;
    pairs[std::minmax(index.at(definition->operands[0].get()),
                      index.at(definition->operands[1].get()))] = &definition->statement;
  }
  for (const auto& [pair, statement] : pairs) {
    const Statement::Correlation& given = statement->correlation;
    // To type r = 0 is to say that they are independent, with dof of their own.
    if (given.rounding > 0 && given.r.value == 0 && !given.r.is_column()) continue;
    problem.correlations.push_back(
        {pair.first, pair.second, given.r, given.rounding, statement->spot(*statement->text)});
  }
}

Problem::Output output_of(const Defined& definition, Lowering& lowering) {
  const Statement& statement = definition->statement;
  const std::string_view formula = statement.kind == Kind::input ? statement.name : statement.body;
  const Lowered value = lowering.lower(definition);
  const std::string name = !statement.name.empty()               ? std::string(statement.name)
                           : statement.kind == Kind::probability ? fmt::format("prob({})", formula)
                                                                 : std::string(formula);
  if (!statement.to)
    return {name, std::string(formula), value.units.dimension.si_unit(), value.node};
  return {name, std::string(formula), statement.to->text,
          lowering.converted(value, *statement.to, statement.spot(formula))};
}

Formula log_density_of(const Definition& input) {
  Formula formula;
  Lowering lowering(formula.graph, [&](const Defined& other) {
    if (!other) return formula.graph.input(0);
    if (!other->statement.quantity.is_exact()) {
      throw Error(input.statement.quantity.spot,
                  fmt::format("a log density has one variable, so '{}' must be exact",
                              other->statement.name));
    }
    return formula.graph.constant(other->statement.quantity.value.value);
  });
  formula.node = lowering.lower_terms(input).node;
  return formula;
}

}  // namespace

NamedQuantity quantity_of(const Defined& input) {
  const Statement& statement = input->statement;
  if (statement.quantity.log_density_terms.empty())
    return {std::string(statement.name), {input, &statement.quantity}};
  const auto compiled = std::make_shared<std::pair<Defined, Quantity>>(input, statement.quantity);
  compiled->second.log_density = std::make_shared<const Formula>(log_density_of(*input));
  return {std::string(statement.name), {compiled, &compiled->second}};
}

Problem make_problem(BoundJob job) {
  Problem problem;
  const Reach reach(job);
  const InputIndex index = list_inputs(reach, problem);
  list_correlations(reach, index, problem);
  for (const Defined& input : job.inputs) {
    if (!reach.uses(input)) problem.unused_inputs.emplace_back(input->statement.name);
  }

  Graph& graph = problem.graph;
  Lowering lowering(graph, [&](const Defined& input) {
    const Quantity& quantity = input->statement.quantity;
    return quantity.is_exact() ? graph.constant(quantity.value.value)
                               : graph.input(index.at(input.get()));
  });
  for (const Defined& result : job.results) problem.results.push_back(output_of(result, lowering));
  for (const Defined& probability : job.probabilities)
    problem.probabilities.push_back(output_of(probability, lowering));
  for (const Defined& definition : reach.definitions) {
    if (definition->statement.kind != Kind::condition) continue;
    const NodeId node = lowering.lower(definition).node;
    problem.all_conditions =
        problem.all_conditions ? graph.apply(Op::both, {*problem.all_conditions, node}) : node;
    problem.conditions.emplace_back(definition->statement.body);
  }
  for (auto* outputs : {&problem.results, &problem.probabilities}) {
    for (Problem::Output& output : *outputs) output.inputs = inputs_of(graph, output.node);
  }
  problem.source = std::make_shared<const BoundJob>(std::move(job));
  return problem;
}

}  // namespace errprop
