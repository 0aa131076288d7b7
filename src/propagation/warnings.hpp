#pragma once

#include <vector>

#include "propagation/sampling.hpp"

namespace errprop {

/// A shift at 2σ of this many u moves the 95% interval by an eighth of its half-width.
inline constexpr double notable_shift = 0.25;

/// All that is known about one result.
struct Findings {
  const Model& model;
  const Model::Output& output;
  const Joint& joint;
  const Taylor& taylor;
  const Sampling::Outcome* sampled;  ///< null where Monte Carlo was skipped
  Method quoted;
};

/// The warnings that a result needs.
std::vector<WarningCode> find_warnings(const Findings& findings);

Warning unused_input_warning(std::string_view name);

/// What was seen, in which input, and what to do.
std::string explain(WarningCode code, const Findings& findings);

}  // namespace errprop
