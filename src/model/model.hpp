#pragma once

#include <span>

#include "formula/program.hpp"
#include "model/problem.hpp"

namespace errprop {

/// A problem with its formulas compiled.
struct Model : Problem {
  explicit Model(Problem problem);

  [[nodiscard]] std::vector<NodeId> result_nodes() const;
  /// The results, the probabilities' conditions, and last, if there are any, all conditions as one.
  [[nodiscard]] std::vector<NodeId> output_nodes() const;

  /// The program for some of its results, and last, if there are any, all conditions as one.
  [[nodiscard]] Program program_of(std::span<const std::size_t> some_results) const;

  Program program;  ///< for `output_nodes`
};

}  // namespace errprop
