#pragma once

// Shares of a variance that hold however a formula bends: Sobol' indices.
//
// Take two independent draws A and B, and a third that is A with one input from B. Half the mean
// square of f(A) − f(third) is the variance that would be left if all but that input were fixed:
// its total index (Jansen 1999). The covariance of f(B) with that difference is the variance that
// it explains alone: its first-order index (Saltelli and others 2010). Total indices add up to more
// than 1 where inputs act together.

#include <span>

#include "model/joint.hpp"
#include "model/model.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

/// For each of some results, the indices of each group of its inputs. Inputs that a correlation or
/// a condition ties together are one group. A result that doesn't vary has none.
std::vector<std::vector<SobolIndex>> sobol_indices(const Model& model, const Joint& joint,
                                                   const Population& population,
                                                   std::span<const std::size_t> results,
                                                   const Options& options);

}  // namespace errprop
