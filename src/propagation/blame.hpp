#pragma once

// Finding the input, or the part of the formula, that a warning or an error should name.

#include <optional>
#include <string>
#include <vector>

#include "propagation/taylor.hpp"

namespace errprop {

/// How strongly each input bends the result, or departs from a normal, in units of the result.
std::vector<double> bending(const Model& model, const Problem::Output& output, const Taylor& taylor,
                            const Joint& joint);
std::vector<double> non_normality(const Taylor& taylor, const Joint& joint,
                                  const Problem::Output& output);

/// The inputs whose scores are near the largest, as a phrase; all of `output`'s where none scores.
std::string chief_inputs(const std::vector<double>& scores, const Joint& joint,
                         const Problem::Output& output);

/// Where moving one input takes the formula into or out of its domain.
struct DomainEdge {
  std::string input;
  std::string bound;  ///< "min=0"
  std::string part;   ///< of the formula, that has no value beyond it
};
std::optional<DomainEdge> nearest_domain_edge(const Model& model, const Problem::Output& output,
                                              const Joint& joint);

/// A division whose denominator is few standard deviations from zero.
struct Pole {
  std::string division;
  double sigmas;
};
std::optional<Pole> nearest_pole(const Model& model, const Problem::Output& output,
                                 const Joint& joint);

}  // namespace errprop
