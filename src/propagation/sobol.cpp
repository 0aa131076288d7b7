#include "propagation/sobol.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "montecarlo/importance.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/effort.hpp"

namespace errprop {
namespace {

using simd::block;
using Group = std::vector<std::size_t>;

/// The standard error of an index that is printed in whole percent, and of one in a budget.
constexpr double usual_error = 0.003;
constexpr double precise_error = 0.001;
/// Shares only explain a result, so they get this part of its time.
constexpr double share_of_time = 0.1;

std::vector<Group> groups_of(const Model& model, const Joint& joint) {
  std::vector<std::size_t> leaders(joint.inputs.size());
  std::ranges::iota(leaders, 0);
  const auto tie = [&](const Group& inputs) {
    for (const std::size_t i : inputs)
      std::ranges::replace(leaders, std::size_t{leaders[i]}, std::size_t{leaders[inputs[0]]});
  };
  for (const Cluster& cluster : joint.clusters) tie(cluster.inputs);
  if (model.all_conditions) tie(inputs_of(model.graph, *model.all_conditions));
  std::vector<Group> groups(leaders.size());
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    if (!joint.inputs[i].components.empty()) groups[leaders[i]].push_back(i);
  }
  std::erase(groups, Group{});
  return groups;
}

/// For one result and group, or with no group: sums over the draws of one replicate.
struct Sums {
  double count = 0;
  double product = 0;  ///< (f(B) − centre)·difference
  double square = 0;   ///< of the difference
};

class Design {
 public:
  Design(const Model& model, const Joint& joint, const Population& population,
         std::span<const std::size_t> results, const Options& options)
      : population_(population),
        results_(results.size()),
        program_(model.program_of(results)),
        groups_(groups_of(model, joint)),
        a_(program_, model.all_conditions.has_value(), population, stream_of(options)),
        b_(program_, model.all_conditions.has_value(), population, stream_of(options)),
        mixed_(program_),
        spare_(2) {
    const auto is_used = [&](std::size_t i) {
      return std::ranges::binary_search(program_.used_inputs, i);
    };
    for (Group& group : groups_) std::erase_if(group, [&](std::size_t i) { return !is_used(i); });
    std::erase(groups_, Group{});
    mixed_.centre_on(joint.values);
    sums_.resize(results_ * (groups_.size() + 1) * replicates);
  }

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

  /// Rough nanoseconds for a block of each replicate.
  [[nodiscard]] double cost() const {
    return (2 * cost_of(program_, population_) +
            static_cast<double>(groups_.size()) *
                (cost_of(program_) + static_cast<double>(results_))) *
           block * replicates;
  }

  void add(std::size_t replicate, std::uint64_t index) {
    a_.draw(replicate, index);
    b_.draw(replicate, index, population_.dimensions());
    if (centres_.empty()) find_centres();
    for (std::size_t r = 0; r < results_; ++r) tally(r, groups_.size(), replicate, b_.all(r));
    for (const std::size_t i : program_.used_inputs)
      std::copy_n(a_.input(i), block, mixed_.input(i));
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      for (const std::size_t i : groups_[g]) std::copy_n(b_.input(i), block, mixed_.input(i));
      mixed_.run(block);
      for (std::size_t r = 0; r < results_; ++r) tally(r, g, replicate, mixed_.output(r));
      for (const std::size_t i : groups_[g]) std::copy_n(a_.input(i), block, mixed_.input(i));
    }
  }

  /// `part` is `product` for the first-order index, and `square` for the total one.
  [[nodiscard]] Figure index(std::size_t result, std::size_t group, double Sums::* part) const {
    std::array<double, replicates> parts{};
    std::array<double, replicates> wholes{};
    for (std::size_t i = 0; i < replicates; ++i) {
      const Sums& own = sums_[place(result, group, i)];
      const Sums& all = sums_[place(result, groups_.size(), i)];
      parts[i] = own.count > 0 ? own.*part / own.count : 0;
      wholes[i] = all.count > 0 ? all.*part / all.count : 0;
    }
    const double whole = mean_of_replicates(wholes).value;
    const double share = mean_of_replicates(parts).value / whole;
    for (std::size_t i = 0; i < replicates; ++i) parts[i] -= share * wholes[i];
    return {share, mean_of_replicates(parts).error / whole};
  }

