#include "model/model.hpp"

namespace errprop {

Model::Model(Problem problem)
    : Problem(std::move(problem)), program(compile(graph, inputs.size(), output_nodes())) {}

std::vector<NodeId> Model::result_nodes() const {
  std::vector<NodeId> nodes;
  nodes.reserve(results.size());
  for (const Output& result : results) nodes.push_back(result.node);
  return nodes;
}

Program Model::program_of(std::span<const std::size_t> some_results) const {
  std::vector<NodeId> nodes;
  for (const std::size_t r : some_results) nodes.push_back(results[r].node);
  if (all_conditions) nodes.push_back(*all_conditions);
  return compile(graph, inputs.size(), nodes);
}

std::vector<NodeId> Model::output_nodes() const {
  std::vector<NodeId> nodes = result_nodes();
  for (const Output& probability : probabilities) nodes.push_back(probability.node);
  if (all_conditions) nodes.push_back(*all_conditions);
  return nodes;
}

}  // namespace errprop
