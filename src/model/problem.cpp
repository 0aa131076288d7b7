#include "model/problem.hpp"

#include <algorithm>
#include <utility>

namespace errprop {
namespace {

/// A bound on an input that is only correlated with the used ones still moves them.
void add_bounded_partners(const Problem& problem, std::vector<bool>& is_used) {
  const auto matters = [&](std::size_t i) {
    return is_used[i] || problem.inputs[i].quantity->has_bounds();
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for_each_link(problem, matters, [&](std::size_t a, std::size_t b) {
      if (is_used[a] != is_used[b]) is_used[a] = is_used[b] = has_grown = true;
    });
  }
}

}  // namespace

Problem part_for(const Problem& problem, const Problem::Output& output, bool is_probability) {
  std::vector<bool> is_used(problem.inputs.size());
  for (const NodeId node : {output.node, problem.all_conditions.value_or(output.node)}) {
    for (const std::size_t i : inputs_of(problem.graph, node)) is_used[i] = true;
  }
  add_bounded_partners(problem, is_used);

  Problem part{.conditions = problem.conditions, .source = problem.source};
  std::vector<std::size_t> places(is_used.size());
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    places[i] = part.inputs.size();
    if (is_used[i]) part.inputs.push_back(problem.inputs[i]);
  }
  for (const auto& [a, b, r, rounding, spot] : problem.correlations) {
    if (is_used[a] && is_used[b])
      part.correlations.push_back({places[a], places[b], r, rounding, spot});
  }
  for (Problem::Reduced reduced : problem.reductions) {
    if (!is_used[reduced.input] || reduced.is_over_rows()) continue;
    for (NodeId& term : reduced.terms) term = part.graph.copy(problem.graph, term, places);
    reduced.input = places[reduced.input];
    part.reductions.push_back(std::move(reduced));
  }
  Problem::Output& own = (is_probability ? part.probabilities : part.results).emplace_back(output);
  own.node = part.graph.copy(problem.graph, output.node, places);
  for (std::size_t& input : own.inputs) input = places[input];
  if (problem.all_conditions)
    part.all_conditions = part.graph.copy(problem.graph, *problem.all_conditions, places);
  return part;
}

void carry_formulas(const Problem& from, Problem& to,
                    const std::vector<std::optional<std::size_t>>& places,
                    const std::function<NodeId(std::size_t)>& input_node) {
  const std::vector<NodeId> nodes = to.graph.rebuild(from.graph, input_node);
  for (Problem::Correlation pair : from.correlations) {
    const auto a = places[pair.a];
    const auto b = places[pair.b];
    if (!a || !b) continue;
    std::tie(pair.a, pair.b) = std::minmax(*a, *b);
    to.correlations.push_back(std::move(pair));
  }
  for (Problem::Reduced reduced : from.reductions) {
    const auto place = places[reduced.input];
    if (!place) continue;
    reduced.input = *place;
    for (NodeId& term : reduced.terms) term = nodes[term];
    to.reductions.push_back(std::move(reduced));
  }
  to.results = from.results;
  to.probabilities = from.probabilities;
  for (auto* outputs : {&to.results, &to.probabilities}) {
    for (Problem::Output& output : *outputs)
      output.inputs = inputs_of(to.graph, output.node = nodes[output.node]);
  }
  if (from.all_conditions) to.all_conditions = nodes[*from.all_conditions];
  to.conditions = from.conditions;
  to.has_natural_log = from.has_natural_log;
  to.bare_angles = from.bare_angles;
  to.source = from.source;
}

NodeId add_input(Problem& problem, std::string name, Quantity quantity) {
  problem.inputs.push_back(
      {std::move(name), std::make_shared<const Quantity>(std::move(quantity))});
  return problem.graph.input(problem.inputs.size() - 1);
}

std::vector<bool> find_correlated(const Problem& problem) {
  std::vector<bool> is_correlated(problem.inputs.size());
  for_each_link(
      problem, [&](std::size_t i) { return !problem.inputs[i].quantity->is_exact(); },
      [&](std::size_t a, std::size_t b) { is_correlated[a] = is_correlated[b] = true; });
  return is_correlated;
}

}  // namespace errprop
