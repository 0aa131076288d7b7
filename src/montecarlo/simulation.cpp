#include "montecarlo/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "base/pipeline.hpp"

namespace errprop {
namespace {

using simd::block;

/// The blocks in one task: enough to make merging free, few enough to share out evenly.
constexpr std::uint64_t stretch_blocks = 1024;
/// Less work than this, in nanoseconds, is done before another thread would have started.
constexpr double worth_threads = 6e5;

/// Rough nanoseconds a draw. A variate and a tally each take about 1.

constexpr double mixing_cost = 1.0 / 16;
constexpr double product_cost = 1.0 / 32;

/// The draws that place the bins, and the nanoseconds that may go into finding so many. A condition
/// or a domain that keeps fewer leaves too few to answer from.
struct Pilot {
  std::size_t draws;
  double most_time;
};
constexpr Pilot job_pilot{128, 5e7};
constexpr Pilot row_pilot{32, 1e6};
constexpr double least_pilot_blocks = 16;

}  // namespace

double cost_of(const Program& program, const Population& population) {
  double cost = cost_of(program);
  for (const Population::Group& group : population.groups) {
    cost += static_cast<double>(group.sources.size()) +
            static_cast<double>(group.factor.size()) * mixing_cost;
  }

  return cost;
}

Simulation::Simulation(const Plan& plan, const Population& population, const Options& options)
    : plan_(plan),
      population_(&population),
      options_(&options),
      drawer_(*plan.program, plan.conditional, population, plan.stream),
      follows_a_job_(begin_job(plan.stream)) {
  const std::size_t outputs = plan.program->outputs.size() - (plan.conditional ? 1 : 0);
  tallies_.assign(outputs, std::vector<Tally>(plan.stream.replicates));
  cost_ = static_cast<double>(outputs) +
          static_cast<double>(plan.correlated * plan.correlated) * product_cost;
  cost_ += cost_of(*plan.program, population);
  choose_bins();
}

std::uint64_t Simulation::kept() const {
  std::uint64_t count = 0;
  for (const Tally& tally : tallies_.front()) count += tally.valid + tally.invalid;
  return count;
}

void Simulation::choose_bins() {
  const std::size_t replicates = plan_.stream.replicates;
  const Pilot limits = replicates > 1 ? job_pilot : row_pilot;
  const std::size_t wanted = limits.draws;

  const auto most_blocks =
      static_cast<std::uint64_t>(std::max(limits.most_time / cost_ / block, least_pilot_blocks));
  std::vector<std::vector<double>> pilots(tallies_.size());
  for (auto& pilot : pilots) pilot.reserve(wanted);
  const auto is_short = [&](const std::vector<double>& pilot) { return pilot.size() < wanted; };
  for (std::uint64_t i = 0; i < most_blocks && std::ranges::any_of(pilots, is_short); ++i) {
    drawer_.draw(i % replicates, i / replicates);
    for (std::size_t output = 0; output < pilots.size(); ++output) {
      const double* x = drawer_.output(output);
      for (std::size_t k = 0; k < drawer_.kept() && is_short(pilots[output]); ++k) {
        if (std::isfinite(x[k])) pilots[output].push_back(x[k]);
      }
    }
  }
  for (auto& pilot : pilots) bins_.emplace_back(pilot, plan_.bits);
}

void Simulation::extend_to(std::uint64_t draws) {
  const std::size_t replicates = plan_.stream.replicates;
  const std::uint64_t first = blocks_;
  const std::uint64_t end = simd::round_up(draws, replicates * block) / (replicates * block);
  if (end <= first) return;
  const std::uint64_t tasks = replicates * ((end - first + stretch_blocks - 1) / stretch_blocks);
  const auto stretch_of = [&](std::uint64_t task) {
    const std::uint64_t start = first + task / replicates * stretch_blocks;
    return Stretch{task % replicates, start, std::min(start + stretch_blocks, end)};
  };
  std::uint64_t done = this->draws();
  const auto merge = [&](Stretch stretch) {
    for (std::size_t output = 0; output < tallies_.size(); ++output) {
      tallies_[output][stretch.replicate].merge(std::move(stretch.tallies[output]));
    }
    cross_.merge(stretch.cross);
    done += (stretch.end_block - stretch.first_block) * block;
    if (options_->progress) options_->progress(done, end * replicates * block);
  };

  std::optional<Memo> memo;
  if (first == 0 && follows_a_job_ && replicates > 1 && Memo::is_worthwhile(*plan_.program, draws))
    memo.emplace(*plan_.program, *population_, plan_.stream, end);
  const auto make_drawer = [&] {
    return Drawer(*plan_.program, plan_.conditional, *population_, plan_.stream,
                  memo ? &*memo : nullptr);
  };
  const double work = static_cast<double>((end - first) * replicates * block) * cost_;
  const unsigned threads =
      work < worth_threads ? 1 : std::min<std::uint64_t>(thread_count(options_->threads), tasks);
  if (threads == 1 && !memo) {
    for (std::uint64_t task = 0; task < tasks; ++task) {
      Stretch stretch = stretch_of(task);
      run(stretch, drawer_);
      merge(std::move(stretch));
    }
  } else {
    const auto make_worker = [&] {
      return [&, drawer = make_drawer()](std::size_t task) mutable {
        Stretch stretch = stretch_of(task);
        run(stretch, drawer);
        return stretch;
      };
    };
    run_in_order(threads, counting_to(tasks), make_worker, merge);
  }
  if (memo) memo->keep();
  blocks_ = end;
}

void Simulation::run(Stretch& stretch, Drawer& drawer) const {
  stretch.tallies.resize(bins_.size());
  std::optional<simd::Rows> deviations;
  if (plan_.correlated > 1) deviations.emplace(plan_.correlated + 1);
  for (std::uint64_t index = stretch.first_block; index < stretch.end_block; ++index) {
    drawer.draw(stretch.replicate, index);
    for (std::size_t output = 0; output < bins_.size(); ++output) {
      stretch.tallies[output].add(drawer.output(output), drawer.kept(), bins_[output]);
    }
    if (deviations) tally_products(drawer, *deviations, stretch.cross);
  }
}

void Simulation::tally_products(const Drawer& drawer, simd::Rows& deviations,
                                CrossTally& cross) const {
  const std::size_t kept = drawer.kept();
  double* weights = deviations[plan_.correlated];
  std::fill(std::fill_n(weights, kept, 1.0), weights + block, 0.0);
  for (std::size_t output = 0; output < plan_.correlated; ++output) {
    const double* x = drawer.output(output);
    for (std::size_t i = 0; i < kept; ++i) weights[i] = std::isfinite(x[i]) ? weights[i] : 0;
  }
  for (std::size_t output = 0; output < plan_.correlated; ++output) {
    const double* x = drawer.output(output);
    const simd::Binning binning = bins_[output].binning;
    double* d = deviations[output];
    for (std::size_t i = 0; i < kept; ++i) d[i] = (x[i] - binning.centre) * binning.inverse_scale;
    for (std::size_t i = 0; i < block; ++i) d[i] = weights[i] == 0 ? 0 : d[i];
  }
  cross.add(deviations, plan_.correlated, weights);
}

}  // namespace errprop
