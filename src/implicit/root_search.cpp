#include "implicit/root_search.hpp"

#include <boost/math/tools/minima.hpp>
#include <ranges>
#include <utility>

#include "errprop/limits.hpp"
#include "implicit/runner.hpp"

namespace errprop {
namespace {

/// A panel on which the two rules agree to this share has no wiggle between its samples.
constexpr double resolved_share = 1e-5;
/// A singular point never is resolved, and is followed to this share of the range.
constexpr double finest_share = 0x1p-40;
/// At a root, the formula falls to this share of what it was at the samples. At a pole or a jump it
/// doesn't fall at all.
constexpr double root_share = 1e-3;
/// A parabola reaches below its least sample by far less than this many times its rise to the next.
constexpr double dip_reach = 4;
/// A dip that falls to this share of its sides touches zero.
constexpr double touching_share = 1e-13;
/// Enough to halve the way down to the least double.
constexpr int most_steps = 3300;

template <typename T>
int sign_of(T x) {
  return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0);
}

}  // namespace

template <typename T>
bool RootSearch<T>::is_resolved(std::size_t k, const Panel<T>& panel) {
  using Sampler = PanelSampler<T>;
  if (panel.width() < finest_share * panel.range) return true;
  const T size = sampler_.sum(Sampler::size, k);
  if (is_finite(size))
    return size_of(sampler_.sum(Sampler::kronrod, k) - sampler_.sum(Sampler::gauss, k)) <=
           resolved_share * size;
  return std::ranges::none_of(std::views::iota(0UZ, Sampler::samples),
                              [&](std::size_t j) { return is_finite(sampler_.value(j, k)); });
}

template <typename T>
void RootSearch<T>::take_samples(std::span<const std::uint32_t> points) {
  std::vector<Panel<T>> panels;
  std::vector<Panel<T>> next;
  std::vector<std::size_t> splits(points.back() + 1);
  samples_.resize(std::max(samples_.size(), splits.size()));
  for (const std::uint32_t point : points) {
    samples_[point].clear();
    const auto [low, high] = std::minmax(arguments_[0][point], arguments_[1][point]);
    if (has_numbers(arguments_, point) && low < high && is_finite(high - low))
      panels.push_back({point, low, high});
  }
  for (; !panels.empty(); panels = std::exchange(next, {})) {
    for (const auto some : std::span<const Panel<T>>(panels) | std::views::chunk(simd::block)) {
      sampler_.run(arguments_, some, false);
      sampler_.add_up();
      for (std::size_t k = 0; k < some.size(); ++k) {
        const Panel<T>& panel = some[k];
        const Split<T> split = sampler_.split_of(k);
        if (panel.is_finest() || (!split.is_needed && is_resolved(k, panel))) {
          for (std::size_t j = 0; j < PanelSampler<T>::samples; ++j)
            samples_[panel.point].push_back({sampler_.x(j, k), sampler_.value(j, k)});
        } else if (++splits[panel.point] < limits::panels) {
          split.add_halves(panel, next);
        } else if (splits[panel.point] == limits::panels) {
          unresolved.push_back(panel.point);
        }
      }
    }
  }
}

template <typename T>
void RootSearch<T>::look_into_dip(std::uint32_t point, Sample before, Sample after, T small) {
  const int side = sign_of(before.f);
  const T scale = std::max(size_of(before.f), size_of(after.f));
  const auto sample_at = [&](double share) {
    const T x = *body_->x() = before.x + share * (after.x - before.x);
    return Sample{x, *body_->run()};
  };
  body_->load(arguments_, 1, [&](std::size_t) { return point; });
  constexpr int bits = std::numeric_limits<double>::digits / 2;
  const auto [share, least] = boost::math::tools::brent_find_minima(
      [&](double at) { return static_cast<double>(side * sample_at(at).f / scale); }, 0.0, 1.0,
      bits);
  const Sample bottom = sample_at(share);
  if (least < -touching_share) {
    brackets_.push_back({.point = point, .low = before, .high = bottom, .small = small});
    brackets_.push_back({.point = point, .low = bottom, .high = after, .small = small});
  } else if (least <= touching_share) {
    roots_.insert(roots_.end(), 2, {point, bottom.x, after.x - before.x, 0});
  }
}

