#pragma once

#include <vector>

#include "propagation/verdict.hpp"

namespace errprop {

/// How much is asked of a job: all that a report shows, or what a table's row needs, which is
/// judged from one replicate without standard errors or messages.
enum class Detail { full, row };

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
