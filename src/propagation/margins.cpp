#include "propagation/margins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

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

/// Of a comparison between two plain numbers.
NodeId margin_of_comparison(Graph& graph, Op op, NodeId a, NodeId b) {
  const auto or_equal = [&](NodeId margin) {
    return graph.apply(Op::add, {margin, graph.constant({2 * least})});
  };
  const auto distance = [&] { return graph.apply(Op::abs, {graph.apply(Op::subtract, {a, b})}); };
  switch (op) {
    case Op::greater: return graph.apply(Op::subtract, {a, b});
    case Op::less: return graph.apply(Op::subtract, {b, a});
    case Op::greater_equal: return or_equal(graph.apply(Op::subtract, {a, b}));
    case Op::less_equal: return or_equal(graph.apply(Op::subtract, {b, a}));
    case Op::equal: return or_equal(graph.apply(Op::negate, {distance()}));
    default: return distance();
  }
}

/// A count of conditions is flat between its steps, so its own value shows no way to a threshold.
/// It is split into its cases instead: (a>4)+(b>4) is 2 where min(a-4, b-4) is positive.
class CaseSplitter {
 public:
  explicit CaseSplitter(Graph& graph) : graph_(graph) {}

  NodeId run(NodeId condition) {
    const std::vector<NodeId> parts = parts_of(graph_, condition);
    for (const NodeId part : std::views::reverse(parts)) split(part);
    return truth_of(condition);
  }

 private:
  /// The margin of each value that a node takes; nullopt where it always does.
  using Cases = std::map<NodeId, std::optional<NodeId>>;
  /// Past this many a node stays whole, since a count of n takes n² operations.
  static constexpr std::size_t most_cases = 64;

  Cases cases_of(NodeId id) {
    if (const auto found = cases_.find(id); found != cases_.end()) return found->second;
    if (!margins_.contains(id)) return {{id, std::nullopt}};
    return {{graph_.constant({1}), margins_[id]},
            {graph_.constant({0}), opposite_of(graph_, margins_[id])}};
  }

  std::optional<NodeId> both(std::optional<NodeId> a, std::optional<NodeId> b) {
    return a && b ? graph_.apply(Op::min, {*a, *b}) : a ? a : b;
  }

  void add(Cases& cases, NodeId value, std::optional<NodeId> when) {
    const auto [known, is_new] = cases.emplace(value, when);
    if (!is_new && when)
      known->second = graph_.apply(Op::any_margin, {known->second.value(), *when});
  }

  NodeId truth_of(NodeId id) {
    return margins_.contains(id) ? margins_[id] : compare(Op::not_equal, id, graph_.constant({0}));
  }

  NodeId compare(Op op, NodeId left, NodeId right) {
    std::optional<NodeId> any;
    const Cases rights = cases_of(right);
    for (const auto& [a, when_a] : cases_of(left)) {
      for (const auto& [b, when_b] : rights) {
        const std::optional<NodeId> when = both(when_a, when_b);
        const NodeId own = margin_of_comparison(graph_, op, a, b);
        const std::optional<double> fixed = graph_.constant_value(own);
        if (fixed && !(*fixed > 0)) continue;
        const NodeId margin = fixed && when ? *when : both(when, own).value();
        any = any ? graph_.apply(Op::any_margin, {*any, margin}) : margin;
      }
    }
    return any ? *any : graph_.constant({-1});
  }

  void split(NodeId id) {
    const Op op = graph_[id].op;
    const auto [a, b, c] = graph_[id].operands;
    if (is_logical(op)) {
      margins_[id] = op < Op::both ? compare(op, a, b)
                                   : graph_.apply(op == Op::both ? Op::min : Op::any_margin,
                                                  {truth_of(a), truth_of(b)});
      return;
    }
    Cases cases;
    const auto has_cases = [&](NodeId x) { return cases_.contains(x) || margins_.contains(x); };
    const bool is_binary = about(op).operands == 2;
    if (op == Op::select) {
      const NodeId taken = truth_of(a);
      for (const auto& [value, when] : cases_of(b)) add(cases, value, both(taken, when));
      for (const auto& [value, when] : cases_of(c))
        add(cases, value, both(opposite_of(graph_, taken), when));
    } else if (op != Op::atan2 && op != Op::routine &&
               (has_cases(a) || (is_binary && has_cases(b)))) {
      const Cases rights = is_binary ? cases_of(b) : Cases{{0, std::nullopt}};
      for (const auto& [x, when_x] : cases_of(a)) {
        for (const auto& [y, when_y] : rights)
          add(cases, graph_.apply(op, {x, y}), both(when_x, when_y));
      }
    }
    if (cases.size() > 1 && cases.size() <= most_cases) cases_[id] = std::move(cases);
  }

  Graph& graph_;
  std::map<NodeId, NodeId> margins_;  ///< of the conditions
  std::map<NodeId, Cases> cases_;     ///< of the numbers that have several
};

}  // namespace

NodeId margin_of(Graph& graph, NodeId condition) { return CaseSplitter(graph).run(condition); }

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
  return is_logical(op) || op == Op::min || op == Op::max || op == Op::any_margin ||
         op == Op::abs || op == Op::sign || is_staircase(op);
}

bool is_kinked(const Graph& graph, NodeId formula) {
  return std::ranges::any_of(parts_of(graph, formula),
                             [&](NodeId id) { return is_branch(graph[id].op); });
}

std::vector<Branch> branches_of(Graph& graph, NodeId formula) {
  std::vector<Branch> branches;
  for (const NodeId id : parts_of(graph, formula)) {
    if (!is_branch(graph[id].op)) continue;
    const NodeId margin = margin_of_branch(graph, id);
    if (!graph.constant_value(margin) && !std::ranges::contains(branches, margin, &Branch::margin))
      branches.push_back({id, margin});
  }
  std::ranges::stable_partition(branches, [&](const Branch& branch) {
    return about(graph[branch.node].op).form == Form::stepped;
  });
  return branches;
}

}  // namespace errprop
