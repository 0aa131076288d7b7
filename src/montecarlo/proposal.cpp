#include "montecarlo/proposal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distribution/symmetric.hpp"

namespace errprop {
namespace {

using simd::block;

/// Past this, a few thousand points are too few to fit a whole covariance to.
constexpr std::size_t most_correlated = 32;
/// A proposal that is narrower than the event gives rare, huge weights, so it is made this much
/// wider in variance.
constexpr double widening = 1.25;
/// The design points get the share of each block that they find of the event, within these limits.
/// Where many of them find less, they lie on a ridge that the fitted part covers far more cheaply.
constexpr double least_share = 0.2;
constexpr double most_share = 0.75;
constexpr std::size_t few_centres = 16;
/// This much of their draws is shared evenly, since a point's density only hints at its weight.
constexpr double even_share = 0.1;

}  // namespace

Proposal::Proposal(std::vector<NormalPoint> centres)
    : size_(centres[0].size()),
      is_full_(size_ <= most_correlated),
      centres_(std::move(centres)),
      mean_(size_),
      covariance_(is_full_ ? size_ * size_ : size_),
      plain_(size_ + 2) {
  const double nearest = length_of(std::ranges::min(centres_, {}, length_of));
  for (const NormalPoint& centre : centres_)
    shares_.push_back(std::exp((nearest * nearest - std::pow(length_of(centre), 2)) / 2));
  const double total = std::reduce(shares_.begin(), shares_.end());
  for (std::size_t c = 0; c < centres_.size(); ++c) {
    shares_[c] /= total;

    for (std::size_t i = 0; i < size_; ++i) mean_[i] += shares_[c] * centres_[c][i];
  }
  for (std::size_t c = 0; c < centres_.size(); ++c) add_scatter(centres_[c].data(), shares_[c]);
  for (std::size_t i = 0; i < size_; ++i) covariance_[at(i, i)] += is_full_ ? widening : 1;
  factor();
  for (double& share : shares_)
    share = (1 - even_share) * share + even_share / static_cast<double>(shares_.size());
  for (const NormalPoint& centre : centres_) {
    std::vector<std::size_t>& axes = axes_.emplace_back();
    for (std::size_t i = 0; i < size_; ++i) {
      if (centre[i] != 0) axes.push_back(i);
    }
  }
  share_out(0.5);
}

void Proposal::share_out(double to_centres) {
  if (to_centres < least_share && centres_.size() > few_centres) centres_.clear();
  fitted_count_ =
      block -
      (centres_.empty() ? 0 : std::lround(std::clamp(to_centres, least_share, most_share) * block));
}

void Proposal::add_scatter(const double* point, double weight) {
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = first_in(i); j <= i; ++j)
      covariance_[at(i, j)] += weight * (point[i] - mean_[i]) * (point[j] - mean_[j]);
  }
}

void Proposal::factor() {
  std::vector<double> lower = covariance_;
  is_full_ ? cholesky(lower.data(), size_) : cholesky(lower.data(), 1, size_);
  for (std::size_t i = 0; i < size_; ++i) {
    if (!(lower[at(i, i)] > 0)) return;  // the last one will have to do
  }
  factor_ = std::move(lower);
}

void Proposal::adapt(const std::vector<double>& points, const std::vector<double>& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  double squares = 0;
  for (const double weight : weights) squares += weight / total * (weight / total);
  if (!(squares > 0)) return;
  double of_centres = 0;
  for (std::size_t k = 0; k < weights.size(); ++k)
    of_centres += k % block >= fitted_count_ ? weights[k] : 0;
  if (!centres_.empty()) share_out(of_centres / total);
  // The old fit counts as about as many points as it takes to make one.
  const double old_share = 1 / (1 + 1 / squares / static_cast<double>(size_ + 2));
  for (double& x : mean_) x *= old_share;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t i = 0; i < size_; ++i)
      mean_[i] += (1 - old_share) * weights[k] / total * points[k * size_ + i];
  }
  for (double& entry : covariance_) entry *= old_share;
  // In many dimensions, widening each would leave no point where the event is.
  const double wider = 1 + (widening - 1) * std::min(1.0, 4 / static_cast<double>(size_));
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (weights[k] > 0)
      add_scatter(&points[k * size_], wider * (1 - old_share) * weights[k] / total);
  }
  factor();
}

