#include "fit/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace errprop {
namespace {

/// A column is too long for doubles where they blur it by the first share of its range, and so the
/// data by the second of their σ.
constexpr double notable_blur = 1e-6;
constexpr double blurred_share = 0.05;

}  // namespace

/// A fit works in doubles, which hold a time in nanoseconds only to the nearest 256.
void require_digits(const Residuals& residuals) {
  const FitModel& model = residuals.model();
  const auto [least_y, most_y] = std::ranges::minmax(residuals.series(model.response).values);
  const double range_of_y = most_y - least_y;
  const double sigma = model.is_of_counts       ? 1
                       : residuals.has_errors() ? residuals.series(model.response).sigmas[0]
                                                : residuals.scale.scatter;
  const auto require = [&](std::size_t series, const std::string& label) {
    const std::vector<double>& values = residuals.series(series).values;
    const auto [least, most] = std::ranges::minmax(values);
    const double size = std::max(-least, most);
    const double blur = size * std::numeric_limits<double>::epsilon() / (most - least);
    if (least == most || blur < notable_blur || blur * range_of_y < blurred_share * sigma ||
        (size < 0x1p53 && std::ranges::all_of(values, [](double x) { return x == std::rint(x); })))
      return;
    throw Error(
        fmt::format("{} has more digits than a fit can use: its rounding would show in the result",
                    label),
        "subtract its offset first, with --csv, which keeps every digit", Error::Kind::computation);
  };
  require(model.response, model.label);
  for (const FitModel::Variable& variable : model.variables)
    require(variable.series, variable.label);
}

void require_data(const Residuals& residuals, const Options& options) {
  const FitModel& model = residuals.model();

  const bool has_x_errors = std::ranges::any_of(model.variables, [&](const FitModel::Variable& v) {
    return !residuals.series(v.series).sigmas.empty();
  });
  if (!residuals.has_errors() && model.has_error_column && !has_x_errors) {
    throw Error(fmt::format("the uncertainty of {} is 0 in every row", model.column),
                fmt::format("to estimate the scatter instead, write {0}=@{0}", model.column));
  }
  if (has_x_errors && (model.is_of_counts || model.row_factor))
    throw Error(fmt::format("a fit of {} takes no errors in x",
                            model.is_of_counts ? "counts" : "rows that have a covariance"),
                "if they are small, leave them out, as in x=@x");
  if (!model.is_of_counts) return;
  if (options.scales_errors)
    throw Error("the errors of counts follow from the model, and have no scale to estimate",
                "leave out --scale-errors");
  const std::vector<double>& counts = residuals.series(model.response).values;
  const auto odd =
      std::ranges::find_if(counts, [](double n) { return n < 0 || n != std::floor(n); });
  if (odd != counts.end())
    throw Error(fmt::format("{} is {} in data row {}, which is no count", model.column, *odd,
                            odd - counts.begin() + 1),
                "fit the raw counts, with their background and their time in the model");
}

void require_start(const Residuals& residuals, const Point& start) {
  const FitModel& model = residuals.model();
  if (std::isfinite(residuals.chi2(start))) return;
  residuals.for_each(start, [&](std::size_t row, double residual, double sigma) {
    if (sigma == 0)
      throw Error(fmt::format(
          "the uncertainty of {} is 0 in data row {}, which would give it infinite weight",
          model.column, row + 1));
    if (std::isfinite(residual)) return;
    std::vector<double> inputs(model.compiled.inputs.size());
    for (std::size_t i = 0; i < start.size(); ++i) inputs[model.parameters[i].input] = start[i];
    for (const FitModel::Variable& v : model.variables)
      inputs[v.input] = residuals.series(v.series).values[row];
    Error error = no_value_error(model.compiled.graph, model.compiled.results[0].node, inputs);
    error.hint =
        fmt::format("that is in data row {}, at the starting values; give others, as in {}~0.5",
                    row + 1, model.parameters.back().name);
    throw Error(error);
  });
  throw Error(fmt::format("at its starting values, {} is too far from the data to fit", model.text),
              fmt::format("give others, as in {}~0.5", model.parameters.back().name),
              Error::Kind::computation);
}

}  // namespace errprop
