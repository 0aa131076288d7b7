#include "fit/point_block.hpp"

#include <algorithm>

namespace errprop {

PointBlock::PointBlock(const FitModel& model, const std::vector<Series>& data,
                       const std::vector<double>& parameters, bool with_slopes)
    : model(model), data(data), spares_(2 + 2 * model.variables.size()) {
  with_slopes ? (void)jacobian.emplace(model) : (void)evaluator_.emplace(model.program());
  for (std::size_t i = 0; i < parameters.size(); ++i)
    simd::kernels().fill(input(model.parameters[i].input), parameters[i], simd::block);
}

void PointBlock::copy(const std::vector<double>& from, double* to) const {
  std::fill(std::copy_n(&from[first_], size, to), to + lanes, from[first_]);
}

/// Whole vectors of data are read where they lie.
const double* PointBlock::view(const std::vector<double>& data, std::size_t spare) {
  if (size == lanes) return &data[first_];
  copy(data, spares_[spare]);
  return spares_[spare];
}

void PointBlock::load(std::size_t first, bool with_errors) {
  first_ = first;
  with_errors_ = with_errors;
  size = std::min(simd::block, data[model.response].values.size() - first);
  lanes = simd::round_up(size);
  for (const FitModel::Variable& variable : model.variables) {
    const Series& series = data[variable.series];
    copy(series.values, input(variable.input));
    if (jacobian && !series.sigmas.empty()) copy(series.sigmas, jacobian->sigmas(variable.input));
  }
  y = view(data[model.response].values, 0);
}

void PointBlock::evaluate() {
  if (jacobian) return jacobian->run(lanes, with_errors_);
  evaluator_->anchor(lanes);
  evaluator_->run(lanes);
}

}  // namespace errprop