template <typename T>
void RootSearch<T>::find_brackets(std::uint32_t point) {
  std::vector<Sample>& samples = samples_[point];
  if (!std::ranges::is_sorted(samples, {}, &Sample::x)) std::ranges::sort(samples, {}, &Sample::x);
  samples.erase(std::ranges::unique(samples, {}, &Sample::x).begin(), samples.end());
  const auto size_at = [&](std::size_t i) {
    return is_finite(samples[i].f) ? size_of(samples[i].f) : 0;
  };
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t previous = i == 0 ? 0 : i - 1;
    const std::size_t next = std::min(i + 1, samples.size() - 1);
    const Sample before = samples[previous];
    const Sample own = samples[i];
    const Sample after = samples[next];
    const int side = sign_of(own.f);
    const T small = root_share * std::max(size_at(i), size_at(next));
    if (own.f == 0) {
      const int direction = sign_of(sign_of(after.f) - sign_of(before.f));
      roots_.insert(roots_.end(), direction == 0 && before.f != 0 && !is_nan(before.f) ? 2 : 1,
                    {point, own.x, (next != i && is_finite(after.f) ? after.x : before.x) - own.x,
                     direction});
    } else if (side * sign_of(after.f) < 0) {
      brackets_.push_back({.point = point, .low = own, .high = after, .small = small});
    } else if (const T fall = side * (before.f - own.f), rise = side * (after.f - own.f);
               fall >= 0 && (rise > 0 || next == i) && is_finite(fall + rise) &&
               size_of(own.f) < dip_reach * (fall + rise)) {
      look_into_dip(point, before, after, small);
    }
  }
}

/// The Illinois method, with a bisection whenever two steps haven't halved the bracket. Boost's
/// solvers take one point at a time.
template <typename T>
void RootSearch<T>::narrow(std::span<Bracket> brackets) {
  struct State {
    T low_weight = 1;
    T high_weight = 1;
    T earlier_width = endless<T>;
    std::optional<bool> moved_high;  ///< which end the last step moved
  };
  std::vector<State> states(brackets.size());
  body_->load(arguments_, brackets.size(), [&](std::size_t k) { return brackets[k].point; });
  T* x = body_->x();
  for (int step = 0, open = 1; open > 0 && step < most_steps; ++step) {
    open = 0;
    for (std::size_t k = 0; k < brackets.size(); ++k) {
      const auto& [low, high] = std::tie(brackets[k].low, brackets[k].high);
      State& state = states[k];
      const T width = high.x - low.x;
      const T below = state.low_weight * low.f;
      const T least = ulp<T> * std::max(size_of(low.x), size_of(high.x));
      const bool is_slow = step % 3 == 2 && width > std::exchange(state.earlier_width, width) / 2;
      const T share = below / (below - state.high_weight * high.f);
      const T offset = is_slow || !(share > 0 && share <= 1) ? width / 2 : share * width;
      const bool is_open = width > 2 * least && !is_nan(low.f);
      x[k] = low.x + (is_open ? std::clamp(offset, least, width - least) : 0);
      open += is_open ? 1 : 0;
    }
    const T* f = body_->run();
    for (std::size_t k = 0; k < brackets.size(); ++k) {
      Bracket& bracket = brackets[k];
      State& state = states[k];
      if (x[k] == bracket.low.x) continue;
      const bool is_high = sign_of(f[k]) == sign_of(bracket.high.f);
      const bool is_again = std::exchange(state.moved_high, is_high) == is_high;
      (is_high ? bracket.high : bracket.low) = {x[k], f[k]};
      if (f[k] == 0) bracket.high.x = x[k];
      (is_high ? state.high_weight : state.low_weight) = 1;
      (is_high ? state.low_weight : state.high_weight) *= is_again ? 0.5 : 1;
    }
  }
}

template <typename T>
const std::vector<Root<T>>& RootSearch<T>::run(Arguments<T> arguments,
                                               std::span<const std::uint32_t> points) {
  arguments_ = arguments;
  roots_.clear();
  brackets_.clear();
  unresolved.clear();
  leaps.clear();
  if (points.empty()) return roots_;
  take_samples(points);
  for (const std::uint32_t point : points) {
    if (!std::ranges::contains(unresolved, point)) find_brackets(point);
  }
  for (const auto some : std::span(brackets_) | std::views::chunk(simd::block)) narrow(some);
  for (const auto& [point, low, high, samples, small] : brackets_) {
    const Sample best = size_of(high.f) < size_of(low.f) ? high : low;
    if (low.f == 0 || std::max(size_of(low.f), size_of(high.f)) <= small ||
        is_steep_root(low, high, point)) {
      const T farther = samples[best.x - samples[0] > samples[1] - best.x ? 0 : 1];
      roots_.push_back({point, best.x, farther - best.x, sign_of(high.f)});
    } else {
      leaps.push_back(best.x);
    }
  }
  std::ranges::sort(roots_, {}, [](const Root<T>& root) { return std::pair(root.point, root.x); });
  return roots_;
}

/// Beside a root as steep as that of cbrt, the samples are too close to show how far it has fallen.
template <typename T>
bool RootSearch<T>::is_steep_root(Sample low, Sample high, std::uint32_t point) const {
  const std::vector<Sample>& samples = samples_[point];
  const T reach = (samples.back().x - samples.front().x) * root_share;
  const auto near = std::ranges::lower_bound(samples, low.x - reach, {}, &Sample::x);
  return std::max(size_of(low.f), size_of(high.f)) <= root_share * size_of(near->f) &&
         is_finite(near->f);
}

template class RootSearch<double>;
template class RootSearch<Quad>;

}  // namespace errprop
