#pragma once

#include "montecarlo/sample.hpp"
#include "propagation/taylor.hpp"

namespace errprop {

/// Which method holds, by comparison with the draws.
struct Verdict {
  Method method = Method::monte_carlo;
  bool is_clear = true;  ///< more draws are unlikely to change it
  bool moments_settle = true;
  bool is_rounding_noise = false;  ///< the spread is nothing else, so the result is exact
  double spread = 0;               ///< half of the central 68% of the draws
  double linear_miss = 0;          ///< how far the linear result is off, in half-widths
  double invalid_fraction = 0;     ///< of the draws that it was judged by
};

Verdict judge(const Taylor& taylor, const Sample& sample, double coverage);

/// The figures of a run. The shortest interval and the density are left to the caller.
MonteCarlo summarise(const Sample& sample, double coverage);

/// The figure to quote, by `method`, which the result must have.
Best best_of(const Result& result, Method method);

}  // namespace errprop
