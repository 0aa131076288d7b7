#include "model/model.hpp"

namespace errprop {

Model::Model(Problem problem) : Problem(std::move(problem)) {
  std::vector<NodeId> nodes;
  for (const Problem::Output& result : Problem::results) {
    Output& output =
        results.emplace_back(Output{result, compile(graph, inputs.size(), {result.node})});
    output.pairs = coupled_inputs(output.program);
    nodes.push_back(result.node);
  }
  for (const Problem::Output& probability : probabilities) nodes.push_back(probability.node);
  if (all_conditions) nodes.push_back(*all_conditions);
  sampled = compile(graph, inputs.size(), nodes);
}

}  // namespace errprop
