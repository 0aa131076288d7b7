#include "montecarlo/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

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
      drawer_(*plan.program, plan.conditional, population, plan.stream) {
  const std::size_t outputs = plan.program->outputs.size() - (plan.conditional ? 1 : 0);
  tallies_.resize(outputs);
  cost_ = static_cast<double>(outputs) +
          static_cast<double>(plan.correlated * plan.correlated) * product_cost;
  cost_ += cost_of(*plan.program, population);
  restart(plan.single_rounding);
}

void Simulation::restart(std::span<const double> single_rounding) {
  follows_a_job_ = begin_job(plan_.stream);
  blocks_ = 0;
  cross_ = {};
  for (std::vector<Tally>& replicates : tallies_) replicates.assign(plan_.stream.replicates, {});
  drawer_.restart();
  const bool may_use_singles =
      single_rounding.size() == plan_.program->outputs.size() && plan_.correlated < 2;
  if (may_use_singles && !singles_ && SingleDrawer::suits(*plan_.program, *population_))
    singles_.emplace(*plan_.program, *population_, plan_.stream);
  in_singles_ = may_use_singles && singles_ && singles_->restart() && choose_bins(&*singles_);
  if (!in_singles_) choose_bins(nullptr);
  for (std::size_t i = 0; in_singles_ && i < bins_.size(); ++i)
    bins_[i].rounding = single_rounding[i];
}

std::uint64_t Simulation::kept() const {
  std::uint64_t count = 0;
  for (const Tally& tally : tallies_.front()) count += tally.valid + tally.invalid;
  return count;
}

/// Draws in floats need bins that are centred on a float, and so a pilot in floats. False where
/// that fails.
bool Simulation::choose_bins(SingleDrawer* singles) {
  const std::size_t replicates = plan_.stream.replicates;
  const Pilot limits = replicates > 1 ? job_pilot : row_pilot;
  const std::size_t wanted = limits.draws;

  const auto most_blocks =
      static_cast<std::uint64_t>(std::max(limits.most_time / cost_ / block, least_pilot_blocks));
  std::vector<std::vector<double>> pilots(tallies_.size());
  for (auto& pilot : pilots) pilot.reserve(wanted);
  const auto is_short = [&](const std::vector<double>& pilot) { return pilot.size() < wanted; };
  for (std::uint64_t i = 0; i < most_blocks && std::ranges::any_of(pilots, is_short); ++i) {
    const auto take = [&](std::vector<double>& pilot, const auto* x, std::size_t count) {
      for (std::size_t k = 0; k < count && is_short(pilot); ++k) {
        if (std::isfinite(x[k])) pilot.push_back(x[k]);
      }
    };
    if (singles == nullptr) drawer_.draw(i % replicates, i / replicates);
    if (singles != nullptr && !singles->draw(i % replicates, i / replicates)) return false;
    for (std::size_t output = 0; output < pilots.size(); ++output)
      singles != nullptr ? take(pilots[output], singles->output(output), block)
                         : take(pilots[output], drawer_.output(output), drawer_.kept());
  }
  bins_.clear();
  for (auto& pilot : pilots) bins_.emplace_back(pilot, plan_.bits);
  return true;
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
  if (first == 0 && follows_a_job_ && !in_singles_ && replicates > 1 &&
      Memo::is_worthwhile(*plan_.program, draws))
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
      run(stretch, drawer_, in_singles_ ? &*singles_ : nullptr);
      merge(std::move(stretch));
    }
  } else {
    const auto make_worker = [&] {
      std::unique_ptr<SingleDrawer> singles;
      if (in_singles_) {
        singles = std::make_unique<SingleDrawer>(*plan_.program, *population_, plan_.stream);
        (void)singles->restart();
      }
      return [&, drawer = make_drawer(), singles = std::move(singles)](std::size_t task) mutable {
        Stretch stretch = stretch_of(task);
        run(stretch, drawer, singles.get());
        return stretch;
      };
    };
    run_in_order(threads, counting_to(tasks), make_worker, merge);
  }
  if (memo) memo->keep();
  blocks_ = end;
}

void Simulation::run(Stretch& stretch, Drawer& drawer, SingleDrawer* singles) const {
  stretch.tallies.resize(bins_.size());
  std::optional<simd::Rows> deviations;
  if (plan_.correlated > 1) deviations.emplace(plan_.correlated + 1);
  for (std::uint64_t index = stretch.first_block; index < stretch.end_block; ++index) {
    if (singles != nullptr && !singles->draw(stretch.replicate, index)) singles = nullptr;
    bool is_drawn = false;
    for (std::size_t output = 0; output < bins_.size(); ++output) {
      Tally& tally = stretch.tallies[output];
      if (singles != nullptr && tally.add(singles->output(output), bins_[output], has_sure_domain_))
        continue;
      if (!std::exchange(is_drawn, true)) drawer.draw(stretch.replicate, index);
      tally.add(drawer.output(output), drawer.kept(), bins_[output]);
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
