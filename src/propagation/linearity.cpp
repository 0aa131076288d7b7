#include "propagation/linearity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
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

enum Scratch : std::size_t { up, down, rate, swing, moving, scratch_count };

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

Screen::Screen(const Model& model, std::size_t width, Reach reach, std::span<const double> ends)
    : results_(model.results.size()),
      reach_(reach),
      watched_(reach == Reach::tails ? watched_parts(model) : Watched{model.program}),
      probes_at_once_(plan_probes(model, width, ends)),
      evaluator_(watched_.program, simd::round_up(2 * probes_at_once_ * width)),
      sums_(results_ * sum_count, width),
      scratch_(scratch_count, width),
      directions_(model.inputs.size(), width),
      centres_(watched_.parts.size(), width) {}

/// Returns how many to run at once.
std::size_t Screen::plan_probes(const Model& model, std::size_t width,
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
    for (const double t : interval_ends) gradient_probes_.push_back({result, t});
    if (!ends.empty() && ends[result] > wider_end)
      gradient_probes_.push_back({result, ends[result], true});
    for (const double t : {inner_point, near_tail, far_tail}) {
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
    const double t =
        std::max(1.0, (to_tails ? near_tail : z95) / std::sqrt(static_cast<double>(axes_.size())));
    for (std::size_t i = 0; std::cmp_less_equal(i, std::bit_width(axes_.size() - 1)); ++i)
      diagonal_probes_.push_back({i, t});
  }
  const std::size_t most =
      std::max({axis_probes_.size(), gradient_probes_.size(), diagonal_probes_.size()});
  return std::max<std::size_t>(std::min(most, lanes_a_run / (2 * width)), 1);
}

ERRPROP_VECTORISED void Screen::run(const StatedInputs& stated,
                                    std::span<const Tangent* const> tangents,
                                    std::span<const double> resolutions) {
  stated_ = &stated;
  tangents_ = tangents;
  resolutions_ = resolutions;
  simd::with_size(stated.size, [&](auto size) {
    for (std::size_t result = 0; result < results_; ++result) {
      std::fill(sums(result, along), sums(result, unit), 0.0);
      const double* u = tangents[result]->u.data();
      double* __restrict per_unit = sums(result, unit);
      for (std::size_t k = 0; k < size; ++k) per_unit[k] = 1 / (u[k] > 0 ? u[k] : 1);
    }
    std::fill_n(scratch_[swing], size, 0.0);
    double* __restrict count = scratch_[moving];
    std::fill_n(count, size, 0.0);
    for (const std::size_t axis : axes_) {
      for (std::size_t k = 0; k < size; ++k)
        count[k] += stated.sigmas[axis * stated.width + k] != 0 ? 1 : 0;
    }
    centre(size);
    probe_axes(size);
    probe_gradients(size);
    probe_diagonals(size);
    for (std::size_t result = 0; result < results_; ++result) conclude(size, result);
  });
}

void Screen::centre(auto size) {
  const std::size_t lanes = simd::round_up(2 * probes_at_once_ * size);
  for (const std::size_t i : watched_.program.used_inputs) {
    const double* values = &stated_->values[i * stated_->width];
    if (size == 1) std::fill_n(evaluator_.input(i), lanes, *values);
    for (std::size_t offset = 0; size > 1 && offset < lanes; offset += size)
      std::copy_n(values, size, evaluator_.input(i) + offset);
  }
  evaluator_.anchor(lanes);
  if (watched_.parts.empty()) return;
  evaluator_.run(simd::round_up(size));
  for (std::size_t i = 0; i < watched_.parts.size(); ++i)
    std::copy_n(evaluator_.output(results_ + i), size, centres_[i]);
}

template <typename Place, typename Use>
void Screen::evaluate(auto size, const std::vector<Probe>& probes, Place place, Use use) {
  const std::size_t pair = 2 * size;
  for (std::size_t first = 0; first < probes.size(); first += probes_at_once_) {
    const std::size_t count = std::min(probes_at_once_, probes.size() - first);
    for (std::size_t p = 0; p < count; ++p) place(probes[first + p], p * pair);
    evaluator_.run(simd::round_up(count * pair));
    for (std::size_t p = 0; p < count; ++p) {
      if (probes[first + p].t == far_tail) watch(size, p * pair);
      use(probes[first + p], p * pair);
    }
  }
}

