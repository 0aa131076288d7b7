#include "fit/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formula/evaluator.hpp"

namespace errprop {
namespace {

constexpr std::size_t most_points = 2000;
constexpr std::size_t curve_points = 2 * simd::block;

std::string label_of(const Statement& input) {
  const std::string& unit = input.quantity.unit.text;
  return unit.empty() ? std::string(input.name) : fmt::format("{} ({})", input.name, unit);
}

std::vector<Fit::Picture::Point> curve_of(const FitModel& model, const Solution& solution,
                                          Interval span) {
  std::vector<Fit::Picture::Point> curve(curve_points);
  Evaluator evaluator(model.program(), curve_points);
  for (std::size_t k = 0; k < curve_points; ++k) {
    curve[k].x = std::lerp(span.low, span.high, static_cast<double>(k) / (curve_points - 1));
    if (!model.variables.empty()) evaluator.input(model.variables[0].input)[k] = curve[k].x;
  }
  const std::size_t count = model.parameters.size();
  const auto values_at = [&](std::size_t axis, double step) {
    for (std::size_t i = 0; i < count; ++i) {
      std::fill_n(evaluator.input(model.parameters[i].input), curve_points,
                  solution.parameters[i] + step * solution.factor[i * count + axis]);
    }
    evaluator.anchor(curve_points);
    evaluator.run(curve_points);
    return std::vector(evaluator.output(), evaluator.output() + curve_points);
  };
  constexpr double step = 1e-3;
  const std::vector<double> centre = values_at(0, 0);
  for (std::size_t axis = 0; axis < count; ++axis) {
    const std::vector<double> moved = values_at(axis, step);
    for (std::size_t k = 0; k < curve_points; ++k)
      curve[k] = {curve[k].x, centre[k], std::hypot(curve[k].u, (moved[k] - centre[k]) / step)};
  }
  return curve;
}

}  // namespace

Fit::Picture picture_of(const Residuals& residuals, const Solution& solution, const FitPlan& plan) {
  const FitModel& model = residuals.model();
  const bool has_x = model.variables.size() == 1;
  Fit::Picture picture{has_x ? label_of(plan.data[model.variables[0].series]) : "row",
                       label_of(plan.data[model.response])};
  Interval span{infinity, -infinity};
  const std::size_t stride = (residuals.count() + most_points - 1) / most_points;
  residuals.for_each(solution.parameters, [&](std::size_t row, double residual, double sigma) {
    const double x = has_x ? residuals.series(model.variables[0].series).values[row]
                           : static_cast<double>(row + 1);
    span = {std::min(span.low, x), std::max(span.high, x)};
    if (row % stride == 0)
      picture.data.push_back({x, residuals.series(model.response).values[row], sigma, residual});
  });
  if (model.variables.size() <= 1) picture.curve = curve_of(model, solution, span);
  return picture;
}

}  // namespace errprop
