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
  bool moments_hold = false;       ///< the linear value and u are the mean and sd
  bool is_multimodal = false;      ///< the median falls in a gap
  double spread = 0;               ///< half of the central 68% of the draws
  double linear_miss = 0;          ///< how far the linear result is off, in half-widths
  bool interval_holds = false;     ///< the linear one, whatever the sd
  double invalid_fraction = 0;     ///< of the draws that it was judged by
};

/// A result's draws with normals for its t inputs, and those that give its wider intervals: the
/// same, or with a t factor.
struct Draws {
  const Sample& body;
  const Sample& tails;
  std::optional<Moments> moments;  ///< where they are known better than from the draws
};

Verdict judge(const Taylor& taylor, const Draws& draws, const Options& options);

/// The figures of a run. The shortest interval and the density are left to the caller.
MonteCarlo summarise(const Draws& draws, double coverage);

/// The figure to quote, by one method.
Best best_of(const Linear& linear);
Best best_of(const SecondOrder& second_order);
Best best_of(const MonteCarlo& sampled, bool is_multimodal = false);

}  // namespace errprop
