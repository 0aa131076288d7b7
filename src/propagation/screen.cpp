#include "propagation/screen.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

namespace errprop {
namespace {

/// The ends of the 68% and the 95% interval.
constexpr std::array interval_ends{1.0, z95};

/// A point inside those, where a ripple would show, and two in the tails, which bear on the sd. The
/// second leaves out one draw in 5,000.
constexpr double inner_point = 0.55;
constexpr double near_tail = 2.7;
constexpr double far_tail = 3.7;

/// An interval that ends beyond this needs a probe of its own.
constexpr double wider_end = 2.05;

/// The part of a residual at t that counts as a miss. Up to the 95% interval, that is its share of
/// the half-width t. A residual farther out counts as that of a cubic through it would there.
double weight_at(double t) { return t <= z95 ? 1 / std::max(t, 1.0) : z95 * z95 / (t * t * t); }

/// The miss for each unit of variance that the curvature adds. The worst case is z₁ + h·z₁·z₂,
/// whose variance grows by h², and whose fourth cumulant is 12h². By the Cornish–Fisher series its
/// quantile at k then moves by h²·(k/2 + (k³ − 3k)/2), which at k = 1.96 is 0.92·h² of the
/// half-width.
constexpr double widening = (1 + z95 * z95 - 3) / 2;

/// Probes of one point share a run of the program, in about this many lanes.
constexpr std::size_t lanes_a_run = simd::block;

/// The screen probes as far as the 95% interval needs, and so vouches for none much wider.
constexpr double widest_screened_coverage = 0.96;

template <typename Real>
Watched watched_for(const Model& model, Reach reach) {
  Watched watched = reach == Reach::tails ? watched_parts(model) : Watched{model.program};
  if (std::is_same_v<Real, float>)
    watched.program = with_fast_functions(std::move(watched.program));
  return watched;
}

/// By value, which unlike std::max becomes one instruction on vectors.
template <typename Real>
Real greater(Real a, Real b) {
  return a < b ? b : a;
}
template <typename Real>
Real lesser(Real a, Real b) {
  return b < a ? b : a;
}

enum Scratch : std::size_t { rate, swing, moving, scratch_count };

/// The sign of the i-th axis on a diagonal. By the bits of i, every two axes move both together and
/// apart. Of many axes, an arbitrary half are turned round, so that no diagonal lies far out along
/// the gradient.
double sign_on_diagonal(std::size_t i, std::size_t diagonal) {
  const bool is_turned = i > 1 && (simd::splitmix(0, i) & 1U) != 0;
  return is_turned == (diagonal > 0 && ((i >> (diagonal - 1)) & 1U) != 0) ? 1 : -1;
}

}  // namespace

bool is_screened(const Model& model, const Options& options) {
  if (!model.reductions.empty()) return false;  // whose weights differ from row to row
  return model.conditions.empty() && !options.all_methods &&
         (options.method == Method::linear ||
          (options.method == Method::automatic && coverage_of(options) < widest_screened_coverage));
}

template <typename Real>
Screen<Real>::Screen(const Model& model, std::size_t width, Reach reach,
                     std::span<const double> ends)
    : results_(model.results.size()),
      reach_(reach),
      watched_(watched_for<Real>(model, reach)),
      probes_at_once_(plan_probes(model, width, ends)),
      evaluator_(watched_.program, simd::round_up(2 * probes_at_once_ * width)),
      sums_(results_ * sum_count, width),
      scratch_(scratch_count, width),
      directions_(model.inputs.size(), width),
      centres_(watched_.parts.size(), width) {}

/// Returns how many to run at once.
template <typename Real>
std::size_t Screen<Real>::plan_probes(const Model& model, std::size_t width,
                                      std::span<const double> ends) {
  const bool to_tails = reach_ == Reach::tails;
  const std::vector<bool> is_correlated = find_correlated(model);
  const std::vector<bool> is_straight = straight_inputs(watched_.program);
  std::vector<bool> is_axis = is_correlated;
  for (const std::size_t i : watched_.program.used_inputs) is_axis[i] = true;
  for (std::size_t i = 0; i < is_axis.size(); ++i) {
    if (is_axis[i]) axes_.push_back(i);
  }
  even_weight_ = 1 / std::sqrt(static_cast<double>(axes_.size()));
  for (std::size_t result = 0; result < results_; ++result) {
    for (const Real t : interval_ends) gradient_probes_.push_back({result, t});
    if (!ends.empty() && ends[result] > wider_end)
      gradient_probes_.push_back({result, static_cast<Real>(ends[result]), true});
    for (const Real t : {inner_point, near_tail, far_tail}) {
      if (to_tails) gradient_probes_.push_back({result, t});
    }
  }
  if (axes_.size() > 1) {
    for (const std::size_t axis : axes_) {
      if (is_straight[axis] && !is_correlated[axis]) continue;
      axis_probes_.push_back({axis, z95});
      if (to_tails) axis_probes_.push_back({axis, far_tail});
    }
    // As far out as the other probes, but with each input at least as far as it usually is.
    const Real t =
        std::max(1.0, (to_tails ? near_tail : z95) / std::sqrt(static_cast<double>(axes_.size())));
    for (std::size_t i = 0; std::cmp_less_equal(i, std::bit_width(axes_.size() - 1)); ++i)
      diagonal_probes_.push_back({i, t});
  }
  const std::size_t most =
      std::max({axis_probes_.size(), gradient_probes_.size(), diagonal_probes_.size()});
  return std::max<std::size_t>(std::min(most, lanes_a_run / (2 * width)), 1);
}

template <typename Real>
const Real* Screen<Real>::in_own_precision(std::span<const double> numbers) {
  if constexpr (is_single) {
    if (copies_in_use_ == copies_.size()) copies_.emplace_back(1, numbers.size());
    float* copy = copies_[copies_in_use_++][0];
    std::ranges::copy(numbers, copy);
    return copy;
  } else {
    return numbers.data();
  }
}

template <typename Real>
ERRPROP_VECTORISED void Screen<Real>::run(const StatedInputs& stated,
                                          std::span<const Tangent* const> tangents,
                                          std::span<const double> resolutions) {
  stated_ = &stated;
  resolutions_ = resolutions;
  copies_in_use_ = 0;
  values_ = in_own_precision(stated.values);
  sigmas_ = in_own_precision(stated.sigmas);
  factors_.clear();
  for (const Cluster& cluster : stated.clusters)
    factors_.push_back(in_own_precision(cluster.factor));
  tangents_.clear();
  for (const Tangent* tangent : tangents)
    tangents_.push_back({in_own_precision(tangent->value), in_own_precision(tangent->gradient),
                         in_own_precision(tangent->u)});
  const auto work = [&](auto size) {
    for (std::size_t result = 0; result < results_; ++result) {
      std::fill(sums(result, along), sums(result, unit), 0);
      const Real* u = tangents_[result].u;
      Real* __restrict per_unit = sums(result, unit);
      for (std::size_t k = 0; k < size; ++k) per_unit[k] = 1 / (u[k] > 0 ? u[k] : 1);
    }
    std::fill_n(scratch_[swing], size, 0);
    Real* __restrict count = scratch_[moving];
    std::fill_n(count, size, 0);
    for (const std::size_t axis : axes_) {
      for (std::size_t k = 0; k < size; ++k)
        count[k] += sigmas_[axis * stated.width + k] != 0 ? Real{1} : 0;
    }
    centre(size);
    probe_axes(size);
    probe_gradients(size);
    probe_diagonals(size);
    for (std::size_t result = 0; result < results_; ++result) conclude(size, result);
  };
  if constexpr (is_single) {
    work(stated.size);
  } else {
    simd::with_size(stated.size, work);
  }
}

template <typename Real>
void Screen<Real>::centre(auto size) {
  const std::size_t lanes = simd::round_up(2 * probes_at_once_ * size);
  for (const std::size_t i : watched_.program.used_inputs) {
    const Real* values = &values_[i * stated_->width];
    if (size == 1) std::fill_n(evaluator_.input(i), lanes, *values);
    for (std::size_t offset = 0; size > 1 && offset < lanes; offset += size)
      std::copy_n(values, size, evaluator_.input(i) + offset);
  }
  if constexpr (!is_single) evaluator_.anchor(lanes);
  if (watched_.parts.empty()) return;
  evaluator_.run(simd::round_up(size));
  for (std::size_t i = 0; i < watched_.parts.size(); ++i)
    std::copy_n(evaluator_.output(results_ + i), size, centres_[i]);
}

template <typename Real>
template <typename Place, typename Use>
void Screen<Real>::evaluate(auto size, const std::vector<Probe>& probes, Place place, Use use) {
  const std::size_t pair = 2 * size;
  for (std::size_t first = 0; first < probes.size(); first += probes_at_once_) {
    const std::size_t count = std::min(probes_at_once_, probes.size() - first);
    for (std::size_t p = 0; p < count; ++p) place(probes[first + p], p * pair);
    evaluator_.run(simd::round_up(count * pair));
    for (std::size_t p = 0; p < count; ++p) {
      if (probes[first + p].t == Real{far_tail}) watch(size, p * pair);
      use(probes[first + p], p * pair);
    }
  }
}

/// Set the direction of the inputs from its weight on each axis, `weight(place among the axes,
/// point)`.
template <typename Real>
template <typename Weight>
void Screen<Real>::aim(auto size, Weight weight) {
  const std::size_t width = stated_->width;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    Real* __restrict direction = directions_[axes_[i]];
    for (std::size_t k = 0; k < size; ++k) direction[k] = weight(i, k);
  }
  for (const auto& [cluster, factor] : std::views::zip(stated_->clusters, factors_)) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t i = n; i-- > 0;) {  // downwards, since each needs those before it
      Real* __restrict direction = directions_[cluster.inputs[i]];
      for (std::size_t k = 0; k < size; ++k) direction[k] *= factor[(i * n + i) * width + k];
      for (std::size_t j = 0; j < i; ++j) {
        const Real* other = directions_[cluster.inputs[j]];
        for (std::size_t k = 0; k < size; ++k)
          direction[k] += factor[(i * n + j) * width + k] * other[k];
      }
    }
  }
}

