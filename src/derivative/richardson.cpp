#include "derivative/richardson.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace errprop {
namespace {

/// More columns would reach over too wide a range of steps.
constexpr int columns = 4;
/// Levels above a step of σ: enough for an uncertainty far below the resolution of a double.
constexpr int most_levels_beyond = 64;
/// Levels to go down by when even the finest step was too coarse.
constexpr int descent = 10;
/// Relative errors: the first ends the climb anywhere, the second at σ; the third needs no descent.
constexpr double full_precision = 1e-14;
constexpr double ample = 1e-11;
constexpr double enough = 1e-8;

constexpr double infinite = std::numeric_limits<double>::infinity();

/// A wider step contradicts a finer one where they differ by this many of their errors.
constexpr double contradiction = 1.5;
/// Once truncation has grown the error by this factor, no wider step will do better.
constexpr double past_the_best = 4;
/// Quotients that agree to this have settled, whatever limits them.
constexpr double settled = 1e-3;

struct Entry {
  double value = 0;
  double truncation = infinite;  ///< its distance from the less extrapolated entry of the same step
  double rounding = 0;
  int level = 0;

  [[nodiscard]] double error() const { return truncation + rounding; }
  [[nodiscard]] bool within(double relative) const { return error() <= relative * std::abs(value); }
};

struct Climb {
  Entry best;
  bool met_rounding = false;  ///< finer steps would only add noise
};

Climb climb(const Ladder& ladder, int start) {
  Climb result;
  double low = -infinite;  // what all the finer steps allow
  double high = infinite;
  std::array<Quotient, columns> finer{};
  for (int level = start; level <= std::max(ladder.natural, start) + most_levels_beyond; ++level) {
    std::array<Quotient, columns> row{ladder.quotient(level)};
    if (!std::isfinite(row[0].value + row[0].rounding)) break;
    Entry candidate;
    for (int column = 1; column < columns && column <= level - start; ++column) {
      const Quotient fine = finer[column - 1];
      const Quotient coarse = row[column - 1];
      const double weight = 1.0 / ((1 << (2 * column)) - 1);
      row[column] = {fine.value + (fine.value - coarse.value) * weight,
                     fine.rounding + (fine.rounding + coarse.rounding) * weight};
      const Entry entry{row[column].value, std::abs(row[column].value - coarse.value),
                        row[column].rounding, level};
      if (entry.error() < candidate.error()) candidate = entry;
    }
    finer = row;
    if (level == start) continue;

    low = std::max(low, candidate.value - contradiction * candidate.error());
    high = std::min(high, candidate.value + contradiction * candidate.error());
    if (low > high) break;
    const bool noisy = candidate.truncation <= 2 * candidate.rounding;
    result.met_rounding |= noisy;
    if (candidate.error() < result.best.error()) result.best = candidate;
    const Entry& best = result.best;
    if (level - start < columns - 1) continue;
    if (best.within(full_precision) || (!noisy && candidate.error() > past_the_best * best.error()))
      break;
    if (level >= ladder.natural &&
        (!noisy || best.within(ample) || best.error() <= ladder.negligible))
      break;
  }
  return result;
}

}  // namespace

Estimate extrapolate(const Ladder& ladder) {
  Climb result;
  for (int start = ladder.start;; start -= descent) {
    result = climb(ladder, std::max(start, ladder.lowest));
    if (result.met_rounding || result.best.within(enough) || start <= ladder.lowest) break;
  }
  const Entry& best = result.best;
  if (!std::isfinite(best.error())) return {0, infinite, Estimate::Status::undefined};
  const bool converged = best.within(settled) || best.truncation <= 2 * best.rounding;
  // What can't be told from zero is zero, so that x*(1/x) has no uncertainty.
  const bool is_zero = std::abs(best.value) <= (converged ? best.error() : 0);
  return {is_zero ? 0 : best.value, is_zero ? best.error() + std::abs(best.value) : best.error(),
          converged ? Estimate::Status::converged : Estimate::Status::rough, best.level};
}

}  // namespace errprop
