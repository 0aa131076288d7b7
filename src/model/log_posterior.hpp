#pragma once

#include <vector>

#include "distribution/families.hpp"
#include "errprop/report.hpp"
#include "model/quantity.hpp"

namespace errprop {

struct LogPosterior {
  /// Stated as its normal approximation: the mode, and 1/√(−curvature) there.
  Distribution distribution;
  std::vector<Warning> warnings;
};

/// The distribution of an input that is written `logpdf(EXPR,lo,hi)`.
LogPosterior log_posterior(const std::string& name, const Quantity& quantity, Interval range);

}  // namespace errprop
