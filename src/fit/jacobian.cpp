#include "fit/jacobian.hpp"

#include <algorithm>
#include <cmath>

#include "derivative/derivatives.hpp"

namespace errprop {
namespace {

/// Where a formula is differenced as one piece, it takes this share of a parameter for its σ.
constexpr double assumed_uncertainty = 1e-3;

}  // namespace

Jacobian::Jacobian(const FitModel& model)
    : model_(&model),
      output_(model.compiled.results[0].node),
      count_(model.compiled.inputs.size()),
      differentiator_(model.compiled.graph, {&output_, 1}, simd::block),
      inputs_(count_),
      sigmas_(count_),
      slopes_(count_),
      errors_(count_) {
  std::fill_n(sigmas_[0], count_ * simd::block, 0.0);
  for (const FitModel::Parameter& parameter : model.parameters)
    std::fill_n(sigmas_[parameter.input], simd::block, 1.0);
}

void Jacobian::run(std::size_t size, bool with_errors) {
  differentiator_.run({inputs_[0], sigmas_[0], simd::block, size},
                      {.errors = with_errors, .curvature = false, .any_size = true});
  differentiator_.differentiate(output_);
  for (std::size_t i = 0; i < count_; ++i) {
    std::fill_n(slopes_[i], size, 0.0);
    if (with_errors) std::fill_n(errors_[i], size, 0.0);
  }
  differentiator_.scaled_slopes(slopes_[0], errors_[0]);
  const double* motion = differentiator_.at(output_, Differentiator::motion);
  if (!std::isnan(simd::kernels().dot(motion, motion, size))) return;
  for (std::size_t k = 0; k < size; ++k) {
    if (std::isnan(motion[k]) && std::isfinite(values()[k])) differentiate_alone(k);
  }
}

/// At a kink, as abs(x-x0) has, that gives the mean of the slopes on its two sides.
void Jacobian::differentiate_alone(std::size_t point) {
  std::vector<double> x;
  std::vector<double> scales;
  for (std::size_t i = 0; i < count_; ++i) {
    x.push_back(inputs_[i][point]);
    scales.push_back(sigmas_[i][point]);
  }
  for (const FitModel::Parameter& parameter : model_->parameters)
    scales[parameter.input] =
        assumed_uncertainty * (x[parameter.input] == 0 ? 1 : std::abs(x[parameter.input]));
  const Derivatives found =
      PointDifferentiator(model_->compiled.graph, {&output_, 1}, x, scales).of(output_, false);
  for (std::size_t i = 0; i < found.slopes.size(); ++i) {
    const double slope = found.slopes[i] / scales[i] * sigmas_[i][point];
    slopes_[i][point] = std::isfinite(slope) ? slope : 0;
  }
}

}  // namespace errprop
