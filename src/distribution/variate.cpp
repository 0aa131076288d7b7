#include "distribution/variate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "distribution/cumulative.hpp"
#include "distribution/tails.hpp"

namespace errprop {
namespace {

constexpr double usual_reach = 6.5;
constexpr double far_reach = 13;
/// The log of a share far below that beyond `far_reach`.
constexpr double below_far_reach = -100;
/// The error allowed in z where probabilities are too small to count. An error of 0.001 at 7σ would
/// change a tail by 0.7%, and the last halving makes it 16 times smaller.
constexpr double usual_error_in_z = 0.01;
constexpr double far_error_in_z = 0.001;
constexpr std::size_t fewest_cells = 104;
constexpr std::size_t most_cells = 104 << 6;
/// The error allowed in the probability below a draw, before the cells are halved once more.
constexpr double tolerance = 2e-6;

/// A distribution is uniform where no probability differs from a uniform one's by this, which is
/// less than the step between two points.
constexpr double flatness = 1e-10;

struct Knot {
  double x;
  double slope;  ///< dx/dz
};

double z_at(std::size_t knot, std::size_t cells, double reach = usual_reach) {
  return reach * (2 * static_cast<double>(knot) / static_cast<double>(cells) - 1);
}

/// The cubic between two knots. Slopes are limited so that it never turns back (Fritsch and
/// Carlson 1980), which keeps every draw within the distribution's bounds.
std::array<double, 4> cubic(Knot a, Knot b, std::size_t cells, double reach) {
  const double width = 2 * reach / static_cast<double>(cells);
  const double rise = b.x - a.x;
  const double start = std::min(a.slope * width, 2.9 * rise);
  const double end = std::min(b.slope * width, 2.9 * rise);
  return {a.x, start, 3 * rise - 2 * start - end, start + end - 2 * rise};
}

double value_of(const double* c, double t) { return c[0] + t * (c[1] + t * (c[2] + t * c[3])); }

/// Calls `add(z, weight)` at the points of the trapezoid rule for a mean over the standard normal.
template <typename Add>
void integrate(Add add) {
  constexpr std::size_t steps = 2 * fewest_cells;
  for (std::size_t i = 0; i <= steps; ++i)
    add(z_at(i, steps), normal_density(z_at(i, steps)) * 2 * usual_reach / steps);
}

template <typename MakePdf>
Curve shared_curve(const void* kind, double parameter, MakePdf make_pdf) {
  constexpr std::size_t most_kept = 256;
  static std::mutex mutex;
  static std::map<std::pair<const void*, double>, Curve> kept;
  const std::scoped_lock lock(mutex);
  if (kept.size() > most_kept) kept.clear();
  Curve& curve = kept[{kind, parameter}];
  if (!curve) curve = std::make_shared<QuantileCurve>(make_pdf());
  return curve;
}

}  // namespace

QuantileCurve::QuantileCurve(Pdf pdf, Extent extent)
    : pdf_(std::move(pdf)), reach_(extent == Extent::draws ? usual_reach : far_reach) {
  const bool is_far = extent == Extent::tails;
  const Cumulative cumulative(pdf_, is_far ? below_far_reach : below_any_draw);
  const auto knot_at = [&](double z) {
    const auto [x, density] = cumulative.quantile(normal_tail(std::abs(z)), z > 0);
    return Knot{x, normal_density(z) / density};
  };
  std::size_t cells = fewest_cells;
  std::vector<Knot> knots;
  for (std::size_t i = 0; i <= cells; ++i) knots.push_back(knot_at(z_at(i, cells, reach_)));
  const auto [low, high] = pdf_.support;
  for (std::size_t i = 0; i <= cells && is_uniform_; ++i)
    is_uniform_ = std::abs((knots[i].x - low) / (high - low) -
                           normal_tail(-z_at(i, cells, reach_))) < flatness;
  for (bool fits = false; !fits && cells < most_cells; cells *= 2) {
    fits = true;
    std::vector<Knot> finer{knots[0]};
    for (std::size_t i = 0; i < cells; ++i) {
      const double z = z_at(2 * i + 1, 2 * cells, reach_);
      const Knot middle = knot_at(z);
      const double miss =
          std::abs(value_of(cubic(knots[i], knots[i + 1], cells, reach_).data(), 0.5) - middle.x);
      const double allowed_in_z =
          std::min(tolerance / normal_density(z), is_far ? far_error_in_z : usual_error_in_z);
      fits &= miss <= allowed_in_z * middle.slope + 1e-15 * std::abs(middle.x);
      finer.insert(finer.end(), {middle, knots[i + 1]});
    }
    knots = std::move(finer);
  }
  knots.push_back(knots.back());  // a flat cell for the very end
  for (std::size_t i = 0; i <= cells; ++i) {
    const auto cell = cubic(knots[i], knots[i + 1], cells, reach_);
    coefficients_.insert(coefficients_.end(), cell.begin(), cell.end());
  }
}

simd::Cubics QuantileCurve::cubics() const {
  const std::size_t cells_a_side = coefficients_.size() / 4 / 2;
  return {coefficients_.data(), static_cast<double>(cells_a_side) / reach_, cells_a_side};
}

double QuantileCurve::operator()(double z) const {
  if (std::abs(z) > reach_) {
    const double edge = std::copysign(reach_, z);
    const double rise = (*this)(edge) - (*this)(std::copysign(reach_ - 1, z));
    return std::clamp((*this)(edge) + rise * (std::abs(z) - reach_), pdf_.support.low,
                      pdf_.support.high);
  }
  const double position = (z + reach_) * cubics().cells_per_z;
  const auto cell = static_cast<std::size_t>(position);
  return value_of(&coefficients_[4 * cell], position - static_cast<double>(cell));
}

Curve shape_curve(const Shape& shape) {
  return shared_curve(&shape, 0, [&] { return shape.make().pdf; });
}

Curve student_curve(double dof) {
  return shared_curve(nullptr, dof, [&] { return student_pdf(dof); });
}

Curve student_scale_curve(double dof) {
  return shared_curve(nullptr, -dof, [&] { return student_scale_pdf(dof); });
}

double Variate::operator()(double z) const {
  const double x = curve ? (*curve)(z) : z;
  return placement.offset + x * (x < 0 ? placement.below : placement.above);
}

Variate::Moments Variate::moments() const {
  const double median = (*this)(0);
  const double scale = (*this)(usual_reach) - (*this)(-usual_reach);
  if (scale == 0) return {median, 0};
  double mean = 0;
  double square = 0;
  integrate([&](double z, double weight) {
    const double deviation = ((*this)(z)-median) / scale;
    mean += weight * deviation;
    square += weight * deviation * deviation;
  });
  return {median + mean * scale, std::sqrt(square - mean * mean) * scale};
}

std::vector<double> Variate::hermite_series() const {
  constexpr std::size_t terms = 24;
  const Moments whole = moments();
  std::vector<double> series(terms);
  integrate([&](double z, double weight) {
    const double weighted = ((*this)(z)-whole.mean) / whole.sd * weight;
    double previous = 1;
    double hermite = z;
    for (std::size_t k = 0; k < terms; ++k) {
      series[k] += weighted * hermite;
      const auto degree = static_cast<double>(k + 1);
      previous = std::exchange(
          hermite, (z * hermite - std::sqrt(degree) * previous) / std::sqrt(degree + 1));
    }
  });
  return series;
}

}  // namespace errprop
