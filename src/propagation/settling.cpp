#include "propagation/settling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/number.hpp"

namespace errprop {
namespace {

/// An end far out in a tail is needed to fewer places.
double allowed_at(double end, const MonteCarlo& figures, double allowed) {
  const double width = figures.minus + figures.plus;
  return width > 0 ? allowed * std::max(1.0, std::abs(end - figures.median) / width) : infinity;
}

constexpr std::array body_points{one_sigma_tail, 0.5, 1 - one_sigma_tail};

}  // namespace

double allowed_error(const MonteCarlo& figures, bool is_quoted, const Taylor& taylor,
                     const Options& options) {
  const double u = best_of(figures).u;
  double tolerance = is_quoted ? last_place(u, options.digits) / 2
                               : 5 * last_place(u, std::min(options.digits, 3));
  if (options.budget && taylor.linear)  // JCGM 101 8.2
    tolerance =
        std::min(tolerance, last_place(std::max(taylor.linear->u, u / 8), options.digits) / 10);
  return std::max(tolerance / 2, taylor.resolution.typical);
}

bool has_settled(const Sample& sample, const MonteCarlo& figures, bool is_multimodal,
                 double allowed) {
  if (sample.is_constant()) return true;
  // Moments count only where they are quoted: those of a heavy tail settle far too slowly.
  const bool two_sided = best_of(figures, is_multimodal).two_sided;
  double worst = two_sided ? 0 : std::max(figures.error.value, figures.error.u);
  for (const double p : body_points) {
    if (two_sided && !is_multimodal) worst = std::max(worst, sample.quantile(p).error);
  }
  return worst <= allowed &&
         figures.error.interval.low <= allowed_at(figures.interval.low, figures, allowed) &&
         figures.error.interval.high <= allowed_at(figures.interval.high, figures, allowed);
}

bool is_too_coarse(const Draws& draws, const MonteCarlo& figures, double coverage, double allowed) {
  const double tail = (1 - coverage) / 2;
  return draws.tails.binning_error(tail) > allowed_at(figures.interval.low, figures, allowed) ||
         draws.tails.binning_error(1 - tail) >
             allowed_at(figures.interval.high, figures, allowed) ||
         std::ranges::any_of(body_points,
                             [&](double p) { return draws.body.binning_error(p) > allowed; });
}

}  // namespace errprop
