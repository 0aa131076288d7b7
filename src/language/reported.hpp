#pragma once

// A result that a batch has reported means the same on every later line.

#include "language/bound_job.hpp"

namespace errprop {

/// Give a line the correlations under which the results that it uses were reported. They take the
/// place of those that later lines have `shared`. Throws where the line needs two different
/// correlations of one pair.
void keep_reported_correlations(BoundJob& job, Relations shared);

/// Those of a job's correlations that lie between the inputs of one of its results.
std::shared_ptr<const Relations> correlations_within(const Defined& result, const BoundJob& job);

}  // namespace errprop
