#include "implicit/routine.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace errprop {
namespace {

using Part = Routine::Part;

/// What to watch of one operation; it may add a node.
std::vector<std::pair<NodeId, Part>> watched_by(Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  const auto [a, b, c] = graph[id].operands;
  if ((op >= Op::less && op <= Op::not_equal) || op == Op::min || op == Op::max)
    return {{graph.apply(Op::subtract, {a, b}), Part::factor}};
  switch (op) {
    case Op::exp:
    case Op::expm1:
    case Op::sinh:
    case Op::cosh:
    case Op::tanh:
    case Op::erf:
    case Op::erfc: return {{a, Part::exponent}};
    case Op::pow:
      if (graph.constant_value(b)) return {{a, Part::factor}};
      return {{a, Part::factor},
              {graph.apply(Op::multiply, {b, graph.apply(Op::ln, {a})}), Part::exponent}};
    case Op::divide:
      if (graph[b].op == Op::sqrt) return {};  // whose operand is watched
      return {{b, Part::factor}};
    case Op::sqrt:
    case Op::cbrt:
    case Op::ln:
    case Op::log:
    case Op::log2:
    case Op::log10:
    case Op::abs:
    case Op::sign: return {{a, Part::factor}};
    case Op::hypot: return {{id, Part::factor}};
    case Op::floor:
    case Op::ceil:
    case Op::round:  // this changes its sign at every step
      return {{graph.apply(op == Op::round ? Op::cos : Op::sin,
                           {graph.apply(Op::multiply, {a, graph.constant(Real::of(quad_pi))})}),
               Part::factor}};
    default: return {};
  }
}

/// exp(a) − 1 rounds to 0 for small a, which would give Planck's law a pole beside its limit.
NodeId with_expm1(Graph& graph, NodeId id) {
  const Node node = graph[id];
  for (const std::size_t side : {0, 1}) {
    const NodeId power = node.operands[side];
    if (node.op != Op::subtract || graph[power].op != Op::exp ||
        graph.constant_value(node.operands[1 - side]) != 1.0)
      continue;
    const NodeId less_one = graph.apply(Op::expm1, {graph[power].operands[0]}, node.spot);
    return side == 0 ? less_one : graph.apply(Op::negate, {less_one}, node.spot);
  }
  return id;
}

bool has_exponential(const Graph& graph, NodeId formula) {
  return std::ranges::any_of(parts_of(graph, formula), [&](NodeId id) {
    return std::ranges::contains(std::array{Op::exp, Op::expm1, Op::sinh, Op::cosh}, graph[id].op);
  });
}

}  // namespace

bool has_variable(const Graph& graph, NodeId formula) {
  const auto is_variable = [&](NodeId id) { return graph[id].op == Op::variable; };
  return is_variable(formula) || std::ranges::any_of(parts_of(graph, formula), [&](NodeId id) {
           return std::ranges::any_of(graph[id].uses(), is_variable);
         });
}

NodeId add_call(Graph& graph, Routine routine, NodeId formula, NodeId variable,
                std::array<NodeId, 2> limits, Spot spot) {
  Graph inner;
  Call call{.arguments = {limits[0], limits[1]}};
  std::map<NodeId, NodeId> moving{{variable, inner.input(0)}};
  const auto inner_node = [&](NodeId id) {
    if (moving.contains(id)) return moving[id];
    if (graph.constant_value(id)) return inner.folded(graph[id].constant);
    auto argument = std::ranges::find(call.arguments.begin() + 2, call.arguments.end(), id);
    if (argument == call.arguments.end()) argument = call.arguments.insert(argument, id);
    return inner.input(argument - call.arguments.begin() - 1);
  };
  for (const NodeId id : parts_of(graph, formula) | std::views::reverse) {
    const Node& node = graph[id];
    if (std::ranges::none_of(node.uses(), [&](NodeId used) { return moving.contains(used); }))
      continue;
    const NodeId copy = with_expm1(inner, inner.add_like(node, inner_node));
    moving[id] = copy;
  }

  std::vector outputs{inner_node(formula)};
  for (const NodeId id : parts_of(inner, outputs[0])) {
    for (auto [node, part] : watched_by(inner, id)) {
      if (part == Part::factor && has_exponential(inner, node)) part = Part::growing_factor;
      const std::vector<std::size_t> inputs = inputs_of(inner, node);
      const auto is_same = [&](const auto& known) { return known == std::tuple(node, part); };
      if (inputs.empty() || inputs[0] != 0 ||
          std::ranges::any_of(std::views::zip(outputs | std::views::drop(1), routine.parts),
                              is_same))
        continue;
      outputs.push_back(node);
      routine.parts.push_back(part);
    }
  }
  routine.program = compile(inner, call.arguments.size() - 1, outputs);
  routine.quick_program = with_fast_functions(routine.program);
  call.routine = std::make_shared<const Routine>(std::move(routine));
  return graph.call(std::move(call), spot);
}

}  // namespace errprop
