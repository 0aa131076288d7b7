#include "montecarlo/tally.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace errprop {
namespace {

using simd::block;

/// The densest eighth of a normal sample is 0.31σ wide, so four times that is about σ.
constexpr std::size_t windows = 8;
constexpr double window_to_scale = 4;
/// Where the pilot shows no spread, a rare one may still come: the bins start at this share.
constexpr double unseen_spread = 0x1p-30;
/// Both a scale and its inverse must be normal doubles.
constexpr Interval scales{1e-307, 1e307};

}  // namespace

Bins::Bins(std::span<double> pilot, int bits) {
  std::ranges::sort(pilot);
  double centre = pilot.empty() ? 0 : pilot[pilot.size() / 2];
  double narrowest = infinity;
  const std::size_t window = std::max<std::size_t>(pilot.size() / windows, 1);
  for (std::size_t i = 0; i + window < pilot.size(); ++i) {
    const double width = pilot[i + window] - pilot[i];
    if (width > 0 && width < narrowest) {
      narrowest = width;
      centre = pilot[i + window / 2];
    }
  }
  for (std::size_t i = 2; i < pilot.size(); ++i) {
    if (pilot[i] == pilot[i - 2] && (atoms.empty() || atoms.back() != pilot[i]))
      atoms.push_back(pilot[i]);
  }

  scale = narrowest < infinity ? window_to_scale * narrowest
                               : (centre == 0 ? 1 : std::abs(centre)) * unseen_spread;
  scale = std::clamp(scale, scales.low, scales.high);
  binning = {centre, 1 / scale, bits};
  first = index(pilot.empty() ? centre : pilot.front());
  last = index(pilot.empty() ? centre : pilot.back());
}

void Tally::cover(std::int32_t low, std::int32_t high, std::int32_t margin) {
  if (counts.empty()) {
    first = low - margin;
  } else if (low < first) {
    counts.insert(counts.begin(), static_cast<std::size_t>(first - (low - margin)), 0);
    first = low - margin;
  }
  if (high - first >= std::ssize(counts))
    counts.resize(static_cast<std::size_t>(high - first) + margin + 1);
}

void Tally::add(const double* x, std::size_t count, const Bins& bins) {
  alignas(64) std::array<std::int32_t, block> indices;
  alignas(64) std::array<double, block> padded;
  if (count < block) std::fill(std::copy_n(x, count, padded.begin()), padded.end(), undefined);
  add(simd::kernels().bin(indices.data(), count < block ? padded.data() : x, bins.binning),
      std::span(indices).first(count), bins);
}

bool Tally::add(const float* x, const Bins& bins, bool has_sure_domain) {
  alignas(64) std::array<std::int32_t, block> indices;
  const simd::BlockSummary summary = simd::kernels().singles.bin(indices.data(), x, bins.binning);
  if (!std::isfinite(summary.squares) ||
      (summary.finite < block && invalid == 0 && !has_sure_domain))
    return false;
  add(summary, indices, bins);
  return true;
}

void Tally::add(const simd::BlockSummary& summary, std::span<const std::int32_t> indices,
                const Bins& bins) {
  const std::size_t finite = summary.finite;
  invalid += indices.size() - finite;
  if (finite == 0) return;
  valid += finite;
  sum += summary.sum;
  squares += summary.squares;
  if (summary.least < least || summary.most > most) {
    least = std::min(least, summary.least);
    most = std::max(most, summary.most);
    // One more on each side, since the kernel may round the other way.
    cover(std::min(bins.index(least), bins.first) - 1, std::max(bins.index(most), bins.last) + 1,
          1 << (bins.binning.bits - 1));
  }
  std::uint32_t* const tallies = &counts[-first];  // the centre's bin is 0
#pragma GCC unroll 8
  for (const std::int32_t index : indices) ++tallies[index];
  tallies[0] -= indices.size() - finite;
}

void Tally::merge(Tally&& other) {
  if (valid + invalid == 0) {
    *this = std::move(other);
    return;
  }
  valid += other.valid;
  invalid += other.invalid;
  sum += other.sum;
  squares += other.squares;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
  if (other.counts.empty()) return;
  cover(other.first, other.first + static_cast<std::int32_t>(other.counts.size()) - 1, 0);
  std::uint32_t* const target = counts.data() + (other.first - first);
  for (std::size_t i = 0; i < other.counts.size(); ++i) target[i] += other.counts[i];
}

void CrossTally::add(const simd::Rows& deviations, std::size_t results, const double* weights) {
  products.resize((results + 1) * (results + 2) / 2);
  const auto row = [&](std::size_t i) { return i == 0 ? weights : deviations[i - 1]; };
  for (std::size_t i = 0, at = 0; i <= results; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      products[at++] += simd::kernels().dot(row(i), row(j), block);
  }
}

void CrossTally::merge(const CrossTally& other) {
  products.resize(std::max(products.size(), other.products.size()));
  for (std::size_t i = 0; i < other.products.size(); ++i) products[i] += other.products[i];
}

double CrossTally::correlation(std::size_t i, std::size_t j) const {
  const auto sum = [&](std::size_t a, std::size_t b) {
    return products[std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b)];
  };
  const auto covariance = [&](std::size_t a, std::size_t b) {
    return sum(a + 1, b + 1) - sum(a + 1, 0) * sum(b + 1, 0) / sum(0, 0);
  };
  return std::clamp(covariance(i, j) / std::sqrt(covariance(i, i)) / std::sqrt(covariance(j, j)),
                    -1.0, 1.0);
}

}  // namespace errprop
