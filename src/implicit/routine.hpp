#pragma once

#include <memory>
#include <span>
#include <string>

#include "formula/program.hpp"

namespace errprop {

/// The formula inside a `solve` or an `integral`, as a program of its own. The arguments of a call
/// are its two limits, and then each part of the formula that doesn't move with its variable.
struct Routine {
  enum class Kind { solve, integral };
  /// A narrow peak, a pole or a step can lie only where one of these comes near zero.
  enum class Part {
    exponent,        // of exp or its like, which shows all its shape within a few units of zero
    factor,          // a denominator, the base of a power, or the margin of a comparison
    growing_factor,  // one that holds an exponential, and so may rise steeply where nothing hides
  };

  Kind kind;
  std::string variable;
  std::string unit;  ///< in which the program has it
  /// Input 0 is the variable, and input i argument i + 1. Output 0 is the formula, and the others
  /// are its `parts`.
  Program program;
  Program quick_program;  ///< see `with_fast_functions`
  std::vector<Part> parts;
};

bool has_variable(const Graph& graph, NodeId formula);

/// The node that is the root or the integral of `formula` in `variable`, between two limits.
NodeId add_call(Graph& graph, Routine routine, NodeId formula, NodeId variable,
                std::array<NodeId, 2> limits, Spot spot);

}  // namespace errprop
