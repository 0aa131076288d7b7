#pragma once

// When a run has drawn enough.

#include "propagation/verdict.hpp"

namespace errprop {

/// Twice a standard error must stay below half a unit in the last quoted digit of u (JCGM 101 7.9).
/// Draws that aren't quoted only check another result, and may have one digit less.
double allowed_error(const MonteCarlo& figures, bool is_quoted, const Taylor& taylor,
                     const Options& options);

/// Whether each figure that would be quoted has an error within `allowed`.
bool has_settled(const Sample& sample, const MonteCarlo& figures, bool is_multimodal,
                 double allowed);

/// Whether the width of the bins alone keeps one from that.
bool is_too_coarse(const Draws& draws, const MonteCarlo& figures, double coverage, double allowed);

}  // namespace errprop
