#include "fit/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fit/jacobian.hpp"

namespace errprop {
namespace {

constexpr std::size_t most_points = 2000;
constexpr std::size_t curve_points = 2 * simd::block;

std::vector<Fit::Picture::Point> curve_of(const FitModel& model, const Solution& solution,
                                          Interval span, bool is_log) {
  std::vector<Fit::Picture::Point> curve(curve_points);
  Jacobian jacobian(model);
  const std::size_t count = model.parameters.size();
  for (std::size_t i = 0; i < count; ++i)
    std::fill_n(jacobian.input(model.parameters[i].input), simd::block, solution.parameters[i]);
  for (std::size_t first = 0; first < curve_points; first += simd::block) {
    for (std::size_t k = 0; k < simd::block; ++k) {
      const double share = static_cast<double>(first + k) / (curve_points - 1);
      curve[first + k].x = is_log ? span.low * std::pow(span.high / span.low, share)
                                  : std::lerp(span.low, span.high, share);
      if (!model.variables.empty())
        jacobian.input(model.variables[0].input)[k] = curve[first + k].x;
    }
    jacobian.run(simd::block, false);
    for (std::size_t k = 0; k < simd::block; ++k) {
      Fit::Picture::Point& point = curve[first + k];
      point.y = jacobian.values()[k];
      for (std::size_t axis = 0; axis < count; ++axis) {
        double along = 0;
        for (std::size_t i = 0; i < count; ++i)
          along +=
              jacobian.slopes(model.parameters[i].input)[k] * solution.factor[i * count + axis];
        point.u = std::hypot(point.u, along);
      }
    }
  }
  return curve;
}

/// Two or more, with most of the points crowded at the low end of a linear axis.
bool spans_decades(std::vector<Fit::Picture::Point> points, double Fit::Picture::Point::* axis) {
  constexpr double least_ratio = 100;
  constexpr double crowded_share = 0.15;
  std::ranges::sort(points, {}, axis);
  const double most = points.back().*axis;
  return points[0].*axis > 0 && most >= least_ratio * points[0].*axis &&
         points[points.size() / 2].*axis < crowded_share * most;
}

}  // namespace

Fit::Picture picture_of(const Residuals& residuals, const Solution& solution) {
  const FitModel& model = residuals.model();
  const bool has_x = model.variables.size() == 1;
  Fit::Picture picture{has_x ? model.variables[0].label : "row", model.label};
  Interval span{infinity, -infinity};
  const std::size_t stride = (residuals.count() + most_points - 1) / most_points;
  residuals.for_each(solution.parameters, [&](std::size_t row, double residual, double sigma) {
    const double x = has_x ? residuals.series(model.variables[0].series).values[row]
                           : static_cast<double>(row + 1);
    span = {std::min(span.low, x), std::max(span.high, x)};
    if (row % stride == 0)
      picture.data.push_back({x, residuals.series(model.response).values[row], sigma, residual});
  });
  picture.has_log_x = span.low > 0 && spans_decades(picture.data, &Fit::Picture::Point::x);
  picture.has_log_y = spans_decades(picture.data, &Fit::Picture::Point::y);
  if (model.variables.size() <= 1)
    picture.curve = curve_of(model, solution, span, picture.has_log_x);
  return picture;
}

}  // namespace errprop
