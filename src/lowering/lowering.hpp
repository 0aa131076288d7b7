#pragma once

#include <forward_list>
#include <functional>

#include "errprop/report.hpp"
#include "lowering/si_units.hpp"

namespace errprop {

/// Adds definitions to a graph, converting units and checking dimensions on the way.
class Lowering {
 public:
  /// `input_node` gives an input's value, in the unit in which it was typed. It is called with null
  /// for the variable of a log density. In a job without units, the constants of nature have none.
  Lowering(Graph& graph, std::function<NodeId(const Defined&)> input_node, bool has_units = true)
      : graph_(&graph),
        input_node_(std::move(input_node)),
        has_units_(has_units),
        walk_(graph, *this) {}
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  ~Lowering() = default;

  /// These are real.
  Lowered lower(const Defined& definition) { return real(walk_.walk(definition), *definition); }
  /// The formula of a definition, or its log density.
  Lowered lower_terms(const Definition& definition) {
    return real(walk_.walk_terms(definition), definition);
  }
  Lowered apply(const LoweringStep& step) { return walk_.apply(step); }

  /// Gives the node of a reduction of some terms. Unset where none may stand.
  std::function<NodeId(Reduction, const std::vector<NodeId>&, Spot)> reduction_node;

  /// The inputs so far that a sine or the like takes in radians, though they have no unit.
  std::vector<std::string> bare_angles;

  struct Reported {
    NodeId node;
    std::string unit;
    std::optional<OtherUnit> typed_unit;
    std::optional<NodeId> imaginary;
  };
  /// A result, in the unit after its `to`, or else in coherent SI.
  Reported lower_result(const Defined& definition);

 private:
  friend class DimensionWalk<Lowering>;
  using Units = SiUnits;
  using Step = LoweringStep;

  Lowered input(const Defined& definition);
  static Lowered real(Lowered value, const Definition& definition);
  static Units number(double value);
  static Units of_variable(Units limits, const Step& step);
  static Units of_differential(const Units& range);
  static std::string name_of_unit(const Units& units);
  static void equate(const Step& step, const Lowered& a, const Lowered& b);
  static void require_number(const Step& step, const Lowered& operand);
  static void require_number_as_base(const Step& step);
  Units product(const Step& step, const Units& a, const Units& b, double exponent);
  static bool takes_zero(const Units& zero, const Units& other);
  Units completed(const Step& step, Units units);
  Lowered reduce(Reduction kind, const Step& step);
  void check_formula(const Definition& formula, Lowered& value);

  const TypedUnits* typed_units(const Unit& unit);
  const TypedUnits* typed_after_sum(const Step& step);

  Graph* graph_;
  std::function<NodeId(const Defined&)> input_node_;
  bool has_units_;
  std::forward_list<TypedUnits> typed_;  ///< all that values refer to
  DimensionWalk<Lowering> walk_;
};

}  // namespace errprop
