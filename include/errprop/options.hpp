#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "errprop/note.hpp"

namespace errprop {

/// Which result is quoted. `linear` and `second_order` skip Monte Carlo.
enum class Method { automatic, linear, second_order, monte_carlo };

enum class Sampler { sobol, random };

/// For `Options::digits`: one or two digits, by the Particle Data Group's rule.
inline constexpr int pdg_digits = 0;

/// A standard uncertainty to be reached.
struct Target {
  double size;
  bool is_relative = false;  ///< a fraction of the result; else in its unit
};

struct Options {
  Method method = Method::automatic;
  int digits = 2;                         ///< significant digits of the quoted uncertainty
  double coverage = 0.95;                 ///< probability of the intervals
  std::optional<double> coverage_factor;  ///< a fixed k, in place of `coverage`
  /// Run the check of JCGM 101 clause 8; or for rows, give the contribution of each own input.
  bool budget = false;
  bool gum_terms = false;  ///< add the third-derivative term of GUM 5.1.2
  bool steps = false;      ///< derive each result's error formula
  std::optional<Target> target;
  bool expands_rows = false;  ///< give each row its expanded uncertainty too
  bool density = false;       ///< keep each result's density, to draw it

  bool all_methods = false;   ///< give each row every method's figures, and so sample them all
  bool omits_shared = false;  ///< give rows no `ResultColumn::parts`
  /// Without details, a report may leave out its inputs, budgets and correlations, and the
  /// second-order result where that isn't needed. For jobs of many inputs that saves most of the
  /// time.
  bool details = true;
  /// With details, find Sobol' indices where Monte Carlo is quoted. A budget has them anyway.
  bool shares = true;

  std::optional<std::uint64_t> samples;  ///< a fixed number of draws; else until settled
  Sampler sampler = Sampler::sobol;
  std::uint64_t seed = 1;
  unsigned threads = 0;  ///< 0 for every core; never changes a result

  bool scales_errors =
      false;  ///< a fit takes its errors as relative weights, and estimates their scale
  std::vector<double> prior_odds;  ///< one for each fitted model; empty for even odds

  /// Is given each note as it arises, from one thread at a time.
  Notify notify = [](const Note&) {};
  /// Called during long runs with the draws, or rows, done and planned, from one thread at a time.
  std::function<void(std::uint64_t, std::uint64_t)> progress;

  [[nodiscard]] bool samples_wanted() const {
    return method == Method::automatic || method == Method::monte_carlo;
  }
};

/// The probability that the intervals cover.
double coverage_of(const Options& options);

}  // namespace errprop