/// Put an input t·σ·weights to each side of its value.
template <typename Real>
void Screen<Real>::move(auto size, std::size_t input, const Real* weights, Real t,
                        std::size_t offset) {
  const Real* values = &values_[input * stated_->width];
  const Real* sigmas = &sigmas_[input * stated_->width];
  Real* __restrict above = evaluator_.input(input) + offset;
  Real* __restrict below = above + size;
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = size; k < end; ++k) {
    const Real value = values[k];
    const Real step = t * sigmas[k] * (weights == nullptr ? 1 : weights[k]);
    above[k] = value + step;
    below[k] = value - step;
  }
}

template <typename Real>
void Screen<Real>::move_along_axis(auto size, std::size_t axis, Real t, std::size_t offset) {
  if (!stated_->is_correlated[axis]) return move(size, axis, nullptr, t, offset);
  for (const auto& [cluster, factor] : std::views::zip(stated_->clusters, factors_)) {
    const std::size_t n = cluster.inputs.size();
    const std::size_t j = std::ranges::lower_bound(cluster.inputs, axis) - cluster.inputs.begin();
    for (std::size_t i = j; i < n && cluster.inputs[j] == axis; ++i)
      move(size, cluster.inputs[i], &factor[(i * n + j) * stated_->width], t, offset);
  }
}

