#include "propagation/watched.hpp"

namespace errprop {

namespace {

/// A function of a pure number, as exp or sin is, shows all its shape across a few units.
constexpr Watched::Part few_units{4, 0};
/// A staircase has a step in every unit, and one alone shows at the farthest probe.
constexpr Watched::Part one_step{0.5, 0};
/// A quotient, a power or a logarithm shows its shape as this part changes by more than itself.
constexpr Watched::Part keeps_its_size{0, 1.5};

}  // namespace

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
      watch(b, keeps_its_size);
    } else if (op == Op::pow || op == Op::sqrt || op == Op::cbrt || op == Op::ln || op == Op::log ||
               op == Op::log2 || op == Op::log10) {
      watch(a, keeps_its_size);
    } else if (op >= first_function && about(op).rule == DimensionRule::number) {
      watch(a, about(op).form == Form::stepped ? one_step : few_units);
    }
  }
  watched.program = compile(graph, model.inputs.size(), outputs);
  return watched;
}

}  // namespace errprop
