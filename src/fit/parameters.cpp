#include "fit/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/number.hpp"
#include "distribution/tails.hpp"
#include "model/readings.hpp"

namespace errprop {
namespace {

/// A bound farther off than this many u would cut no draw.
constexpr double reach_of_bounds = 6;

/// Chance gives a scatter beyond this to one set of readings in a hundred.
constexpr double unlikely = 0.01;

/// Each new reading has an axis of its own.
std::shared_ptr<const CorrelatedBlock> block_of(const FittedModel& fitted, std::size_t readings) {
  Matrix factor = fitted.factor;
  const std::size_t axes = factor[0].size();
  for (std::size_t i = 0; i < factor.size(); ++i) {
    const double u = fitted.fit.parameters[i].u;
    for (double& entry : factor[i]) entry = u > 0 ? entry / u : 0;
    factor[i].resize(axes + readings);
  }
  for (std::size_t i = 0; i < readings; ++i) factor.emplace_back(axes + readings)[axes + i] = 1;
  return std::make_shared<const CorrelatedBlock>(std::move(factor));
}

/// Repeated readings whose own scatter the fit's can't explain, by an F test.
void check_scatter(Statement& reading, double sigma, double dof) {
  const std::vector<double> values(std::from_range,
                                   reading.quantity.readings | std::views::transform(&Real::value));
  if (values.size() < 2) return;
  const double ratio = summarise(values).s / sigma;
  if (!(fisher_tail(ratio * ratio, static_cast<double>(values.size() - 1), dof) < unlikely)) return;
  reading.quantity.warnings.push_back(
      {WarningCode::inconsistent,
       fmt::format(
           "The readings of {} scatter {} times as much as the points of the fit. Leave out "
           "±fit to take their own scatter.",
           reading.name, brief(ratio))});
}

void give_scatter(Statement& reading, const FitModel& model, const Fit& fit) {
  Quantity& quantity = reading.quantity;
  if (std::isnan(fit.sigma) || fit.has_scaled_errors)
    throw Error(
        quantity.spot,
        fmt::format("the points of {} have errors of their own, so the fit has no scatter to give",
                    fit.column),
        "give this reading its own uncertainty");
  if (quantity.uncertainties.size() > 1 || !quantity.point_errors.empty())
    throw Error(quantity.spot, "±fit takes no further uncertainty",
                "add it in the formula, as an input of its own such as d=0±0.1");
  if (quantity.unit.text.empty()) quantity.unit = model.unit;
  if (quantity.unit.dimension != model.unit.dimension)
    throw Error(quantity.spot, fmt::format("this is in {}, and so is no reading of {}",
                                           quantity.unit.text, model.label));
  const auto count = static_cast<double>(std::max(quantity.readings.size(), 1UZ));
  if (!quantity.reading_columns.empty())
    throw Error(quantity.spot, "±fit takes one column",
                "give each its own name, as in a=@a±fit b=@b±fit, and take (a+b)/2");
  if (!quantity.readings.empty())
    quantity.value = Number::of(
        Real::of(std::ranges::fold_left(quantity.readings | std::views::transform(&Real::precise),
                                        Quad{0}, std::plus{}) /
                 count));
  check_scatter(reading, fit.sigma * model.unit.factor / quantity.unit.factor, fit.dof);
  quantity.readings.clear();

  quantity.uncertainties = {
      {.plus = {fit.sigma / std::sqrt(count) * model.unit.factor / quantity.unit.factor},
       .has_unit = true,
       .dof = Number{fit.dof}}};
}

}  // namespace

bool is_new_reading(const Statement& statement) {
  return std::ranges::any_of(statement.quantity.uncertainties, &Uncertainty::is_of_fit);
}

std::vector<Statement> fitted_inputs(const FitModel& model, const FittedModel& fitted,
                                     std::vector<Statement>& rest) {
  const Fit& fit = fitted.fit;
  const auto block = block_of(fitted, std::ranges::count_if(rest, is_new_reading));
  std::size_t row = fit.parameters.size();
  for (Statement& reading : rest) {
    if (!is_new_reading(reading)) continue;
    give_scatter(reading, model, fit);
    std::tie(reading.quantity.block, reading.quantity.row_in_block) = std::pair(block, row++);
  }
  std::vector<Statement> inputs;
  for (std::size_t i = 0; i < fit.parameters.size(); ++i) {
    const auto& [name, unit, value, u, interval, dof] = fit.parameters[i];
    Quantity quantity{.value = {value},
                      .uncertainties = {{.plus = {u}}},
                      .unit = model.parameters[i].unit,
                      .block = block,
                      .row_in_block = i};
    if (dof < infinity) quantity.uncertainties[0].dof = Number{dof};
    if (const auto& prior = model.parameters[i].prior) {
      if (value - prior->range().low < reach_of_bounds * u)
        quantity.min = Number{prior->range().low};
      if (prior->range().high - value < reach_of_bounds * u)
        quantity.max = Number{prior->range().high};
    }
    for (const Warning& warning : fit.warnings)
      quantity.warnings.push_back(
          {warning.code, fmt::format("The fit of {} is in doubt; see its warning.", fit.model)});
    inputs.push_back(input_statement(name, std::move(quantity)));
  }
  return inputs;
}

}  // namespace errprop