/// Set the direction of the inputs from its weight on each axis, `weight(place among the axes,
/// point)`.
template <typename Weight>
void Screen::aim(auto size, Weight weight) {
  const std::size_t width = stated_->width;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    double* __restrict direction = directions_[axes_[i]];
    for (std::size_t k = 0; k < size; ++k) direction[k] = weight(i, k);
  }
  for (const Cluster& cluster : stated_->clusters) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t i = n; i-- > 0;) {  // downwards, since each needs those before it
      double* __restrict direction = directions_[cluster.inputs[i]];
      for (std::size_t k = 0; k < size; ++k)
        direction[k] *= cluster.factor[(i * n + i) * width + k];
      for (std::size_t j = 0; j < i; ++j) {
        const double* other = directions_[cluster.inputs[j]];
        for (std::size_t k = 0; k < size; ++k)
          direction[k] += cluster.factor[(i * n + j) * width + k] * other[k];
      }
    }
  }
}

/// Put an input t·σ·weights to each side of its value.
void Screen::move(auto size, std::size_t input, const double* weights, double t,
                  std::size_t offset) {
  const double* values = &stated_->values[input * stated_->width];
  const double* sigmas = &stated_->sigmas[input * stated_->width];
  double* __restrict above = evaluator_.input(input) + offset;
  double* __restrict below = above + size;
  for (std::size_t k = 0; k < size; ++k) {
    const double step = t * sigmas[k] * (weights == nullptr ? 1 : weights[k]);
    above[k] = values[k] + step;
    below[k] = values[k] - step;
  }
}

void Screen::move_along_axis(auto size, std::size_t axis, double t, std::size_t offset) {
  if (!stated_->is_correlated[axis]) return move(size, axis, nullptr, t, offset);
  for (const Cluster& cluster : stated_->clusters) {
    const std::size_t n = cluster.inputs.size();
    const std::size_t j = std::ranges::lower_bound(cluster.inputs, axis) - cluster.inputs.begin();
    for (std::size_t i = j; i < n && cluster.inputs[j] == axis; ++i)
      move(size, cluster.inputs[i], &cluster.factor[(i * n + j) * stated_->width], t, offset);
  }
}

/// `rates` are the tangent's slopes along the probe. What has no value counts only as invalid.
void Screen::find_residuals(auto size, std::size_t result, const double* rates, double t,
                            std::size_t offset) {
  const double rounding = resolutions_.empty() ? 0 : fewest_roundings * resolutions_[result];
  const double* f = evaluator_.output(result) + offset;
  const double* value = tangents_[result]->value.data();
  const double* per_unit = sums(result, unit);
  double* __restrict above = scratch_[up];
  double* __restrict below = scratch_[down];
  double* __restrict is_invalid = sums(result, invalid);
  double* __restrict widest = sums(result, spread);
  const double per_square = 1 / (t * t);
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = size; k < end; ++k) {
    const double rise = f[k] - value[k] - t * rates[k];
    const double fall = f[size + k] - value[k] + t * rates[k];
    is_invalid[k] = std::isnan(rise + fall) ? 1 : is_invalid[k];
    above[k] = (std::abs(rise) > rounding ? rise : 0) * per_unit[k];
    below[k] = (std::abs(fall) > rounding ? fall : 0) * per_unit[k];
    widest[k] = std::max(widest[k], std::min(std::abs(above[k]), std::abs(below[k])) * per_square);
  }
}

void Screen::watch(auto size, std::size_t offset) {
  double* __restrict widest = scratch_[swing];
  for (std::size_t i = 0; i < watched_.parts.size(); ++i) {
    const auto [fixed, relative] = watched_.parts[i];
    const double* centre = centres_[i];
    const double* moved = evaluator_.output(results_ + i) + offset;
    for (std::size_t k = 0; k < size; ++k) {
      const double farthest =
          std::max(std::abs(moved[k] - centre[k]), std::abs(moved[size + k] - centre[k]));
      widest[k] = farthest > fixed + relative * std::abs(centre[k]) ? 1 : widest[k];
    }
  }
}

void Screen::probe_axes(auto size) {
  const auto use = [&](const Probe& probe, std::size_t offset) {
    const auto [axis, t, is_end] = probe;
    move_along_axis(size, axis, 0, offset);
    // A parabola with the curvature h has the residual h·t²/2. It adds h/2 to the mean, and h²/2 to
    // the variance.
    const double to_curvature = 2 * weight_at(t) / z95;
    const double to_mean = t == z95 ? 1 / (2 * t * t) : 0;
    const double to_variance = reach_ == Reach::tails ? 0.25 : 0.5;  // two probes share an axis
    for (std::size_t result = 0; result < results_; ++result) {
      find_residuals(size, result, &tangents_[result]->gradient[axis * stated_->width], t, offset);
      const double* above = scratch_[up];
      const double* below = scratch_[down];
      double* __restrict shift = sums(result, mean);
      double* __restrict added = sums(result, variance);
      double* __restrict largest = sums(result, steepest);
      for (std::size_t k = 0; k < size; ++k) {
        const double curvature = std::max(std::abs(above[k]), std::abs(below[k])) * to_curvature;
        shift[k] += (above[k] + below[k]) * to_mean;
        added[k] += curvature * curvature * to_variance;
        largest[k] = std::max(largest[k], curvature);
      }
    }
  };
  evaluate(
      size, axis_probes_,
      [&](const Probe& probe, std::size_t offset) {
        move_along_axis(size, probe.direction, probe.t, offset);
      },
      use);
}

