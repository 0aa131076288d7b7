#include "rows/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "distribution/tails.hpp"
#include "propagation/precision.hpp"
#include "propagation/result.hpp"
#include "propagation/screen.hpp"
#include "rows/row_result.hpp"

namespace errprop {

bool RowSampler::suits(const Model& model, const Options& options) {
  return options.method == Method::automatic && is_screened(model, options) &&
         model.program.calls.empty() && !has_branches(model, model.results[0]);
}

RowSampler::RowSampler(const Model& model, RowInputs& inputs, const Options& options)
    : model_(model),
      inputs_(inputs),
      options_(options),
      curvature_(model, inputs.stated()),
      steep_parts_(model, model.results[0]),
      program_(with_fast_functions(model.program)),
      stated_{.values = simd::Array(model.inputs.size()),
              .sigmas = simd::Array(model.inputs.size()),
              .is_correlated = std::vector<bool>(model.inputs.size())},
      taylor_{.linear = Linear{.dof = infinity,
                               .k = options.coverage_factor.value_or(
                                   coverage_factor(options.coverage, infinity))},
              .relative_slopes = std::vector<double>(model.inputs.size()),
              .is_smooth = true} {
  for (const Cluster& cluster : inputs.stated().clusters) {
    const std::vector<double> factor(cluster.inputs.size() * cluster.inputs.size());
    stated_.clusters.push_back({.inputs = cluster.inputs, .factor = factor});
    Population::Group& group = population_.groups.emplace_back();
    for (const std::size_t i : cluster.inputs) {
      group.sources.push_back({i});
      stated_.is_correlated[i] = true;
    }
  }
  for (const std::size_t i : program_.used_inputs) {
    if (!stated_.is_correlated[i]) population_.groups.push_back({{{i}}});
  }
}

void RowSampler::take_inputs(std::size_t row) {
  const StatedInputs& all = inputs_.stated();
  const auto take = [&](auto& one, const auto& many) {
    for (std::size_t i = 0; i < one.size(); ++i) one[i] = many[i * all.width + row];
  };
  take(stated_.values, all.values);
  take(stated_.sigmas, all.sigmas);
  for (std::size_t i = 0; i < all.clusters.size(); ++i) {
    take(stated_.clusters[i].factor, all.clusters[i].factor);
    population_.groups[i].factor = stated_.clusters[i].factor;
  }
  population_.stated.assign_range(stated_.values);
  for (Population::Group& group : population_.groups) {
    for (auto& [input, variate, drawn] : group.sources)
      variate.placement = {stated_.values[input], stated_.sigmas[input], stated_.sigmas[input]};
  }
}

std::optional<RowResult> RowSampler::answer(std::size_t row, double value, double u,
                                            double rounding) {
  Linear& linear = taylor_.linear.value();
  linear = {value, u, linear.dof, linear.k, {value - linear.k * u, value + linear.k * u}};
  taylor_.value = value;
  taylor_.resolution = {.at_centre = rounding, .typical = rounding, .spread = u, .value = value};
  if (!inputs_.is_normal(row) || !hides_fast_functions(taylor_)) return std::nullopt;
  taylor_.second_order = curvature_.second_order(row, linear);
  take_inputs(row);
  if (!taylor_.second_order || !steep_parts_.at(stated_).empty()) return std::nullopt;

  const std::uint64_t draws = options_.samples.value();
  const std::optional<double> in_singles = single_rounding(taylor_, draws, options_);
  const auto roundings = in_singles ? std::span(&*in_singles, 1) : std::span<const double>();
  if (simulation_) {
    simulation_->restart(roundings);
  } else {
    simulation_.emplace(
        Simulation::Plan{
            &program_, false, 0, {options_.sampler, options_.seed, 1}, row_bits, roundings},
        population_, options_);
    shapes_ = inputs_.joint(row, Frame::plain);
  }
  simulation_->extend_to(draws);
  const Sample sample = simulation_->sample(0);
  if (sample.valid() < fewest_draws_in_a_row) return std::nullopt;

  const MonteCarlo figures = summarise({sample, sample}, coverage_of(options_));
  const Sampling::Outcome outcome{figures, figures, infinity,
                                  judge(taylor_, {sample, sample}, options_)};
  // Until now the linear u stood for the spread, but that of sin(x) at 0 ± 1000 is far smaller.
  taylor_.resolution.spread = outcome.verdict.spread;
  if (!(rounding < rounding_share(options_) * outcome.verdict.spread) ||
      (in_singles && !single_rounding(taylor_, draws, options_)))
    return std::nullopt;
  return row_result(result_of({model_,
                               model_.results[0],
                               shapes_.value(),
                               taylor_,
                               &outcome,
                               outcome.verdict.method,
                               {},
                               {}},
                              options_, Detail::row),
                    options_);
}

}  // namespace errprop