 private:
  [[nodiscard]] std::size_t place(std::size_t result, std::size_t group,
                                  std::size_t replicate) const {
    return (result * (groups_.size() + 1) + group) * replicates + replicate;
  }

  /// So that the sums neither cancel nor leave the range of a double.
  void find_centres() {
    for (std::size_t r = 0; r < results_; ++r) {
      std::vector<double> pilot;
      std::copy_if(a_.output(r), a_.output(r) + a_.kept(), std::back_inserter(pilot),
                   is_finite<double>);
      const double mean = pilot.empty() ? 0 : mean_of_replicates(pilot).value;
      double scale = 0;
      for (const double f : pilot) scale = std::max(scale, std::abs(f - mean));
      centres_.push_back(mean);
      scales_.push_back(scale > 0 ? 1 / scale : 1);
    }
  }

  ERRPROP_VECTORISED void tally(std::size_t result, std::size_t group, std::size_t replicate,
                                const double* moved) {
    const double* a = a_.all(result);
    const double* b = b_.all(result);
    const double centre = centres_[result];
    const double scale = scales_[result];
    double* __restrict difference = spare_[0];
    double* __restrict level = spare_[1];
    std::size_t count = 0;
    for (std::size_t k = 0; k < block; ++k) {
      const bool counts = a_.is_kept(k) && b_.is_kept(k) && is_finite(moved[k] - a[k] + b[k]);
      difference[k] = counts ? (moved[k] - a[k]) * scale : 0;
      level[k] = counts ? (b[k] - centre) * scale : 0;
      count += counts ? 1 : 0;
    }
    Sums& sums = sums_[place(result, group, replicate)];
    sums.count += static_cast<double>(count);
    sums.product += simd::kernels().dot(level, difference, block);
    sums.square += simd::kernels().dot(difference, difference, block);
  }

  const Population& population_;
  std::size_t results_;
  Program program_;
  std::vector<Group> groups_;
  Drawer a_;
  Drawer b_;
  Evaluator mixed_;
  simd::Rows spare_;
  std::vector<double> centres_;
  std::vector<double> scales_;
  std::vector<Sums> sums_;
};

}  // namespace

std::vector<std::vector<SobolIndex>> sobol_indices(const Model& model, const Joint& joint,
                                                   const Population& population,
                                                   std::span<const std::size_t> results,
                                                   const Options& options) {
  Design design(model, joint, population, results, options);
  std::vector<std::vector<SobolIndex>> all;
  for (std::uint64_t done = 0, blocks = 1;; done = blocks, blocks *= 2) {
    for (std::size_t replicate = 0; replicate < replicates; ++replicate) {
      for (std::uint64_t index = done; index < blocks; ++index) design.add(replicate, index);
    }
    double worst = 0;
    all.assign(results.size(), {});
    for (std::size_t r = 0; r < results.size(); ++r) {
      const std::vector<std::size_t>& own = model.results[results[r]].inputs;
      for (std::size_t g = 0; g < design.groups().size(); ++g) {
        const Group& group = design.groups()[g];
        if (std::ranges::none_of(group,
                                 [&](std::size_t i) { return std::ranges::binary_search(own, i); }))
          continue;
        const Figure first = design.index(r, g, &Sums::product);
        const Figure total = design.index(r, g, &Sums::square);
        if (!std::isfinite(total.value)) continue;
        const double most = std::min(total.value, 1.0);
        all[r].push_back(
            {group, std::clamp(first.value, 0.0, most), most, std::max(first.error, total.error)});
        worst = std::max(worst, all[r].back().error);
      }
    }
    if (worst <= (options.budget ? precise_error : usual_error) ||
        2 * static_cast<double>(blocks) * design.cost() > share_of_time * cap_of(options).time)
      return all;
  }
}

}  // namespace errprop
