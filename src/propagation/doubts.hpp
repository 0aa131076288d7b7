#pragma once

#include <vector>

#include "propagation/sampling.hpp"

namespace errprop {

/// A shift at 2σ of this many u moves the 95% interval by an eighth of its half-width.
inline constexpr double notable_shift = 0.25;

/// All that is known about one result.
struct Evidence {
  const Model& model;
  const Model::Output& output;
  const Joint& joint;
  const Taylor& taylor;
  const Sampling::Outcome* sampled;  ///< null where Monte Carlo was skipped
  Method quoted;
};

/// What is doubtful about a result.
std::vector<Doubt> find_doubts(const Evidence& evidence);

/// What was seen, in which input, and what to do.
std::string explain(Doubt doubt, const Evidence& evidence);

}  // namespace errprop
