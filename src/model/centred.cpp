#include "model/centred.hpp"

#include <cmath>

namespace errprop {

Model centred(const Model& model, const Joint& joint) {
  Problem problem = model;  // NOLINT(cppcoreguidelines-slicing)
  Graph& graph = problem.graph = {};
  graph.is_extended = true;
  const auto input_node = [&](std::size_t i) {
    const Input& input = joint.inputs[i];
    if (input.components.empty())
      return graph.constant(Real::of(input.origin + input.summary.value));
    return graph.apply(Op::add, {graph.constant(Real::of(input.origin)), graph.input(i)});
  };
  const std::vector<NodeId> nodes = graph.rebuild(model.graph, input_node);
  for (auto* outputs : {&problem.results, &problem.probabilities}) {
    for (Problem::Output& output : *outputs) output.node = nodes[output.node];
  }
  if (problem.all_conditions) problem.all_conditions = nodes[*problem.all_conditions];

  const std::vector<Quad> values = precise_values(graph, graph.size() - 1, joint.values);
  for (Problem::Output& result : problem.results) {
    if (!std::isfinite(static_cast<double>(values[result.node]))) continue;
    result.origin = values[result.node];
    result.node = graph.apply(Op::subtract, {result.node, graph.constant(Real::of(result.origin))});
  }
  return Model(std::move(problem));
}

}  // namespace errprop