/// Calls `use(point, above, below)` with the residuals to each side. `rates` are the tangent's
/// slopes along the probe. What has no value counts only as invalid.
template <typename Real>
template <typename Use>
void Screen<Real>::use_residuals(auto size, std::size_t result, const Real* rates, Real t,
                                 std::size_t offset, Use use) {
  const Real rounding = resolutions_.empty() ? 0 : fewest_roundings * resolutions_[result];
  const Real* f = evaluator_.output(result) + offset;
  const Real* value = tangents_[result].value;
  const Real* per_unit = sums(result, unit);
  Real* is_invalid = sums(result, invalid);
  Real* widest = sums(result, spread);
  const Real per_square = 1 / (t * t);
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = size; k < end; ++k) {
    const Real rise = f[k] - value[k] - t * rates[k];
    const Real fall = f[size + k] - value[k] + t * rates[k];
    const Real above = (is_single || std::abs(rise) > rounding ? rise : 0) * per_unit[k];
    const Real below = (is_single || std::abs(fall) > rounding ? fall : 0) * per_unit[k];
    is_invalid[k] = std::isnan(rise + fall) ? 1 : is_invalid[k];
    if (!is_single)
      widest[k] = greater(widest[k], lesser(std::abs(above), std::abs(below)) * per_square);
    use(k, above, below);
  }
}

