#include "montecarlo/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace errprop {
namespace {

/// The variates and quantile curves are right to about this share of the spread, so no standard
/// error is smaller.
constexpr double floor_of_errors = 5e-7;

/// A tail that falls off like x^(−1/index). The variance ends at ½, and from ¼ on it settles ever
/// more slowly; a lognormal with σ = 1 stays just below this.
constexpr double heavy_index = 0.3;
/// The share of the variance that a single draw may hold.
constexpr double largest_share = 0.1;

/// Among few draws, one this many sd out is no sign of a heavy tail.
constexpr double unremarkable_sds = 10;
/// An index this far from the threshold wouldn't cross it with more draws.
constexpr double clear_of_heavy = 0.1;
/// A tail is measured from this share of the draws, kept within a range: fewer are noisy, and more
/// reach into the body. Its second and third quantiles each have an eighth as many beyond them.
constexpr double tail_share = 1.0 / 512;
constexpr Interval tail_draws{32, 128};
constexpr double thinning = 8;
/// Even a normal tail reaches this much farther at the third quantile than at the second.
constexpr double least_climb = 1.15;
/// A tail counts where it is at most this share of the draws, and reaches past this many sd.
constexpr double most_in_tail = 1.0 / 16;
constexpr double tail_sds = 2;

/// A picture leaves out the first share of the draws on each side. Where that lies over
/// `widest_picture` bodies away, it leaves out the second.
constexpr double unseen_share = 2e-4;
constexpr double unseen_heavy_share = 2e-3;
constexpr double widest_picture = 2.5;

}  // namespace

Sample::Sample(std::span<const Tally> replicates, const Bins& bins)
    : replicates_(replicates), bins_(&bins) {
  double sum = 0;
  double squares = 0;
  for (const Tally& tally : replicates) {
    valid_ += static_cast<double>(tally.valid);
    invalid_ += static_cast<double>(tally.invalid);
    sum += tally.sum;
    squares += tally.squares;
    least_ = std::min(least_, tally.least);
    most_ = std::max(most_, tally.most);
  }
  if (valid_ == 0) return;
  mean_ = sum / valid_;
  variance_ = std::max(squares / valid_ - mean_ * mean_, 0.0);

  first_ = bins.index(least_) - 1;
  const std::int32_t end = bins.index(most_) + 2;
  below_.resize(static_cast<std::size_t>(end - first_) + 1);
  for (const Tally& tally : replicates) {
    const std::int32_t stop =
        std::min(end, tally.first + static_cast<std::int32_t>(tally.counts.size()));
    for (std::int32_t bin = std::max(first_, tally.first); bin < stop; ++bin) {
      below_[bin - first_ + 1] += tally.counts[bin - tally.first];
    }
  }
  std::partial_sum(below_.begin(), below_.end(), below_.begin());
  tail_index_ = find_tail_index();
}

/// The standard error of a sum over the replicates, given how far each is from its expected part.
template <typename Excess>
double Sample::error_of_total(Excess excess) const {
  const auto count = static_cast<double>(replicates_.size());
  if (count < 2) return undefined;
  double squares = 0;
  for (const Tally& tally : replicates_) {
    const double off = excess(tally, static_cast<double>(tally.valid));
    squares += off * off;
  }
  return std::sqrt(squares * count / (count - 1));
}

Figure Sample::mean() const {
  const double error =
      error_of_total([&](const Tally& tally, double n) { return tally.sum - mean_ * n; }) / valid_;
  return {bins_->binning.centre + mean_ * bins_->scale,
          std::max(std::max(error, floor_of_errors * std::sqrt(variance_)) * bins_->scale,
                   bins_->rounding)};
}

Figure Sample::sd() const {
  if (variance_ == 0) return {0, 0};
  const double error = error_of_total([&](const Tally& tally, double n) {
    return tally.squares - 2 * mean_ * tally.sum + (mean_ * mean_ - variance_) * n;
  });
  const double sd = std::sqrt(variance_);
  return {sd * bins_->scale,
          std::max(std::max(error / valid_ / (2 * sd), floor_of_errors * sd) * bins_->scale,
                   bins_->rounding)};
}

