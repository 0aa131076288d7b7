#pragma once

// One derivative from a ladder of difference quotients.
//
// A central quotient with step h is off by a·h² + b·h⁴ + … (truncation), and by about noise/h
// (rounding). No one step suits every case: x² at 1e9 ± 1e-3 needs a step far above σ, and log(x)
// at 0.001 ± 1 one far below. So steps are powers of two, climbed from a small one, and
// Richardson's extrapolation removes the leading truncation terms along the way.
//
// Wide steps have little rounding error and so can look precise while they step over the very
// feature that matters. Finer steps therefore have a veto: the climb ends when a wider step
// contradicts them.

#include <cstdint>
#include <functional>

namespace errprop {

struct Estimate {
  enum class Status : std::uint8_t {
    converged,  ///< limited by rounding at most
    rough,      ///< the quotients don't settle: a kink, a jump or a pole
    undefined,  ///< no step has a value on both sides
  };
  double value = 0;
  double error = 0;
  Status status = Status::converged;
  int level = 0;  ///< of the widest step used
};

struct Quotient {
  double value;
  double rounding;  ///< a bound on its rounding error
};

/// Each level's step is twice that of the level below.
struct Ladder {
  std::function<Quotient(int level)> quotient;
  int start;
  int lowest;
  int natural;        ///< the level of a step of σ, which is passed only while rounding dominates
  double negligible;  ///< an error that isn't worth steps beyond `natural`
};

Estimate extrapolate(const Ladder& ladder);

}  // namespace errprop
