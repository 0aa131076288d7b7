#include "propagation/student.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/readings.hpp"
#include "propagation/sobol.hpp"

namespace errprop {
namespace {

/// Dof are taken in steps of this in their inverse, so that results of many dof can share their
/// draws. Half a step changes a 95% interval by 0.2%.
constexpr double inverse_dof_step = 1.0 / 300;

/// Slopes describe a result whose draws have this rank correlation with its tangent, as any rising
/// function of a sum has.
constexpr double least_rank_correlation = 0.95;

/// Truncated, as the GUM has it.
double stepped(double dof) {
  const double whole = std::max(1.0, std::floor(dof + 1e-6));
  return whole * whole * inverse_dof_step < 1
             ? whole
             : 1 / (inverse_dof_step * std::round(1 / (whole * inverse_dof_step)));
}

std::vector<double> ranks_of(const std::vector<double>& numbers) {
  std::vector<std::size_t> order(numbers.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return numbers[k]; });
  std::vector<double> ranks(numbers.size());
  for (std::size_t i = 0; i < order.size(); ++i) ranks[order[i]] = static_cast<double>(i);
  return ranks;
}

/// By Spearman's correlation, over the drawer's block.
bool follows_tangent(Drawer& drawer, std::size_t result, const Problem::Output& output,
                     const Taylor& taylor, const Joint& joint) {
  if (!taylor.linear || taylor.linear->u == 0) return false;
  std::vector<double> values;
  std::vector<double> tangents;
  for (std::size_t k = 0; k < simd::block; ++k) {
    if (!drawer.is_kept(k) || !std::isfinite(drawer.all(result)[k])) continue;
    values.push_back(drawer.all(result)[k]);
    double& tangent = tangents.emplace_back();
    for (const std::size_t i : output.inputs) {
      if (taylor.relative_slopes[i] != 0)
        tangent +=
            taylor.relative_slopes[i] * (drawer.input(i)[k] - joint.values[i]) / joint.sigmas[i];
    }
  }
  return values.size() < 2 ||
         correlation_of(ranks_of(values), ranks_of(tangents)) >= least_rank_correlation;
}

double least_dof(const std::vector<std::size_t>& inputs, const Joint& joint) {
  double least = infinity;
  for (const std::size_t i : inputs) least = std::min(least, joint.inputs[i].summary.dof);
  return least;
}

}  // namespace

bool has_student_factor(double dof, const Options& options) {
  return !options.coverage_factor && stepped(dof) < infinity;
}

std::vector<double> effective_dofs(const Model& model, const Joint& joint,
                                   const Population& normals, std::span<const Taylor> expansions,
                                   const Options& options) {
  std::vector<double> dofs;
  std::vector<std::size_t> bent;
  std::optional<Drawer> drawer;
  for (std::size_t r = 0; r < expansions.size(); ++r) {
    const std::vector<std::size_t>& inputs = model.results[r].inputs;
    dofs.push_back(least_dof(inputs, joint));
    if (dofs[r] == infinity || inputs.size() == 1) continue;
    if (!drawer)
      drawer.emplace(model.program, model.all_conditions.has_value(), normals, stream_of(options))
          .draw(0, 0);
    const Taylor& taylor = expansions[r];
    if (taylor.linear && follows_tangent(*drawer, r, model.results[r], taylor, joint)) {
      dofs[r] = taylor.linear->dof;
    } else {
      bent.push_back(r);
    }
  }
  if (bent.empty()) return dofs;
  const auto indices = sobol_indices(model, joint, normals, bent,
                                     {.sampler = options.sampler, .seed = options.seed});
  for (std::size_t i = 0; i < bent.size(); ++i) {
    double whole = 0;
    double sum = 0;
    for (const SobolIndex& index : indices[i]) {
      whole += index.total;
      sum += index.total * index.total / least_dof(index.inputs, joint);
    }
    dofs[bent[i]] = sum > 0 ? whole * whole / sum : infinity;
  }
  return dofs;
}

StudentDraws::StudentDraws(const Model& model, const Population& normals,
                           std::span<const double> dofs, const Simulation::Plan& plan,
                           const Options& options) {
  options_.threads = options.threads;
  for (std::size_t r = 0; r < dofs.size(); ++r) {
    if (has_student_factor(dofs[r], options)) runs_[stepped(dofs[r])].results.push_back(r);
  }
  for (auto& [dof, run] : runs_) {
    run.program = model.program_of(run.results);
    run.population = normals;
    run.population.common_scale = student_scale_curve(dof);
    run.simulation = std::make_unique<Simulation>(
        Simulation::Plan{&run.program, plan.conditional, 0, plan.stream, plan.bits}, run.population,
        options_);
  }
}

void StudentDraws::extend_to(std::uint64_t draws) {
  for (auto& [dof, run] : runs_) run.simulation->extend_to(draws);
}

std::optional<Sample> StudentDraws::sample(std::size_t result) const {
  for (const auto& [dof, run] : runs_) {
    const auto found = std::ranges::find(run.results, result);
    if (found == run.results.end()) continue;
    Sample sample = run.simulation->sample(found - run.results.begin());
    if (sample.valid() > 0) return sample;
  }
  return std::nullopt;
}

}  // namespace errprop
