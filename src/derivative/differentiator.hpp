#pragma once

// Derivatives of a graph: finite differences on each operation, joined by the chain rule.
//
// To difference a whole formula takes two runs of it for each input, and a step that suits all of
// it. One operation has a step that suits it alone (derivative/stencil.hpp), and the chain rule
// then gives the slopes in all inputs from one pass backwards. So 1,000 shares x/Σx cost no more
// than their million slopes. A sum or a product is straight in each operand, so its difference
// quotient is the same for every step, and is simply written down.
//
// The chain rule fails where an operation has no derivative, though the formula may have one, as
// abs(x)^2 has at 0. Such a point is marked, and its formula is differenced as one piece
// (derivative/partials.hpp). So is one whose curvature passes through a root or an integral.

#include <map>
#include <span>
#include <vector>

#include "derivative/call_slopes.hpp"
#include "derivative/stencil.hpp"
#include "formula/graph.hpp"

namespace errprop {

/// Some points side by side: the value of input i at point k is `values[i * stride + k]`.
struct Points {
  const double* values;
  const double* sigmas;  ///< only inputs for which this isn't 0 are differentiated
  std::size_t stride;
  std::size_t size;  ///< 1, or a multiple of `simd::lanes`
  /// For one point, the value of each node, where more digits than a double has went into those.
  const double* node_values = nullptr;
};

class Differentiator {
 public:
  struct Wanted {
    bool errors = true;
    bool curvature = true;  ///< for `hessian_product`
    /// Without it there are only values and slopes, which mean something only where none of those
    /// is 0 or NaN.
    bool motion = true;
    bool any_size = false;  ///< let slopes underflow beside huge values, rather than mark the point
    bool rounded_inputs = false;  ///< count the rounding of their decimal text as noise
  };

  /// For up to `width` points at a time. Each thread needs its own.
  Differentiator(const Graph& graph, std::span<const NodeId> outputs, std::size_t width);

  /// Evaluate every operation, and difference it.
  void run(const Points& points, Wanted wanted);

  /// Join the slopes by the chain rule, from one output back to the inputs.
  void differentiate(NodeId output);

  /// What is known of each node, as an array over the points.
  enum Field : std::size_t {
    value,
    /// 0 where the node stays put as the inputs move, 1 where it moves smoothly, and NaN where
    /// the chain rule fails.
    motion,
    slope,                    ///< in each of its two operands
    adjoint = slope + 2,      ///< ∂output/∂node
    noise,                    ///< a bound on the rounding error of its value, and then a sample
    slope_error = noise + 2,  ///< in each operand
    adjoint_error = slope_error + 2,  ///< a bound, and then a sample
    curvature =
        adjoint_error + 2,  ///< in the first operand twice, in both, and in the second twice
    curvature_error = curvature + 3,  ///< in each operand
    field_count = curvature_error + 2
  };
  [[nodiscard]] const double* at(NodeId node, std::size_t field) const {
    return fields_[node * field_count + field];
  }

  /// The operands that a node has slopes in. It stands itself for one that is absent or fixed.
  [[nodiscard]] const std::array<NodeId, 2>& operands(NodeId node) const {
    return steps_[node].operands;
  }

  /// The nodes that move the last output, from that one down.
  [[nodiscard]] const std::vector<NodeId>& reached() const { return reached_; }

  /// Set `slopes[i * stride + k]` to σ·∂output/∂input, and `errors` likewise, for each input that
  /// moves the last output. A slope that can't be told from zero is zero, so that x*(1/x) has no
  /// uncertainty.
  void scaled_slopes(double* slopes, double* errors) const;

  /// The Hessian of the last output times a direction, over some operations in ascending order.
  /// Both arrays have `lanes` numbers for each node. `tangents` holds the direction at the nodes
  /// that those operations start from, and `products` gains the product there. The lanes are the
  /// points; or if there is one point, as many directions.
  void hessian_product(std::span<const NodeId> operations, double* tangents, double* products,
                       std::size_t lanes) const;

  [[nodiscard]] const Graph& graph() const { return *graph_; }

 private:
  struct Step {
    std::array<NodeId, 2> operands{};
    bool is_needed = false;
    bool is_active = false;  ///< it may move at some point
    bool is_reached = false;
  };

  double* field(NodeId node, std::size_t field) { return fields_[node * field_count + field]; }
  [[nodiscard]] double too_large() const;
  void sweep_back(auto n, NodeId output);
  void load(auto n, NodeId id);
  void evaluate(auto n, NodeId id);
  void difference(auto n, NodeId id);
  void difference_curved(auto n, NodeId id);
  void track_motion(auto n, NodeId id);
  void track_noise(auto n, NodeId id);
  void run_call(NodeId id, std::size_t n);
  void pass_back(auto n, NodeId id, std::size_t place, NodeId operand, const double* slopes,
                 const double* errors);
  void fill(auto n, NodeId id, std::size_t field, double value);

  const Graph* graph_;
  std::vector<Step> steps_;
  simd::Rows fields_;
  Stencil stencil_;
  std::map<NodeId, CallSlopes> calls_;
  Points points_{};
  Wanted wanted_;
  std::vector<NodeId> reached_;
};

}  // namespace errprop
