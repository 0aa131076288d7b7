#include "propagation/margins.hpp"
#include <algorithm>
#include <cmath>
#include <limits>

namespace errprop {
namespace {

constexpr double least = std::numeric_limits<double>::min();

bool is_logical(Op op) { return op >= Op::less && op <= Op::either; }

bool is_staircase(Op op) { return op == Op::floor || op == Op::ceil || op == Op::round; }

NodeId margin_of_branch(Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  const auto [a, b, c] = graph[id].operands;
  if (is_logical(op)) return margin_of(graph, id);
  if (is_staircase(op))  // which changes its sign at every step
    return graph.apply(op == Op::round ? Op::cos : Op::sin,
                       {graph.apply(Op::multiply, {a, graph.constant(Real::of(quad_pi))})});
  return about(op).operands == 1 ? a : graph.apply(Op::subtract, {a, b});
}

}  // namespace

NodeId margin_of(Graph& graph, NodeId condition) {
  const Op op = graph[condition].op;
  const auto [a, b, c] = graph[condition].operands;

  const auto or_equal = [&](NodeId margin) {
    return graph.apply(Op::add, {margin, graph.constant({2 * least})});
  };
  const auto distance = [&] {
    return graph.apply(
        Op::abs,
        {graph.apply(Op::subtract, {graph[condition].operands[0], graph[condition].operands[1]})});
  };
  switch (op) {
    case Op::greater: return graph.apply(Op::subtract, {a, b});
    case Op::less: return graph.apply(Op::subtract, {b, a});
    case Op::greater_equal: return or_equal(graph.apply(Op::subtract, {a, b}));
    case Op::less_equal: return or_equal(graph.apply(Op::subtract, {b, a}));
    case Op::equal: return or_equal(graph.apply(Op::negate, {distance()}));
    case Op::not_equal: return distance();
    case Op::both: return graph.apply(Op::min, {margin_of(graph, a), margin_of(graph, b)});
    case Op::either: return graph.apply(Op::max, {margin_of(graph, a), margin_of(graph, b)});
    default: return graph.apply(Op::abs, {condition});
  }
}

NodeId opposite_of(Graph& graph, NodeId margin) {
  return graph.apply(Op::subtract, {graph.constant({least}), margin});
}

NodeId margin_among_kept(Graph& graph, NodeId margin, std::optional<NodeId> conditions,
                         const Population& population) {
  const auto require = [&](NodeId other) { margin = graph.apply(Op::min, {margin, other}); };
  if (conditions) require(margin_of(graph, *conditions));
  for (const auto& [input, bounds] : population.cuts) {
    if (std::isfinite(bounds.low))
      require(graph.apply(Op::subtract, {graph.input(input), graph.constant({bounds.low})}));
    if (std::isfinite(bounds.high))
      require(graph.apply(Op::subtract, {graph.constant({bounds.high}), graph.input(input)}));
  }
  return margin;
}

bool is_branch(Op op) {
  return is_logical(op) || op == Op::min || op == Op::max || op == Op::abs || op == Op::sign ||
         is_staircase(op);
}

std::vector<Branch> branches_of(Graph& graph, NodeId formula) {
  std::vector<Branch> branches;
  for (const NodeId id : parts_of(graph, formula)) {
    if (!is_branch(graph[id].op)) continue;
    const NodeId margin = margin_of_branch(graph, id);
    if (!graph.constant_value(margin) && std::ranges::count(branches, margin, &Branch::margin) == 0)
      branches.push_back({id, margin});
  }
  std::stable_partition(branches.begin(), branches.end(), [&](const Branch& branch) {
    return about(graph[branch.node].op).form == Form::stepped;
  });
  return branches;
}

}  // namespace errprop
