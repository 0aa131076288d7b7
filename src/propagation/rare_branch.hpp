#pragma once

// Branches that the draws seldom take, and what they add to a result's variance.
//
// x + (x>4.5 ? 1e6 : 0) at 0 ± 1 takes its branch once in 300,000 draws, and has an sd of 1,843 for
// it. So each branch that a few plain draws seldom take is treated as a rare event, and sampled on
// its own. The variance is the sum over those events and over the plain draws that are in none.

#include <optional>
#include <string>
#include "model/model.hpp"
#include "montecarlo/population.hpp"
#include "montecarlo/sample.hpp"
#include "propagation/effort.hpp"

namespace errprop {

/// A branch is looked for this many σ out.
inline constexpr double reach_of_branches = 6;

struct RareBranch {
  std::string text;  ///< of the part of the formula that weighs most
  double probability;
  /// Of the result, with all its rare branches.
  Figure mean;
  Figure sd;
};

struct BranchFindings {
  bool is_taken = false;           ///< some branch can go the other way, often or not
  std::optional<RareBranch> rare;  ///< one that changes the sd by more than the tolerance
};

[[nodiscard]] bool has_branches(const Model& model, const Problem::Output& result);

/// Of one result. The population has normals for its t inputs.
BranchFindings search_branches(const Model& model, const Problem::Output& result,
                               const Population& population, const Options& options, Detail detail);

}  // namespace errprop
