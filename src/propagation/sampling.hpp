#pragma once

#include <vector>

#include "propagation/effort.hpp"
#include "propagation/rare_branch.hpp"
#include "propagation/verdict.hpp"

namespace errprop {

/// What Monte Carlo found for a job.
struct Sampling {
  struct Outcome {
    MonteCarlo figures;     ///< by JCGM 101, with each input's own t
    MonteCarlo quotable;    ///< with normals for those, and one t factor in the interval
    double dof = infinity;  ///< of that factor
    Verdict verdict;
    bool settled = true;
    std::vector<SobolIndex> sobol;
  };
  std::vector<Outcome> results;
  std::vector<Probability> probabilities;
  Matrix correlation;
  double kept_fraction = 1;
  std::vector<Warning> warnings;  ///< about the inputs
};

/// Draw until every verdict is clear and every quoted digit has settled, or as often as the options
/// fix. `expansions` and `branches` have one entry a result.
Sampling sample_job(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
                    const std::vector<BranchFindings>& branches, const Options& options,
                    Detail detail);

}  // namespace errprop
