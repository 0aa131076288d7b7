#include "model/log_posterior.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/number.hpp"
#include "base/text.hpp"
#include "derivative/derivatives.hpp"
#include "distribution/variate.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

/// Even points across the range. A peak between them is still found if its flanks reach one, as
/// those of any log likelihood do.
constexpr std::size_t scan_points = 8192;
constexpr std::size_t most_peaks = 64;
/// A second mode is worth a warning from this share of the main one's mass.
constexpr double notable_mass = 0.01;
/// Across its width a normal peak has a curvature near 1. Far below that, its top is flat.
constexpr double least_curvature = 1e-6;

/// Stands in for the width of an endless range.
constexpr double widest = 1e30;
/// The scan steps down by this many octaves: through 15 decades of a range, or from `widest` to its
/// inverse.
constexpr double octaves_a_step = 0.4;
constexpr int steps_in_range = 128;
constexpr int steps_without_end = 512;
/// A climb narrows eightfold a round, and ends sooner once the log density is flat to this.
constexpr int most_rounds = 24;
constexpr double flat = 1e-9;
/// From `widest` to its inverse.
constexpr int halvings = 200;
/// Newton's method starts from the top, so a step of over this share of u shows a point or a cusp.
constexpr double longest_step = 0.1;
/// A mode within this share of its width from a bound lies on it.
constexpr double touching = 1e-6;

Pdf::LogDensity evaluating(std::shared_ptr<const Program> program) {
  return [program = std::move(program)](std::span<const double> x, std::span<double> out) {
    Evaluator evaluator(*program);
    for (std::size_t done = 0; done < x.size(); done += simd::block) {
      const std::size_t n = std::min(simd::block, x.size() - done);
      std::fill_n(std::copy_n(&x[done], n, evaluator.input(0)), simd::round_up(n) - n, x[done]);
      evaluator.run(simd::round_up(n));
      std::transform(evaluator.output(), evaluator.output() + n, &out[done],
                     [](double g) { return std::isnan(g) ? -infinity : g; });
    }
  };
}

std::vector<double> values_at(const Pdf& pdf, const std::vector<double>& x) {
  std::vector<double> g(x.size());
  pdf.log_density(x, g);
  return g;
}

/// Even points, and points at every scale around zero and each end.
std::vector<double> scan_of(Interval range) {
  std::vector<double> x;
  const double width = range.high - range.low;
  const double largest = std::isfinite(width) ? width : widest;
  for (const double origin : {range.low, 0.0, range.high}) {
    if (!std::isfinite(origin)) continue;
    x.push_back(origin);
    for (int i = 0; i < (std::isfinite(width) ? steps_in_range : steps_without_end); ++i) {
      const double offset = largest * std::exp2(-octaves_a_step * i);
      x.insert(x.end(), {origin - offset, origin + offset});
    }
  }
  std::erase_if(x, [&](double at) { return at < range.low || at > range.high; });
  std::ranges::sort(x);
  const auto uneven = std::ssize(x);
  for (std::size_t i = 1; i < scan_points && std::isfinite(width); ++i) {
    x.push_back(range.low + width * static_cast<double>(i) / scan_points);
  }
  std::ranges::inplace_merge(x, x.begin() + uneven);
  x.erase(std::ranges::unique(x).begin(), x.end());
  return x;
}

struct Peak {
  double x;
  double height;
  double width;  ///< within which the log density stays within 1 of its top

  [[nodiscard]] double log_mass() const { return height + std::log(width); }
};

/// Close in on the top between two points.
Peak climb(const Pdf& pdf, double low, double top, double high) {
  constexpr std::size_t points = 16;
  double height = values_at(pdf, {top})[0];
  for (int round = 0; round < most_rounds && height < infinity; ++round) {
    std::vector<double> x;
    for (std::size_t i = 0; i <= points; ++i)
      x.push_back(std::lerp(low, high, static_cast<double>(i) / points));
    const std::vector<double> g = values_at(pdf, x);
    const auto best = static_cast<std::size_t>(std::ranges::max_element(g) - g.begin());
    if (g[best] > height) std::tie(top, height) = std::pair(x[best], g[best]);
    if (height - *std::ranges::min_element(g) < flat) break;
    const double step = (high - low) / points;
    std::tie(low, high) = std::pair(std::max(low, top - step), std::min(high, top + step));
  }
  std::vector<double> x;
  const double largest = std::min(pdf.support.high - pdf.support.low, widest);
  for (int i = 0; i < halvings; ++i) {
    for (const int side : {-1, 1})
      x.push_back(
          std::clamp(top + side * std::ldexp(largest, -i), pdf.support.low, pdf.support.high));
  }
  const std::vector<double> g = values_at(pdf, x);
  std::size_t i = x.size() - 2;
  while (i > 0 && std::min(g[i - 1], g[i - 2]) > height - 1) i -= 2;
  return {top, height, height < infinity ? x[i + 1] - x[i] : largest};
}

