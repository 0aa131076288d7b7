#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>

#include "formula/graph.hpp"
#include "language/job.hpp"
#include "units/unit.hpp"

namespace errprop {

/// What a value in kelvin stands for, which decides whether °C has its offset.
enum class Temperature : std::uint8_t {
  plain,    // typed in K, or no temperature at all
  reading,  // typed in °C or °F
  absolute,
  difference,
  unknown,  // could be either of the last two
};

/// A node whose value is in coherent SI units.
struct Lowered {
  NodeId node;
  Dimension dimension;
  Temperature temperature = Temperature::plain;
};

/// Adds definitions to a graph, converting units and checking dimensions on the way.
class Lowering {
 public:
  /// `input_node` gives an input's value, in the unit in which it was typed. It is called with null
  /// for the variable of a log density.
  Lowering(Graph& graph, std::function<NodeId(const Defined&)> input_node)
      : graph_(&graph), input_node_(std::move(input_node)) {}

  Lowered lower(const Defined& definition);
  /// The formula of a definition, or its log density.
  Lowered lower_terms(const Definition& definition);
  /// The node for a value in `unit`. `spot` is blamed where it can't have that unit.
  NodeId converted(const Lowered& value, const Unit& unit, Spot spot);

 private:
  Graph* graph_;
  std::function<NodeId(const Defined&)> input_node_;
  std::unordered_map<const Definition*, Lowered> done_;
};

}  // namespace errprop
