#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/limits.hpp"
#include "model/lowering.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

/// Everything that a job draws on, in the order written. Relations that earlier results carry
/// with them are added to the job's own.
class Reach {
 public:
  explicit Reach(Job& job) : job_(job) {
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
      return is_seen(d) || d->statement.quantity.min || d->statement.quantity.max;
    };
    for (std::size_t known = 0; known != seen_.size();) {
      known = seen_.size();
      for (const Defined& relation : job.relations) {
        if (std::ranges::any_of(relation->operands, is_seen) &&
            std::ranges::all_of(relation->operands, matters))
          visit(relation);
      }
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

  Job& job_;
  std::unordered_set<const Definition*> seen_;
  std::unordered_set<const Definition*> used_;
};

using InputIndex = std::unordered_map<const Definition*, std::size_t>;

InputIndex list_inputs(const Reach& reach, Model& model) {
  InputIndex index;
  std::size_t uncertain = 0;
  const auto note = [&](const Defined& definition) {
    if (!definition || definition->statement.kind != Kind::input) return;
    if (!index.emplace(definition.get(), model.inputs.size()).second) return;
    model.inputs.push_back(definition);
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
void list_correlations(const Reach& reach, const InputIndex& index, Model& model) {
  std::map<std::pair<std::size_t, std::size_t>, Defined> pairs;
  for (const Defined& definition : reach.definitions) {
    if (definition->statement.kind != Kind::correlation) continue;
    pairs[std::minmax(index.at(definition->operands[0].get()),
                      index.at(definition->operands[1].get()))] = definition;
  }
  // To type r = 0 is to say that they are independent, with dof of their own.
  std::erase_if(pairs, [](const auto& entry) {
    const Statement& statement = entry.second->statement;
    return statement.rounding > 0 && statement.quantity.value.value == 0 &&
           !statement.quantity.has_columns();
  });
  for (auto& [pair, definition] : pairs)
    model.correlations.push_back({pair.first, pair.second, std::move(definition)});
}

}  // namespace

bool is_exact(const Quantity& quantity) {
  const auto is_zero = [](const Number& number) {
    return !number.is_column() && number.value == 0;
  };
  return !quantity.value.is_column() && quantity.readings.empty() && quantity.arguments.empty() &&
         std::ranges::all_of(quantity.uncertainties, [&](const Uncertainty& u) {
           return is_zero(u.plus) && is_zero(u.minus.value_or(Number{}));
         });
}

std::vector<bool> find_correlated(const Model& model) {
  const auto varies = [&](std::size_t i) { return !is_exact(model.inputs[i]->statement.quantity); };
  std::vector<bool> is_correlated(model.inputs.size());
  for (const Model::Correlation& pair : model.correlations) {
    if (varies(pair.a) && varies(pair.b)) is_correlated[pair.a] = is_correlated[pair.b] = true;
  }
  return is_correlated;
}

Model make_model(Job job) {
  Model model{.job = std::move(job)};
  const Reach reach(model.job);
  const InputIndex index = list_inputs(reach, model);
  list_correlations(reach, index, model);
  for (const Defined& input : model.job.inputs) {
    if (!reach.uses(input)) model.unused_inputs.emplace_back(input->statement.name);
  }

  Graph& graph = model.graph;
  Lowering lowering(graph, [&](const Defined& input) {
    const Quantity& quantity = input->statement.quantity;
    return is_exact(quantity) ? graph.constant(quantity.value.value)
                              : graph.input(index.at(input.get()));
  });
  std::vector<NodeId> nodes;
  const auto output_of = [&](const Defined& definition) {
    const Statement& statement = definition->statement;
    const std::string_view formula =
        statement.kind == Kind::input ? statement.name : statement.body;
    const Lowered value = lowering.lower(definition);
    nodes.push_back(statement.to ? lowering.converted(value, *statement.to, statement.spot(formula))
                                 : value.node);
    return Model::Output{
        std::string(statement.name.empty() ? formula : statement.name), std::string(formula),
        statement.to ? statement.to->text : value.dimension.si_unit(), nodes.back()};
  };
  for (const Defined& result : model.job.results) model.results.push_back(output_of(result));
  for (const Defined& probability : model.job.probabilities) {
    Model::Output& output = model.probabilities.emplace_back(output_of(probability));
    if (probability->statement.name.empty()) output.name = fmt::format("prob({})", output.formula);
  }
  for (const Defined& definition : reach.definitions) {
    if (definition->statement.kind != Kind::condition) continue;
    const NodeId node = lowering.lower(definition).node;
    if (model.conditions.empty()) {
      nodes.push_back(node);
    } else {
      nodes.back() = graph.apply(Op::both, {nodes.back(), node});
    }
    model.conditions.emplace_back(definition->statement.body);
  }

  for (Model::Output& result : model.results) {
    result.program = compile(graph, model.inputs.size(), {result.node});
    result.pairs = coupled_inputs(result.program);
  }
  model.sampled = nodes.size() == 1 && model.results.size() == 1
                      ? model.results[0].program
                      : compile(graph, model.inputs.size(), nodes);
  return model;
}

}  // namespace errprop
