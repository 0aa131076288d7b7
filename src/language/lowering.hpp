#pragma once

#include <functional>

#include "language/dimension_walk.hpp"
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

struct SiUnits {
  Dimension dimension;
  Temperature temperature = Temperature::plain;
};

/// A node whose value is in coherent SI units.
using Lowered = Walked<SiUnits>;

/// Adds definitions to a graph, converting units and checking dimensions on the way.
class Lowering {
 public:
  /// `input_node` gives an input's value, in the unit in which it was typed. It is called with null
  /// for the variable of a log density.
  Lowering(Graph& graph, std::function<NodeId(const Defined&)> input_node)
      : graph_(&graph), input_node_(std::move(input_node)), walk_(graph, *this) {}
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  ~Lowering() = default;

  Lowered lower(const Defined& definition);
  /// The formula of a definition, or its log density.
  Lowered lower_terms(const Definition& definition);
  /// The node for a value in `unit`. `spot` is blamed where it can't have that unit.
  NodeId converted(const Lowered& value, const Unit& unit, Spot spot);

 private:
  friend class DimensionWalk<Lowering>;
  using Units = SiUnits;
  using Step = WalkStep<Units>;

  Lowered input(const Defined& definition);
  static void equate(const Step& step, const Lowered& a, const Lowered& b);
  static void require_number(const Step& step, const Lowered& operand);
  static void require_number_as_base(const Step& step);
  static Units product(const Step& step, const Units& a, const Units& b, double exponent);
  static bool takes_zero(const Units& zero, const Units& other);
  static Units completed(const Step& step, const Units& units);
  void check_formula(const Definition& formula, const Lowered& value);

  Graph* graph_;
  std::function<NodeId(const Defined&)> input_node_;
  DimensionWalk<Lowering> walk_;
};

}  // namespace errprop
