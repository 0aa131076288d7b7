#include "distribution/cumulative.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "errprop/error.hpp"

namespace errprop {
namespace {

/// How far the log density may stray from a straight line across a span. Quantiles then come out
/// right to about a millionth of the sd.
constexpr double straightness = 1e-3;
constexpr std::size_t most_spans = 200'000;

struct Point {
  double x;
  double g;  ///< log density
};

struct Span {
  Point low, middle, high;
  double log_mass_bound = 0;
  bool rough = false;

  /// How far the middle lies above the line between the ends.
  [[nodiscard]] double bulge() const {
    return middle.g - (low.g + (high.g - low.g) * ((middle.x - low.x) / (high.x - low.x)));
  }
};

/// Spans that cover many powers of ten are split in the logarithm.
double split_point(double a, double b) {
  if (a < 0 && b <= 0) return -split_point(-b, -a);
  if (a == 0) return b / 4;
  return a > 0 && b > 4 * a ? std::sqrt(a) * std::sqrt(b) : std::midpoint(a, b);
}

std::vector<Point> evaluated(const Pdf& pdf, const std::vector<double>& x) {
  std::vector<double> g(x.size());
  pdf.log_density(x, g);
  std::vector<Point> points(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    points[i] = {x[i], std::isnan(g[i]) ? -infinity : g[i]};
  return points;
}

/// The ends, the landmarks, and points at ever greater distances from each landmark.
std::vector<double> first_points(const Pdf& pdf) {
  const auto [low, high] = pdf.support;
  std::vector<double> x{low, high};
  for (const double landmark : pdf.landmarks) {
    const double centre = std::clamp(landmark, low, high);
    x.push_back(centre);
    for (int power = -1; power < 500; power += std::max(1, power / 2)) {
      x.push_back(centre - std::ldexp(pdf.scale, power));
      x.push_back(centre + std::ldexp(pdf.scale, power));
    }
  }
  std::erase_if(x, [&pdf](double at) {
    return !(std::isfinite(at) && at >= pdf.support.low && at <= pdf.support.high);
  });
  std::ranges::sort(x);
  x.erase(std::ranges::unique(x).begin(), x.end());
  return x;
}

void add_middles(const Pdf& pdf, std::span<Span> spans) {
  std::vector<double> x;
  for (const Span& span : spans) x.push_back(split_point(span.low.x, span.high.x));
  const std::vector<Point> middles = evaluated(pdf, x);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    Span& span = spans[i];
    span.middle = middles[i];
    double top = -infinity;
    for (const double g : {span.low.g, span.middle.g, span.high.g}) {
      if (g < infinity) top = std::max(top, g);
    }
    span.log_mass_bound = top + std::log(span.high.x - span.low.x);
    const bool splits = span.low.x < span.middle.x && span.middle.x < span.high.x &&
                        span.high.x - span.low.x > 1e-300;
    span.rough = splits && !(std::abs(span.bulge()) <= straightness &&
                             std::abs(span.high.g - span.low.g) <= 2);
  }
}

std::vector<Span> mesh(const Pdf& pdf, double negligible) {
  const std::vector<Point> points = evaluated(pdf, first_points(pdf));
  std::vector<Span> spans;
  for (std::size_t i = 1; i < points.size(); ++i) spans.push_back({points[i - 1], {}, points[i]});
  for (std::size_t known = 0; known < spans.size();) {
    add_middles(pdf, std::span(spans).subspan(known));
    const double heaviest = std::ranges::max(spans, {}, &Span::log_mass_bound).log_mass_bound;
    const auto to_split = std::ranges::partition(spans, [&](const Span& span) {
      return !span.rough || span.log_mass_bound < heaviest + negligible;
    });
    const std::size_t end = spans.size();
    known = static_cast<std::size_t>(to_split.begin() - spans.begin());
    for (std::size_t i = known; i < end; ++i) {
      spans.push_back({spans[i].middle, {}, spans[i].high});
      spans[i].high = spans[i].middle;
    }
    if (spans.size() > most_spans) throw Error("this distribution is too rough to draw from");
  }
  std::ranges::sort(spans, {}, [](const Span& span) { return span.low.x; });
  return spans;
}

/// (e^rise − 1) / rise
double mean_growth(double rise) { return rise == 0 ? 1 : std::expm1(rise) / rise; }

/// The log mass between a pole of the density and `near`, from the power law through `far`.
double log_mass_at_pole(Point pole, Point near, Point far) {
  const double width = std::abs(near.x - pole.x);
  const double power = (near.g - far.g) / std::log(std::abs(far.x - pole.x) / width);
  if (!(power < 1 - 1e-6)) throw Error("this distribution's density has no finite integral");
  return near.g + std::log(width / (1 - power));
}

}  // namespace

Cumulative::Cumulative(const Pdf& pdf, double negligible) {
  std::vector<Point> points;
  std::vector<double> bulges;  // of the piece that ends at each point
  for (const Span& span : mesh(pdf, negligible)) {
    // Each half bulges a quarter as much as the whole, and a parabola's mean is 2/3 of its top.
    const double bulge = std::abs(span.bulge()) <= straightness ? span.bulge() / 6 : 0;
    for (const Point point : {span.low, span.middle, span.high}) {
      if (!points.empty() && point.x <= points.back().x) continue;
      points.push_back(point);
      bulges.push_back(bulge);
    }
  }

  double heaviest = -infinity;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Point a = points[i - 1];
    const Point b = points[i];
    Piece piece{a.x, b.x, 0, -infinity};  // its mass is a logarithm until the heaviest is known
    if (std::isfinite(b.g - a.g)) {
      piece.rise = b.g - a.g;
      piece.mass = std::max(a.g, b.g) + bulges[i] +
                   std::log((b.x - a.x) * mean_growth(-std::abs(piece.rise)));
    } else if (a.g == infinity && std::isfinite(b.g) && i + 1 < points.size()) {
      piece.mass = log_mass_at_pole(a, b, points[i + 1]);
    } else if (b.g == infinity && std::isfinite(a.g) && i > 1) {
      piece.mass = log_mass_at_pole(b, a, points[i - 2]);
    }
    heaviest = std::max(heaviest, piece.mass);
    pieces_.push_back(piece);
  }
  if (!std::isfinite(heaviest)) {
    throw Error("this distribution has no probability within its bounds",
                "widen the bounds, or check that its width is within the precision of a double");
  }
  const bool open_below = pdf.support.low == -infinity;
  const bool open_above = pdf.support.high == infinity;
  if ((open_below && pieces_.front().mass > heaviest + below_any_draw) ||
      (open_above && pieces_.back().mass > heaviest + below_any_draw)) {
    throw Error("this distribution's density has no finite integral", "give it finite bounds");
  }