template <typename Real>
void Screen<Real>::watch(auto size, std::size_t offset) {
  Real* __restrict widest = scratch_[swing];
  for (std::size_t i = 0; i < watched_.parts.size(); ++i) {
    const Real fixed = watched_.parts[i].fixed;
    const Real relative = watched_.parts[i].relative;
    const Real* centre = centres_[i];
    const Real* moved = evaluator_.output(results_ + i) + offset;
    for (std::size_t k = 0; k < size; ++k) {
      const Real farthest =
          greater(std::abs(moved[k] - centre[k]), std::abs(moved[size + k] - centre[k]));
      widest[k] = farthest > fixed + relative * std::abs(centre[k]) ? 1 : widest[k];
    }
  }
}

template <typename Real>
void Screen<Real>::probe_axes(auto size) {
  const auto use = [&](const Probe& probe, std::size_t offset) {
    const auto [axis, t, is_end] = probe;
    move_along_axis(size, axis, 0, offset);
    // A parabola with the curvature h has the residual h·t²/2. It adds h/2 to the mean, and h²/2 to
    // the variance.
    const Real to_curvature = 2 * weight_at(t) / z95;
    const Real to_mean = t == Real{z95} ? 1 / (2 * t * t) : 0;
    const Real to_variance = reach_ == Reach::tails ? 0.25 : 0.5;  // two probes share an axis
    for (std::size_t result = 0; result < results_; ++result) {
      Real* shift = sums(result, mean);
      Real* added = sums(result, variance);
      Real* largest = sums(result, steepest);
      const auto add = [=](std::size_t k, Real above, Real below) {
        const Real curvature = greater(std::abs(above), std::abs(below)) * to_curvature;
        shift[k] += (above + below) * to_mean;
        added[k] += curvature * curvature * to_variance;
        largest[k] = greater(largest[k], curvature);
      };
      use_residuals(size, result, &tangents_[result].gradient[axis * stated_->width], t, offset,
                    add);
    }
  };
  evaluate(
      size, axis_probes_,
      [&](const Probe& probe, std::size_t offset) {
        move_along_axis(size, probe.direction, probe.t, offset);
      },
      use);
}

