#include "table/watched.hpp"

namespace errprop {

Watched watched_parts(const Model& model) {
  Graph graph = model.graph;
  std::vector<NodeId> outputs{model.results[0].node};
  Watched watched;
  const auto watch = [&](NodeId node, Watched::Part part) {
    if (graph.constant_value(node)) return;
    outputs.push_back(node);
    watched.parts.push_back(part);
  };
  for (const NodeId id : parts_of(graph, outputs[0])) {
    const Op op = graph[id].op;
    const auto [a, b, c] = graph[id].operands;
    if (op == Op::divide) {
      watch(b, {0, 2});
    } else if (op == Op::min || op == Op::max || (op >= Op::less && op <= Op::not_equal)) {
      watch(graph.apply(Op::subtract, {a, b}), {0, 1});
    } else if (op == Op::abs || op == Op::sign) {
      watch(a, {0, 1});
    } else if (op == Op::pow || op == Op::sqrt || op == Op::cbrt || op == Op::ln || op == Op::log ||
               op == Op::log2 || op == Op::log10) {
      watch(a, {0, 2});
    } else if (op >= first_function && about(op).rule == DimensionRule::number) {
      watch(a, {4, 0});
    }
  }
  watched.program = compile(graph, model.inputs.size(), outputs);
  return watched;
}

}  // namespace errprop
