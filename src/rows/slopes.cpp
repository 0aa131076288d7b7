#include "rows/slopes.hpp"

#include <algorithm>
#include <cmath>

#include "derivative/derivatives.hpp"
#include "model/centred.hpp"
#include "propagation/averages.hpp"

namespace errprop {
namespace {

/// Rounding may add up over rows while their errors average out, so it must stay far below those.
constexpr double negligible_rounding = 1e-6;
/// Of the least step between exact rows, whose scatter may be wanted.
constexpr double negligible_in_step = 1e-4;
constexpr double negligible_slope_error = 1e-5;

/// As many rows as stay in cache together.
std::size_t width_for(const Model& model) {
  constexpr std::size_t working_set = 1 << 12;
  return std::clamp(simd::round_up(working_set / (1 + model.graph.size())), simd::lanes,
                    simd::block);
}

/// 0 where no two neighbours differ.
double least_step(std::span<const double> values) {
  double least = infinity;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (const double step = std::abs(values[k] - values[k - 1]); step > 0)
      least = std::min(least, step);
  }
  return least < infinity ? least : 0;
}

}  // namespace

RowSlopes::RowSlopes(const Model& model, std::vector<std::string> names, bool needs_scatter)
    : model_(&model),
      needs_scatter_(needs_scatter),
      width_(width_for(model)),
      inputs_(model, std::move(names), width_),
      differentiator_(model.graph, model.result_nodes(), width_),
      evaluator_(model.program, width_),
      found_(model.results.size()),
      has_dofs_(
          !model.reductions.empty() ||
          std::ranges::any_of(model.inputs, &Quantity::may_have_dof, &NamedQuantity::quantity)) {
  for (Found& found : found_) {
    found.value = found.remainders = found.noise = found.rounding = simd::Array(width_);
    found.slopes = found.errors = simd::Array(model.inputs.size() * width_);
  }
}

std::size_t RowSlopes::load(const ColumnBlock& block, std::size_t first) {
  const std::size_t size = inputs_.load(block, first);
  first_row_ = block.row(first);
  dofs_.resize(has_dofs_ || !block.quantities.empty() ? model_->inputs.size() * width_ : 0);
  for (std::size_t at = 0; at < dofs_.size(); ++at)
    dofs_[at] = at % width_ < size ? inputs_.dof(at / width_, at % width_) : infinity;
  const StatedInputs& stated = inputs_.stated();
  differentiator_.run({stated.values.data(), stated.sigmas.data(), stated.width, stated.size},
                      {.curvature = false, .rounded_inputs = true});
  for (const std::size_t i : model_->program.used_inputs)
    std::copy_n(&stated.values[i * width_], stated.size, evaluator_.input(i));
  evaluator_.anchor(stated.size);
  evaluator_.run_with_noise(stated.size, Leaves::rounded);
  for (std::size_t result = 0; result < found_.size(); ++result) differentiate(result, size);
  return size;
}

void RowSlopes::differentiate(std::size_t result, std::size_t size) {
  const Problem::Output& output = model_->results[result];
  Found& found = found_[result];
  differentiator_.differentiate(output.node);
  for (auto* numbers : {&found.slopes, &found.errors, &found.remainders})
    std::ranges::fill(*numbers, 0.0);
  differentiator_.scaled_slopes(found.slopes.data(), found.errors.data());
  std::copy_n(differentiator_.at(output.node, Differentiator::value), size, found.value.data());
  std::copy_n(evaluator_.noise(result), size, found.noise.data());
  found.rounding = found.noise;
  found.combine(inputs_.stated());
  const double* motion = differentiator_.at(output.node, Differentiator::motion);
  const double step = least_step(std::span(found.value).first(size));
  const auto exact_rounding = [&](std::size_t k) {
    return needs_scatter_    ? negligible_in_step * step
           : found.u[k] == 0 ? infinity
                             : negligible_rounding * found.u[k];
  };
  // Only a row in full has the weights of an average.
  const bool needs_weights = std::ranges::any_of(
      output.inputs, [&](std::size_t i) { return model_->inputs[i].quantity->is_free; });
  for (std::size_t k = 0; k < size; ++k) {
    bool is_complete = true;
    double own = 0;
    double errors = 0;
    for (const std::size_t i : output.inputs) {
      is_complete &= inputs_.has(i, k);
      errors += found.errors[i * width_ + k];
      if (i >= model_->shared_inputs) own += std::abs(found.slopes[i * width_ + k]);
    }
    const bool is_precise =
        found.noise[k] <= (own > 0 ? negligible_rounding * own : exact_rounding(k)) &&
        errors <= negligible_slope_error * found.u[k] && !std::isnan(motion[k]) &&
        is_in_range(found.value[k]);
    if (!is_complete) found.value[k] = undefined;
    if (is_complete && (needs_weights || !is_precise)) redo(result, k);
  }
}

/// An input that the row lacks is taken as an exact 0.
Joint RowSlopes::joint(std::size_t row, Frame frame) {
  std::vector<Input> inputs(model_->inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs_.has(i, row)) inputs[i] = inputs_.input(i, row, frame);
  }
  return make_joint(*model_, std::move(inputs),
                    {first_row_.columns, first_row_.index + row, first_row_.digits});
}

void RowSlopes::redo(std::size_t result, std::size_t row) {
  Found& found = found_[result];
  found.value[row] = undefined;
  try {
    Joint precise = joint(row, Frame::centred);
    if (!model_->reductions.empty()) {
      Joint plain = joint(row, Frame::plain);
      fill_averages(*model_, plain, precise);
    }
    if (std::ranges::any_of(precise.clusters,
                            [](const Cluster& c) { return std::isnan(c.factor.back()); }))
      return;
    const Model model = centred(*model_, precise);
    const Problem::Output& output = model.results[result];
    Derivatives derivatives =
        PointDifferentiator(model.graph, {&output.node, 1}, precise.values, precise.sigmas)
            .of(output.node, false);
    if (!derivatives.has_slopes)
      derivatives.slopes = derivatives.errors = std::vector<double>(model.inputs.size());
    Tangent tangent = Tangent::of(derivatives.value, derivatives.slopes, derivatives.errors);
    tangent.combine(precise);
    const Quad value = output.origin + derivatives.value;
    found.value[row] = static_cast<double>(value);
    found.remainders[row] = static_cast<double>(value - found.value[row]);
    found.rounding[row] *= quad_rounding / (std::numeric_limits<double>::epsilon() / 2);
    found.u[row] = tangent.u[0];
    for (std::size_t i = 0; i < model.inputs.size(); ++i) {
      found.slopes[i * width_ + row] = tangent.slopes[i];
      found.gradient[i * width_ + row] = tangent.gradient[i];
      if (!dofs_.empty()) dofs_[i * width_ + row] = precise.inputs[i].summary.dof;
    }
  } catch (const Error&) {
    found.value[row] = undefined;  // whoever answers the row says why
  }
}

}  // namespace errprop
