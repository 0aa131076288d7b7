#pragma once

#include <vector>

#include "propagation/linearity.hpp"
#include "propagation/sampling.hpp"

namespace errprop {

/// The warning that the probes alone give a result, if any.
std::optional<WarningCode> curvature_warning(double u, const Nonlinearity& probed);

/// All that is known about one result.
struct Findings {
  const Model& model;
  const Problem::Output& output;
  const Joint& joint;
  const Taylor& taylor;
  const Sampling::Outcome* sampled;  ///< null where Monte Carlo was skipped
  Method quoted;
  Nonlinearity probed;  ///< all 0 where the draws show that the linear result holds
  const BranchFindings& branches;
};

/// The warnings that a result needs.
std::vector<WarningCode> find_warnings(const Findings& findings);

Warning unused_input_warning(std::string_view name);

/// What was seen, in which input, and what to do.
std::string explain(WarningCode code, const Findings& findings);

}  // namespace errprop