  std::erase_if(pieces_,
                [&](const Piece& piece) { return piece.mass < heaviest + 2 * negligible; });
  double total = 0;
  for (Piece& piece : pieces_) total += piece.mass = std::exp(piece.mass - heaviest);
  for (Piece& piece : pieces_) piece.mass /= total;
  log_mass_ = heaviest + std::log(total);
  double below = 0;
  double above = 0;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    from_below_.push_back(below += pieces_[i].mass);
    from_above_.push_back(above += pieces_[pieces_.size() - 1 - i].mass);
  }
}

Cumulative::Quantile Cumulative::quantile(double tail, bool upper) const {
  const std::vector<double>& sums = upper ? from_above_ : from_below_;
  const auto index =
      static_cast<std::size_t>(std::lower_bound(sums.begin(), sums.end() - 1, tail) - sums.begin());
  const Piece& piece = pieces_[upper ? pieces_.size() - 1 - index : index];
  const double share =
      std::clamp((tail - (index == 0 ? 0 : sums[index - 1])) / piece.mass, 0.0, 1.0);
  const double rise = std::clamp(upper ? -piece.rise : piece.rise, -30.0, 30.0);
  const double growth = std::expm1(rise);
  const double along = rise == 0 ? share : std::log1p(share * growth) / rise;
  const double width = piece.high - piece.low;
  return {std::clamp(upper ? piece.high - along * width : piece.low + along * width, piece.low,
                     piece.high),
          piece.mass / width * (1 + share * growth) * (rise == 0 ? 1 : rise / growth)};
}

}  // namespace errprop