void Screen::probe_gradients(auto size) {
  const auto place = [&](const Probe& probe, std::size_t offset) {
    const Tangent& tangent = *tangents_[probe.direction];
    const double* per_unit = sums(probe.direction, unit);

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
    find_residuals(size, result, tangents_[result]->u.data(), t, offset);
    const double* above = scratch_[up];
    const double* below = scratch_[down];
    double* __restrict worst = sums(result, along);
    double* __restrict shift = sums(result, mean_along);
    const double weight = is_end ? 1 / t : weight_at(t);
    const double to_mean = t == 1 ? 0.5 : 0;
    for (std::size_t k = 0; k < size; ++k) {
      worst[k] = std::max(worst[k], std::max(std::abs(above[k]), std::abs(below[k])) * weight);
      shift[k] += (above[k] + below[k]) * to_mean;
    }
  };
  evaluate(size, gradient_probes_, place, use);
}

void Screen::probe_diagonals(auto size) {
  const auto place = [&](const Probe& probe, std::size_t offset) {
    aim(size, [&](std::size_t i, std::size_t) { return sign_on_diagonal(i, probe.direction); });
    for (const std::size_t i : watched_.program.used_inputs)
      move(size, i, directions_[i], probe.t, offset);
  };
  const auto use = [&](const Probe& probe, std::size_t offset) {
    const auto [diagonal, t, is_end] = probe;
    for (std::size_t result = 0; result < results_; ++result) {
      double* __restrict rates = scratch_[rate];
      std::fill_n(rates, size, 0.0);
      for (std::size_t i = 0; i < axes_.size(); ++i) {
        const double sign = sign_on_diagonal(i, diagonal);
        const double* gradient = &tangents_[result]->gradient[axes_[i] * stated_->width];
        for (std::size_t k = 0; k < size; ++k) rates[k] += sign * gradient[k];
      }
      find_residuals(size, result, rates, t, offset);
      const double* above = scratch_[up];
      const double* below = scratch_[down];
      const double* shift = sums(result, mean);
      double* __restrict even = sums(result, mixed);
      double* __restrict odd = sums(result, cubic);
      const double to_even = 1 / (2 * t * t);
      const double to_odd = to_even / t;
      for (std::size_t k = 0; k < size; ++k) {
        // Less the axes' own curvature, the even part is Σ ±Hᵢⱼ, whose mean square is the variance
        // that the mixed terms add.
        even[k] = std::max(even[k], std::abs((above[k] + below[k]) * to_even - shift[k]));
        odd[k] = std::max(odd[k], std::abs(above[k] - below[k]) * to_odd);
      }
    }
  };
  evaluate(size, diagonal_probes_, place, use);
}

void Screen::conclude(auto size, std::size_t result) {
  std::array<double*, sum_count> sum{};
  for (std::size_t i = 0; i < sum_count; ++i) sum[i] = sums(result, static_cast<Sum>(i));
  const double* us = tangents_[result]->u.data();
  const double* movers = scratch_[moving];
  const double* may_hide_peak = scratch_[swing];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = size; k < end; ++k) {
    // Where one input alone moves, the probes along the gradient have seen all that there is.
    const auto across = [has_several = movers[k] > 1](double x) { return has_several ? x : 0; };
    const double off =
        sum[along][k] + across(std::abs(sum[mean][k] - sum[mean_along][k]) + sum[cubic][k]);
    const double mix = sum[mixed][k];
    const double largest = std::max(off, across(std::max(mix, sum[steepest][k])));
    const double found = off + widening * across(sum[variance][k] + mix * mix);
    const double u = us[k];
    const double most = u == 0 ? 0 : std::numeric_limits<double>::max();
    sum[miss][k] = (largest <= most ? found : infinity) + (may_hide_peak[k] != 0 ? infinity : 0);
    sum[bend][k] = z95 * largest * (u > 0 ? u : 1);
    sum[spread][k] *= u > 0 ? u : 1;
  }
}

}  // namespace errprop