Interval Sample::body() const {
  return {value_at(one_sigma_tail * valid_), value_at((1 - one_sigma_tail) * valid_)};
}

bool Sample::moments_settle() const { return tail_index_ <= heavy_index; }

bool Sample::are_tails_clear() const {
  return std::abs(tail_index_ - heavy_index) > clear_of_heavy;
}

double Sample::find_tail_index() const {
  if (!std::isfinite(variance_)) return infinity;
  const double median = value_at(valid_ / 2);
  if (const auto [low, high] = body(); low == high) return 0;  // there is nothing else to quote
  const double farthest = std::max(most_ - median, median - least_) * bins_->binning.inverse_scale;
  if (farthest * farthest >
      std::max(largest_share * valid_, unremarkable_sds * unremarkable_sds) * variance_)
    return infinity;

  // The index from two quantiles of a tail, which hang on the seed far less than its end does.
  // A tail that stops climbing is a far-off lump, whose moments are fine.
  const double tail = std::clamp(tail_share * valid_, tail_draws.low, tail_draws.high);
  double heaviest = 0;
  for (const bool upper : {false, true}) {
    const auto distance = [&](double draws_beyond) {
      return std::abs(value_at(upper ? valid_ - draws_beyond : draws_beyond) - median);
    };
    const double farther = distance(tail / thinning);
    const double index = std::log(farther / distance(tail)) / std::log(thinning);
    const bool is_lump = !(distance(tail / thinning / thinning) > least_climb * farther);
    const bool matters = tail <= most_in_tail * valid_ &&
                         farther * bins_->binning.inverse_scale > tail_sds * std::sqrt(variance_);
    if (matters && index > 0)
      heaviest = std::max(heaviest, is_lump ? std::min(index, heavy_index) : index);
  }
  return heaviest;
}

std::size_t Sample::bin_at(double rank) const {
  // A bisection with no branch, since a processor would mispredict half of them.
  const auto whole = static_cast<std::int64_t>(std::ceil(rank));
  std::size_t bin = 0;
  for (std::size_t left = below_.size() - 1; left > 1; left -= left / 2)
    bin += below_[bin + left / 2] < whole ? left / 2 : 0;
  return bin;
}

Interval Sample::edges(std::size_t bin) const {
  const std::int32_t index = first_ + static_cast<std::int32_t>(bin);
  const Interval full{bins_->lower_edge(index), bins_->lower_edge(index + 1)};
  const auto atom =
      std::ranges::lower_bound(bins_->atoms, index, {}, [&](double x) { return bins_->index(x); });
  if (atom != bins_->atoms.end() && bins_->index(*atom) == index) return {*atom, *atom};
  return {std::clamp(full.low, least_, most_), std::clamp(full.high, least_, most_)};
}

double Sample::value_at(double rank) const {
  if (rank <= 0 || rank >= valid_) return rank <= 0 ? least_ : most_;
  const std::size_t bin = bin_at(rank);
  const auto [low, high] = edges(bin);
  return low + (high - low) * (rank - below(bin)) / count_in(bin);
}

double Sample::rank_of(double x) const {
  if (x <= least_ || x >= most_) return x <= least_ ? 0 : valid_;
  const auto bin = static_cast<std::size_t>(bins_->index(x) - first_);
  const auto [low, high] = edges(bin);
  return below(bin) + count_in(bin) * (x >= high ? 1 : x <= low ? 0 : (x - low) / (high - low));
}

