#include "montecarlo/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace errprop {
namespace {

using simd::block;

/// Where fewer than this share of the draws meet the event, those that come nearest stand in for
/// it. That narrows the proposal tenfold a round, so these reach an event 1e-12 of a σ wide.
constexpr double fewest_hits = 1.0 / 50;
constexpr double elite_share = 1.0 / 10;
constexpr std::size_t most_rounds = 14;
/// The fit is good enough once the draws are worth this share of as many even ones, or after these
/// rounds of hits.
constexpr double ample_efficiency = 0.1;
constexpr std::size_t most_rounds_of_hits = 4;
/// Each of those rounds has twice the points of the last, while they fit in 8 MB.
constexpr std::size_t most_numbers = 1 << 20;

double nth_largest(std::vector<double> numbers, std::size_t n) {
  std::nth_element(numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(n), numbers.end(),
                   std::greater{});
  return numbers[n];
}

/// How many even weights these are worth (Kish).
double effective_count(const std::vector<double>& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  double squares = 0;
  for (const double weight : weights) squares += weight / total * (weight / total);
  return 1 / squares;
}

}  // namespace

ImportanceSampler::ImportanceSampler(Drawer& drawer, double cost, std::vector<NormalPoint> centres,
                                     const Stream& stream, std::size_t count, Integrands integrands)
    : drawer_(&drawer),
      cost_(cost),
      proposal_(std::move(centres)),
      stream_(stream),
      count_(count),
      integrands_(std::move(integrands)),
      normals_(drawer.dimensions().size()),
      values_(count + 1),
      sums_(count * stream.replicates) {}

void ImportanceSampler::draw(std::size_t replicate, std::uint64_t index) {
  proposal_.draw(stream_, replicate, index, normals_, values_[count_]);
  drawer_->evaluate(normals_);
  integrands_(values_);
}

ImportanceSampler::Trial ImportanceSampler::try_out(std::size_t round, std::size_t blocks) {
  const std::size_t size = drawer_->dimensions().size();
  Trial trial;
  trial.points.reserve(blocks * block * size);
  for (std::size_t index = 0; index < blocks; ++index) {
    draw(stream_.replicates + round, index);  // apart from those that make the estimate
    for (std::size_t k = 0; k < block; ++k) {
      for (std::size_t i = 0; i < size; ++i) trial.points.push_back(normals_[i][k]);
      trial.margins.push_back(std::fmax(drawer_->all(0)[k], -infinity));
      trial.weights.push_back(values_[count_][k]);
      trial.terms.push_back(values_[count_][k] * values_[0][k]);
    }
  }
  return trial;
}

bool ImportanceSampler::adapt(std::size_t blocks) {
  const auto is_positive = [](double x) { return x > 0; };
  bool has_met = false;
  for (std::size_t round = 0, rounds_of_hits = 0;
       round < most_rounds && rounds_of_hits < most_rounds_of_hits; ++round) {
    auto [points, margins, weights, terms] = try_out(round, blocks);
    const auto count = static_cast<double>(margins.size());
    const auto hits = static_cast<double>(std::ranges::count_if(terms, is_positive));
    const bool is_inside =
        static_cast<double>(std::ranges::count_if(margins, is_positive)) > elite_share * count;
    has_met = hits > 0;
    if (is_inside && !has_met) return false;
    const bool has_hits = is_inside || hits >= fewest_hits * count;
    const double level = has_hits ? 0 : nth_largest(margins, std::lround(elite_share * count));
    for (std::size_t k = 0; k < weights.size(); ++k)
      weights[k] = has_hits ? terms[k] : margins[k] > level ? weights[k] : 0;
    const double worth = effective_count(weights);
    if (!(worth > 0)) break;
    // One huge weight would shrink the fit to a point.
    const double most =
        std::reduce(weights.begin(), weights.end()) / std::sqrt(std::max(worth, hits));
    for (double& weight : weights) weight = std::min(weight, most);
    proposal_.adapt(points, weights);
    if (!has_hits) continue;
    if (worth > ample_efficiency * count) break;
    ++rounds_of_hits;
    if (2 * points.size() <= most_numbers) blocks *= 2;
  }
  return has_met;
}

void ImportanceSampler::double_draws() {
  const std::uint64_t end = std::max<std::uint64_t>(2 * blocks_, 1);
  for (std::size_t replicate = 0; replicate < stream_.replicates; ++replicate) {
    for (std::uint64_t index = blocks_; index < end; ++index) {
      draw(replicate, index);
      for (std::size_t i = 0; i < count_; ++i)
        sums_[i * stream_.replicates + replicate] +=
            simd::kernels().dot(values_[i], values_[count_], block);
    }
  }
  blocks_ = end;
}

Figure ImportanceSampler::mean(std::size_t integrand) const {
  const auto [sum, error] = mean_of_replicates(
      std::span(sums_).subspan(integrand * stream_.replicates, stream_.replicates));
  return {sum / static_cast<double>(blocks_ * block), error / static_cast<double>(blocks_ * block)};
}

Figure mean_of_replicates(std::span<const double> estimates) {
  const auto count = static_cast<double>(estimates.size());
  const double mean = std::reduce(estimates.begin(), estimates.end()) / count;
  double spread = 0;
  for (const double estimate : estimates) spread = std::hypot(spread, estimate - mean);
  return {mean, spread / std::sqrt(count * (count - 1))};
}

}  // namespace errprop