/// The separate peaks, heaviest first.
std::vector<Peak> peaks_of(const Pdf& pdf, const std::vector<double>& x) {
  const std::vector<double> g = values_at(pdf, x);
  // A top counts once the density has fallen clearly below it, which rounding noise never does.
  constexpr double clear_dip = 0.05;
  std::vector<std::size_t> tops;
  std::size_t top = 0;
  double lowest = -infinity;
  for (std::size_t i = 1; i <= x.size(); ++i) {
    const double next = i < x.size() ? g[i] : -infinity;
    const bool is_peak = g[top] > lowest + clear_dip && next < g[top] - clear_dip;
    if (is_peak || (g[top] == infinity && next < infinity)) tops.push_back(top);
    if (is_peak || g[top] == infinity || next < lowest) lowest = next;
    if (next > g[top] || next == lowest) top = std::min(i, x.size() - 1);
  }
  std::ranges::stable_sort(tops, std::greater{}, [&](std::size_t i) { return g[i]; });
  tops.resize(std::min(tops.size(), most_peaks));
  std::vector<Peak> peaks;
  peaks.reserve(tops.size());
  for (const std::size_t i : tops)
    peaks.push_back(climb(pdf, x[i == 0 ? 0 : i - 1], x[i], x[std::min(i + 1, x.size() - 1)]));
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::log_mass);
  return peaks;
}

/// A peak may be narrower than any scan, as one term of a mixture is. But it lies at the top of
/// some exponent, or where some denominator is least, and those have no narrow peaks of their own.
std::vector<double> scan_with_hidden_peaks(const Formula& formula, Interval range) {
  const std::vector<double> plain = scan_of(range);
  std::vector<double> x = plain;
  Graph graph = formula.graph;
  for (const NodeId id : parts_of(formula.graph, formula.node)) {
    const auto [a, b, c] = formula.graph[id].operands;
    const Op op = formula.graph[id].op;
    if (op != Op::exp && (op != Op::divide || graph.constant_value(b))) continue;
    const NodeId part = op == Op::exp ? a : graph.apply(Op::negate, {graph.apply(Op::abs, {b})});
    const Pdf shape{evaluating(std::make_shared<const Program>(compile(graph, 1, {part}))), range};
    for (const Peak& peak : peaks_of(shape, plain)) {
      for (const double step : {-8, -1, 0, 1, 8})
        x.push_back(std::clamp(peak.x + step * peak.width, range.low, range.high));
    }
  }
  if (x.size() == plain.size()) return x;
  std::ranges::sort(x);
  x.erase(std::ranges::unique(x).begin(), x.end());
  return x;
}

/// The mode and u, by Newton's method on the slope: the top of the values gives only half the
/// digits.
std::optional<Variate::Moments> normal_approximation(const Formula& formula, const Peak& peak,
                                                     Interval range) {
  double mode = peak.x;
  double u = undefined;
  for (int step = 0; step < 3; ++step) {
    const std::vector x{mode};
    const std::vector width{peak.width};
    const Derivatives found =
        PointDifferentiator(formula.graph, {&formula.node, 1}, x, width).of(formula.node);
    const double second =
        found.curvature ? found.curvature->diagonal[0] * found.curvature->scale : 0;
    if (!(second < -least_curvature)) return std::nullopt;
    const double shift = -found.slopes[0] / second * peak.width;
    u = peak.width / std::sqrt(-second);
    if (std::abs(shift) > longest_step * u) return std::nullopt;
    mode += shift;
  }
  return mode > range.low && mode < range.high ? std::optional(Variate::Moments{mode, u})
                                               : std::nullopt;
}

}  // namespace

LogPosterior log_posterior(const std::string& name, const Quantity& quantity, Interval range) {
  const Formula& formula = *quantity.log_density;
  const auto program = std::make_shared<const Program>(compile(formula.graph, 1, {formula.node}));
  Pdf pdf{evaluating(program), range};
  const std::vector<Peak> peaks = peaks_of(pdf, scan_with_hidden_peaks(formula, range));
  if (peaks.empty()) {
    throw Error(quantity.spot, "this log density has no finite value between its limits",
                fmt::format("it must be a formula in {}", name));
  }
  std::vector<std::string> modes;
  pdf.scale = peaks[0].width;
  for (const Peak& peak : peaks) {
    pdf.landmarks.push_back(peak.x);
    pdf.scale = std::min(pdf.scale, peak.width);
    if (peak.log_mass() >= peaks[0].log_mass() + std::log(notable_mass))
      modes.push_back(brief(peak.x));
  }

  LogPosterior posterior{{peaks[0].x, undefined, 0, 0, pdf}};
  if (modes.size() > 1) {
    posterior.warnings.push_back(
        {WarningCode::multimodal,
         fmt::format("{} has several modes, at {}. The linear and second-order "
                     "methods see only the first; Monte Carlo draws from all.",
                     name, listed(modes))});
  }
  if (const auto normal = normal_approximation(formula, peaks[0], range)) {
    posterior.distribution.value = normal->mean;
    posterior.distribution.u = normal->sd;
    return posterior;
  }
  const bool on_bound =
      std::min(peaks[0].x - range.low, range.high - peaks[0].x) <= touching * peaks[0].width;
  posterior.warnings.push_back(
      {WarningCode::not_normal,
       fmt::format("The mode of {} ({}) {}, so it has no normal approximation. "
                   "Its mean and sd stand in for one.",
                   name, brief(peaks[0].x), on_bound ? "lies on a bound" : "is flat or pointed")});
  const auto [mean, sd] = Variate{{}, std::make_shared<QuantileCurve>(pdf)}.moments();
  posterior.distribution.value = mean;
  posterior.distribution.u = sd;
  return posterior;
}

}  // namespace errprop
