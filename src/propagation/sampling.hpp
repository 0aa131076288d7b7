#pragma once

#include <vector>

#include "propagation/effort.hpp"
#include "propagation/verdict.hpp"

namespace errprop {

/// What Monte Carlo found for a job.
struct Sampling {
  struct Outcome {
    MonteCarlo figures;
    Verdict verdict;
    bool settled = true;
  };
  std::vector<Outcome> results;
  std::vector<Probability> probabilities;
  Matrix correlation;
  double kept_fraction = 1;
  std::vector<Warning> warnings;  ///< about the inputs
};

/// Draw until every verdict is clear and every quoted digit has settled, or as often as the options
/// fix. `expansions` has one entry a result.
Sampling sample_job(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
                    const Options& options, Detail detail);

}  // namespace errprop