template <typename Real>
void Screen<Real>::probe_gradients(auto size) {
  const auto place = [&](const Probe& probe, std::size_t offset) {
    const Line& tangent = tangents_[probe.direction];
    const Real* per_unit = sums(probe.direction, unit);

    if (probe.t == interval_ends[0]) {
      aim(size, [&](std::size_t i, std::size_t k) {
        return tangent.gradient[axes_[i] * stated_->width + k] * per_unit[k] +
               (tangent.u[k] > 0 ? 0 : even_weight_);
      });
    }
    for (const std::size_t i : watched_.program.used_inputs)
      move(size, i, directions_[i], probe.t, offset);
  };
  const auto use = [&](const Probe& probe, std::size_t offset) {
    const auto [result, t, is_end] = probe;
    Real* worst = sums(result, along);
    Real* shift = sums(result, mean_along);
    const Real weight = is_end ? 1 / t : weight_at(t);
    const Real to_mean = t == 1 ? 0.5 : 0;
    const auto add = [=](std::size_t k, Real above, Real below) {
      worst[k] = greater(worst[k], greater(std::abs(above), std::abs(below)) * weight);
      shift[k] += (above + below) * to_mean;
    };
    use_residuals(size, result, tangents_[result].u, t, offset, add);
  };
  evaluate(size, gradient_probes_, place, use);
}

template <typename Real>
void Screen<Real>::probe_diagonals(auto size) {
  const auto place = [&](const Probe& probe, std::size_t offset) {
    aim(size, [&](std::size_t i, std::size_t) { return sign_on_diagonal(i, probe.direction); });
    for (const std::size_t i : watched_.program.used_inputs)
      move(size, i, directions_[i], probe.t, offset);
  };
  const auto use = [&](const Probe& probe, std::size_t offset) {
    const auto [diagonal, t, is_end] = probe;
    for (std::size_t result = 0; result < results_; ++result) {
      Real* __restrict rates = scratch_[rate];
      std::fill_n(rates, size, 0);
      for (std::size_t i = 0; i < axes_.size(); ++i) {
        const Real sign = sign_on_diagonal(i, diagonal);
        const Real* gradient = &tangents_[result].gradient[axes_[i] * stated_->width];
        for (std::size_t k = 0; k < size; ++k) rates[k] += sign * gradient[k];
      }
      const Real* shift = sums(result, mean);
      Real* even = sums(result, mixed);
      Real* odd = sums(result, cubic);
      const Real to_even = 1 / (2 * t * t);
      const Real to_odd = to_even / t;
      use_residuals(size, result, rates, t, offset, [=](std::size_t k, Real above, Real below) {
        // Less the axes' own curvature, the even part is Σ ±Hᵢⱼ, whose mean square is the variance
        // that the mixed terms add.
        even[k] = greater(even[k], std::abs((above + below) * to_even - shift[k]));
        odd[k] = greater(odd[k], std::abs(above - below) * to_odd);
      });
    }
  };
  evaluate(size, diagonal_probes_, place, use);
}

template <typename Real>
void Screen<Real>::conclude(auto size, std::size_t result) {
  std::array<Real*, sum_count> sum{};
  for (std::size_t i = 0; i < sum_count; ++i) sum[i] = sums(result, static_cast<Sum>(i));
  const Real* us = tangents_[result].u;
  const Real* movers = scratch_[moving];
  const Real* may_hide_peak = scratch_[swing];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = size; k < end; ++k) {
    // Where one input alone moves, the probes along the gradient have seen all that there is.
    const auto across = [has_several = movers[k] > 1](Real x) { return has_several ? x : 0; };
    const Real off =
        sum[along][k] + across(std::abs(sum[mean][k] - sum[mean_along][k]) + sum[cubic][k]);
    const Real mix = sum[mixed][k];
    const Real largest = greater(off, across(greater(mix, sum[steepest][k])));
    const Real found = off + Real{widening} * across(sum[variance][k] + mix * mix);
    const Real u = us[k];
    const Real most = u == 0 ? 0 : std::numeric_limits<Real>::max();
    sum[miss][k] = (largest <= most ? found : std::numeric_limits<Real>::infinity()) +
                   (may_hide_peak[k] != 0 ? std::numeric_limits<Real>::infinity() : 0);
    sum[bend][k] = Real{z95} * largest * (u > 0 ? u : 1);
    sum[spread][k] *= u > 0 ? u : 1;
  }
}

template class Screen<double>;
template class Screen<float>;

}  // namespace errprop