Figure Sample::quantile(double p) const {
  constexpr double fewest_beyond = 2;
  const double rank = p * valid_;
  if (std::min(rank, valid_ - rank) < fewest_beyond) return {};
  if (replicates_.size() < 2) return {value_at(rank)};
  const std::size_t bin = bin_at(rank);
  const double inside = (rank - below(bin)) / count_in(bin);
  const double in_rank = error_of_total([&](const Tally& tally, double n) {
    const std::ptrdiff_t size = std::ssize(tally.counts);
    const std::ptrdiff_t at = first_ + static_cast<std::ptrdiff_t>(bin) - tally.first;
    const auto start = tally.counts.begin();
    const double whole =
        std::accumulate(start, start + std::clamp<std::ptrdiff_t>(at, 0, size), std::uint32_t{0});
    return whole + (at >= 0 && at < size ? inside * start[at] : 0) - p * n;
  });
  const double reach = std::max(in_rank, 0.5);  // scrambles can agree exactly
  const double error = (value_at(rank + reach) - value_at(rank - reach)) / 2;
  const double floor = std::max(floor_of_errors * (body().high - body().low), bins_->rounding);
  return {value_at(rank), std::max(std::hypot(error, binning_error(p)), floor)};
}

double Sample::binning_error(double p) const {
  // Within a bin the density is taken as flat. Its neighbours show how far from true that is.
  const std::size_t bin = bin_at(p * valid_);
  const auto [low, high] = edges(bin);
  if (bin == 0 || bin + 2 >= below_.size() || count_in(bin) == 0) return 0;
  const double change =
      std::abs(count_in(bin + 1) - count_in(bin)) + std::abs(count_in(bin) - count_in(bin - 1));
  return (high - low) * std::min(change / (8 * count_in(bin)), 0.5);
}

double Sample::width_of_middle(double share) const {
  return value_at((1 + share) / 2 * valid_) - value_at((1 - share) / 2 * valid_);
}

Interval Sample::shortest_interval(double coverage) const {
  constexpr std::size_t steps = 100;
  if (std::isnan(quantile((1 - coverage) / 2).value)) return {};
  const auto interval_at = [&](double step) {
    const double rank = (1 - coverage) * valid_ * step / steps;
    return Interval{value_at(rank), value_at(rank + coverage * valid_)};
  };
  std::array<double, steps + 1> widths{};
  for (std::size_t step = 0; step <= steps; ++step) {
    const auto [low, high] = interval_at(static_cast<double>(step));
    widths[step] = high - low;
  }
  auto first = static_cast<std::size_t>(std::ranges::min_element(widths) - widths.begin());
  if (first == 0 || first == steps) return interval_at(static_cast<double>(first));
  // The least width is flat, so noise moves it far. The middle of those that are as good is
  // steadier.
  const double as_good = widths[first] * (1 + 0.5 / std::sqrt(valid_));
  std::size_t last = first;
  while (first > 0 && widths[first - 1] <= as_good) --first;
  while (last < steps && widths[last + 1] <= as_good) ++last;
  return interval_at(static_cast<double>(first + last) / 2);
}

Density Sample::density(std::size_t bins) const {
  // Nearly all of a light tail, but not so much of a heavy one that the body is lost.
  const auto [low, high] = body();
  const double reach = high > low ? widest_picture * (high - low) : infinity;
  const Interval bulk{value_at(unseen_share * valid_), value_at((1 - unseen_share) * valid_)};
  Density density{{bulk.low >= low - reach
                       ? bulk.low
                       : std::max(value_at(unseen_heavy_share * valid_), low - reach),
                   bulk.high <= high + reach
                       ? bulk.high
                       : std::min(value_at((1 - unseen_heavy_share) * valid_), high + reach)}};
  const double width = (density.range.high - density.range.low) / static_cast<double>(bins);
  if (!(width > 0)) return {};
  // An atom on the lower edge belongs in the first bin.
  double before =
      density.range.low == bulk.low ? unseen_share * valid_ : rank_of(density.range.low);
  for (std::size_t i = 1; i <= bins; ++i) {
    const double through = rank_of(i == bins ? density.range.high
                                             : density.range.low + static_cast<double>(i) * width);
    density.heights.push_back((through - before) / valid_ / width);
    before = through;
  }
  return density;
}

}  // namespace errprop
