#include "fit/parameters.hpp"

#include <fmt/format.h>

#include <cmath>

namespace errprop {
namespace {

/// A bound farther off than this many u would cut no draw.
constexpr double reach_of_bounds = 6;

std::shared_ptr<const CorrelatedBlock> block_of(const FittedModel& fitted) {
  const std::size_t count = fitted.fit.parameters.size();
  Matrix factor(count, std::vector<double>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const double u = fitted.fit.parameters[i].u;
    for (std::size_t j = 0; j < count && u > 0; ++j)
      factor[i][j] = fitted.factor[i * count + j] / u;
  }
  return std::make_shared<const CorrelatedBlock>(CorrelatedBlock{std::move(factor)});
}

}  // namespace

std::vector<NamedQuantity> fitted_inputs(const FitModel& model, const FittedModel& fitted) {
  const Fit& fit = fitted.fit;
  const auto block = block_of(fitted);
  std::vector<NamedQuantity> inputs;
  for (std::size_t i = 0; i < fit.parameters.size(); ++i) {
    const auto& [name, unit, value, u, interval] = fit.parameters[i];
    Quantity quantity{.value = {value},
                      .uncertainties = {{.plus = {u}}},
                      .unit = model.parameters[i].unit,
                      .block = block,
                      .row_in_block = i};
    if (!std::isnan(fit.sigma)) quantity.uncertainties[0].dof = Number{fit.dof};
    if (const auto& prior = model.parameters[i].prior) {
      if (value - prior->range().low < reach_of_bounds * u)
        quantity.min = Number{prior->range().low};
      if (prior->range().high - value < reach_of_bounds * u)
        quantity.max = Number{prior->range().high};
    }
    for (const Warning& warning : fit.warnings)
      quantity.warnings.push_back(
          {warning.code, fmt::format("The fit of {} is in doubt; see its warning.", fit.model)});
    inputs.push_back({name, std::make_shared<const Quantity>(std::move(quantity))});
  }
  return inputs;
}

}  // namespace errprop