void Proposal::draw(const Stream& stream, std::size_t replicate, std::uint64_t index,
                    simd::Rows& normals, double* weights) {
  const simd::Kernels& kernels = simd::kernels();
  // The same places of every block of Sobol' points share some digits, so each part takes its turn
  // at them all.
  const std::uint64_t luck = simd::splitmix(simd::splitmix(stream.seed, replicate), index);
  const std::size_t turn = luck % block;
  std::array<float, block> turned{};
  for (std::size_t i = 0; i < size_; ++i) {
    const float* z = normal_block(stream, i, replicate, index);
    std::rotate_copy(z, z + turn, z + block, turned.begin());
    kernels.place_normals(plain_[i], turned.data(), {});
    kernels.combine(normals[i], plain_[first_in(i)], &factor_[at(i, first_in(i))],
                    i + 1 - first_in(i));
    kernels.place(normals[i], {mean_[i]});
  }
  // Systematic sampling: each centre gets its share of the block, or on average a part of a point.
  const auto count = static_cast<double>(block - fitted_count_);
  double passed = static_cast<double>(luck >> 11) * 0x1p-53;
  for (std::size_t c = 0, k = fitted_count_; c < centres_.size(); ++c) {
    passed += shares_[c] * count;
    const std::size_t end = c + 1 == centres_.size()
                                ? block
                                : std::min(fitted_count_ + static_cast<std::size_t>(passed), block);
    for (std::size_t i = 0; i < size_ && k < end; ++i) {
      for (std::size_t j = k; j < end; ++j) normals[i][j] = plain_[i][j] + centres_[c][i];
    }
    k = end;
  }
  weigh(normals, weights);
}

/// The standard normal density over the mixture's.
ERRPROP_VECTORISED void Proposal::weigh(const simd::Rows& normals, double* weights) {
  const simd::Kernels& kernels = simd::kernels();
  double* __restrict log_ratio = plain_[size_];
  double* __restrict spare = plain_[size_ + 1];
  std::fill_n(weights, block, 0.0);
  const auto add_part = [&](double share) {
    kernels.apply[static_cast<std::size_t>(Op::exp)](spare, log_ratio, nullptr, nullptr, block);
    kernels.add_scaled(weights, weights, share, spare, block);
  };
  const double fitted_share = static_cast<double>(fitted_count_) / block;
  for (std::size_t c = 0; c < centres_.size(); ++c) {
    double square = 0;
    for (const std::size_t i : axes_[c]) square += centres_[c][i] * centres_[c][i];
    kernels.fill(log_ratio, -square / 2, block);
    for (const std::size_t i : axes_[c])
      kernels.add_scaled(log_ratio, log_ratio, centres_[c][i], normals[i], block);
    add_part(shares_[c] * (1 - fitted_share));
  }
  std::fill_n(log_ratio, block, 0.0);
  for (std::size_t i = 0; i < size_; ++i) {  // by forward substitution
    kernels.combine(spare, plain_[first_in(i)], &factor_[at(i, first_in(i))], i - first_in(i));
    const double per_pivot = 1 / factor_[at(i, i)];
    const double log_pivot = std::log(factor_[at(i, i)]);
    const double mean = mean_[i];
    const double* z = normals[i];
    double* __restrict white = plain_[i];
    for (std::size_t k = 0; k < block; ++k) {
      white[k] = (z[k] - mean - spare[k]) * per_pivot;
      log_ratio[k] += (z[k] * z[k] - white[k] * white[k]) / 2 - log_pivot;
    }
  }
  add_part(fitted_share);
  for (std::size_t k = 0; k < block; ++k) weights[k] = 1 / weights[k];
}

double Proposal::cost() const {
  const auto size = static_cast<double>(size_);
  double cost = size * (2 + (is_full_ ? size / 8 : 0));
  for (std::size_t c = 0; c < centres_.size(); ++c)
    cost += 1 + static_cast<double>(axes_[c].size()) / 12;
  return cost;
}

}  // namespace errprop
