#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "errprop/error.hpp"
#include "formula/quad_kernels.hpp"
#include "simd/operations.hpp"

namespace errprop {

using NodeId = std::uint32_t;

struct Routine;

/// A `solve` or an `integral`; see implicit/routine.hpp.
struct Call {
  std::shared_ptr<const Routine> routine;
  std::vector<NodeId> arguments;
};

struct Node {
  Op op;
  std::array<NodeId, 3> operands{};  ///< for an input, its index; for an anchor, its angle
  Bounded constant;
  Spot spot;  ///< where it was first written
  std::shared_ptr<const Call> call;

  /// The nodes that it is computed from.
  [[nodiscard]] std::span<const NodeId> uses() const {
    if (call) return call->arguments;
    return std::span(operands).first(is_leaf(op) ? 0 : about(op).operands);
  }
};

/// All the formulas of a job, each node after its operands. Constants are folded in quadruple
/// precision, equal parts are
/// shared and small powers become products. Nothing is reassociated, since that loses digits.
class Graph {
 public:
  NodeId input(std::size_t index);
  NodeId constant(Real value);
  NodeId folded(const Bounded& value) { return add({Op::constant, {}, value}); }
  NodeId apply(Op op, std::array<NodeId, 3> operands, Spot spot = {});
  NodeId call(Call call, Spot spot);
  /// A new one each time.
  NodeId variable();

  /// Add an operation of another graph, with `node_for(id)` for each node that it uses there.
  NodeId add_like(const Node& node, const std::function<NodeId(NodeId)>& node_for);

  /// Add a formula of another graph, whose input i becomes `places[i]`.
  NodeId copy(const Graph& other, NodeId formula, const std::vector<std::size_t>& places);

  /// Add all of another graph, with `input_node` for each input and constants folded anew. Returns
  /// what has become of each node.
  std::vector<NodeId> rebuild(const Graph& other,
                              const std::function<NodeId(std::size_t)>& input_node);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::optional<double> constant_value(NodeId id) const;

  bool is_extended = false;  ///< to be evaluated in quadruple precision

 private:
  NodeId add(const Node& node);
  NodeId& place_of(const Node& node);
  NodeId whole_power(NodeId base, int exponent, Spot spot);

  std::vector<Node> nodes_;
  /// A hash table of the nodes, with open addressing. It is at most half full.
  std::vector<NodeId> table_;
};

/// A graph that holds one formula.
struct Formula {
  Graph graph;
  NodeId node = 0;
};

/// One operation on single numbers, by the same kernel that does blocks of them.
double apply_once(Op op, const std::array<double, 3>& operands);

/// The operations that a formula is made of, from the last to the first.
std::vector<NodeId> parts_of(const Graph& graph, NodeId formula);

/// The inputs that a formula uses, ascending.
std::vector<std::size_t> inputs_of(const Graph& graph, NodeId formula);

/// The value of each node up to `last` at one point, in quadruple precision.
std::vector<Quad> precise_values(const Graph& graph, NodeId last, std::span<const double> inputs);

/// Likewise in the precision of the graph. Slow: it serves messages and extended jobs.
std::vector<double> node_values(const Graph& graph, NodeId last, std::span<const double> inputs);

/// The error for a formula that has no finite value at `inputs`, marking where that starts.
Error no_value_error(const Graph& graph, NodeId formula, std::span<const double> inputs);

}  // namespace errprop
