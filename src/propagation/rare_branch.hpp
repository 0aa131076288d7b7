#pragma once

// Branches that the draws seldom take, and what they add to a result's variance.
//
// x + (x>4.5 ? 1e6 : 0) at 0 ± 1 takes its branch once in 300,000 draws, and has an sd of 1,843 for
// it. So each branch that a few plain draws seldom take is treated as a rare event, and sampled on
// its own. The variance is the sum over those events and over the plain draws that are in none.

#include <optional>
#include <string>

#include "model/joint.hpp"
#include "model/model.hpp"
#include "montecarlo/population.hpp"
#include "montecarlo/sample.hpp"
#include "propagation/effort.hpp"

namespace errprop {

/// A branch is looked for this many σ out.
inline constexpr double reach_of_branches = 6;

/// A straight formula stays within this many sd as far as branches are looked for. Only what lies
/// farther off is the doing of a branch.
inline constexpr double outlying = 7;

/// One that changes the sd by more than the tolerance.
struct RareBranch {
  std::vector<std::string> parts;  ///< of the formula, that go the other way where it weighs most
  double probability;
  bool has_others;  ///< the probability is that of other branches too
};

struct BranchFindings {
  bool is_taken = false;  ///< some branch can go the other way, often or not
  /// Where a branch gives outliers, of which plain draws would have too many or too few.
  std::optional<Moments> moments;
  std::optional<RareBranch> rare;
};

[[nodiscard]] bool has_branches(const Model& model, const Problem::Output& result);

/// A function that switches on within a σ or so, and so acts as a branch does: the exp of a narrow
/// peak or of a steep logistic curve, or the quotient of a resonance.
struct SteepPart {
  NodeId node;
  double argument;  ///< at the stated inputs
};

/// Finds those of one result. It refers to the model.
class SteepParts {
 public:
  SteepParts(const Model& model, const Problem::Output& result);

  /// For the inputs of one job.
  [[nodiscard]] std::vector<SteepPart> at(const StatedInputs& stated) const;

 private:
  const Graph* graph_;
  std::vector<NodeId> candidates_;
  Program arguments_;  ///< of those
};

/// Of one result.
BranchFindings search_branches(const Model& model, const Problem::Output& result,
                               const std::vector<SteepPart>& steep, const Population& population,
                               const Options& options, Detail detail);

}  // namespace errprop
