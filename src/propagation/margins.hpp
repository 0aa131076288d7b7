#pragma once

// Conditions as numbers, which say how far each is from changing.

#include <vector>

#include "formula/graph.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

/// Add a node that is positive where `condition` is true, and grows towards there.
NodeId margin_of(Graph& graph, NodeId condition);

/// One that is positive wherever `margin` is not.
NodeId opposite_of(Graph& graph, NodeId margin);

/// That of an event among the draws that meet the conditions and the population's bounds.
NodeId margin_among_kept(Graph& graph, NodeId margin, std::optional<NodeId> conditions,
                         const Population& population);

/// A place where a formula goes one of two ways: a condition, a min, an abs, a floor and the like.
struct Branch {
  NodeId node;
  NodeId margin;  ///< whose sign says which
};

[[nodiscard]] bool is_branch(Op op);
[[nodiscard]] bool is_kinked(const Graph& graph, NodeId formula);

/// Those of a formula that some input moves, jumps first. Their margins are added to the graph.
std::vector<Branch> branches_of(Graph& graph, NodeId formula);

}  // namespace errprop
