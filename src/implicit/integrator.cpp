#include "implicit/integrator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/number.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

/// Evaluations of the innermost formula for one value of a nested integral: some 20 ms.
constexpr std::uint64_t nested_samples = 2'000'000;

// Errors of one panel, as shares of the integral of |f|. The estimate that is held against them is
// a cautious one.
constexpr double quick_tolerance = 1e-9;
constexpr double double_tolerance = 1e-14;
/// The nodes are known only as long doubles.
constexpr double quad_tolerance = 1e-17;
constexpr double rule_rounding = 1e-17;

/// The short rule's error grows as the square of the roughness. So where it is within this at the
/// stated inputs, it is within about the quick tolerance for a draw that is this many times as
/// rough.
constexpr double short_rule_tolerance = 1e-10;
constexpr double rougher_draws = 3;

/// An integral that can't be had to this share doesn't converge.
constexpr double worst_accuracy = 1e-6;
/// A split that leaves both halves rougher than this share of the whole has met their rounding.
constexpr double least_gain = 1.0 / 8;

/// QUADPACK's estimate, with its constants: the Kronrod rule is much better than its distance from
/// the Gauss rule. `spread` is about the mean distance of the samples from their mean.
template <typename T>
T error_from(T difference, T spread) {
  const auto ratio = static_cast<double>(200 * difference / spread);
  return ratio < 1 ? spread * (ratio * std::sqrt(ratio)) : std::max(spread, difference);
}

}  // namespace

template <typename T>
Integrator<T>::Integrator(const Routine& routine, bool is_quick)
    : body_(routine, is_quick),
      tolerance_(is_quick                    ? quick_tolerance
                 : std::is_same_v<T, double> ? double_tolerance
                                             : quad_tolerance) {
  if (is_quick) short_rule_.emplace(body_);
}

template <typename T>
void Integrator<T>::anchor(Arguments<T> arguments, std::size_t /*n*/) {
  if (!short_rule_) return;
  T adaptive = no_value<T>;
  T value = 0;
  T roughness = 0;
  adapt(arguments, 1, &adaptive, nullptr);
  short_rule_->run(arguments, 1, &value, &roughness);
  const bool has_matched =
      size_of(value / adaptive - 1) < short_rule_tolerance && is_finite(roughness);
  most_roughness_ = has_matched ? rougher_draws * roughness + short_rule_tolerance : 0;
}

template <typename T>
void Integrator<T>::run(Arguments<T> arguments, std::size_t n, T* values, T* errors) {
  if (most_roughness_ == 0 || errors != nullptr) {
    std::fill_n(values, n, no_value<T>);
    return adapt(arguments, n, values, errors);
  }
  std::array<T, simd::block> roughness{};
  short_rule_.value().run(arguments, n, values, roughness.data());
  std::size_t left = 0;
  for (std::size_t point = 0; point < n; ++point) {
    if (roughness[point] <= most_roughness_) continue;
    values[point] = no_value<T>;
    ++left;
  }
  if (left > 0) adapt(arguments, n, values, nullptr);
}

/// An infinite side starts one unit, or the size of the other limit, beyond that limit.
template <typename T>
void Integrator<T>::start(std::uint32_t point, T from, T to) {
  if (!is_finite(from) && !is_finite(to)) {
    start(point, from, 0);
    return start(point, 0, to);
  }
  if (!is_finite(from) || !is_finite(to)) {
    const T origin = is_finite(from) ? from : to;
    const T scale = std::max<T>(size_of(origin), 1) * (is_finite(from) ? 1 : -1);
    panels_.push_back({.point = point, .low = 0, .high = 1, .origin = origin, .scale = scale});
    (is_finite(from) ? to : from) = origin + scale;
  }
  panels_.push_back({point, from, to});
}

/// A sample without a value counts as 0. Where that is from overflow, as in exp(x)/exp(2*x), this
/// is right if the formula has died away before; else the panel must be split.
template <typename T>
Integrator<T>::Gaps Integrator<T>::fill_gaps(std::size_t k, const Panel<T>& panel) {
  constexpr std::size_t last = PanelSampler<T>::samples - 1;
  std::array<bool, last + 1> has_overflowed{};
  std::size_t without_value = 0;
  T largest = 0;
  for (std::size_t j = 0; j <= last; ++j) {
    const bool is_limit =
        (j == 0 || j == last) && (sampler_.x(j, k) == 0 || !is_finite(sampler_.x(j, k)));
    has_overflowed[j] =
        !is_limit && size_of(sampler_.value(j, k)) != endless<T> && sampler_.overflows(j, k);
    const T size = size_of(sampler_.value(j, k) * sampler_.stretch(j, k));
    if (j == 0 || j == last || has_overflowed[j]) continue;
    without_value += is_finite(size) ? 0 : 1;
    if (is_finite(size)) largest = std::max(largest, size);
  }
  Gaps gaps{without_value == 0  ? 0
            : panel.is_finest() ? largest
                                : endless<T>,
            without_value == last - 1 && !panel.is_finest()};
  for (std::size_t j = 0; j <= last; ++j) {
    const T size = size_of(sampler_.value(j, k) * sampler_.stretch(j, k));
    const bool is_edge = !has_overflowed[j] &&
                         ((j > 0 && has_overflowed[j - 1]) || (j < last && has_overflowed[j + 1]));
    if (is_edge && is_finite(size)) gaps.error += size * (panel.range / panel.width());
    if (j != 0 && j != last && (has_overflowed[j] || !is_finite(size))) sampler_.value(j, k) = 0;
  }
  return gaps;
}

template <typename T>
void Integrator<T>::estimate(Arguments<T> arguments, std::span<const Panel<T>> panels,
                             bool with_noise) {
  using Sampler = PanelSampler<T>;
  sampler_.run(arguments, panels, with_noise);
  const std::size_t first = estimates_.size();
  estimates_.resize(first + panels.size());
  for (std::size_t k = 0; k < panels.size(); ++k) {
    Estimate& estimate = estimates_[first + k];
    estimate.split = sampler_.split_of(k);
    if (!sampler_.has_gaps(k)) continue;
    const Gaps gaps = fill_gaps(k, panels[k]);
    estimate.error = gaps.error;
    if (!gaps.is_all) continue;
    Total& total = totals_[panels[k].point];
    total.lacks_value = true;
    total.worst_place = sampler_.x(Sampler::samples / 2, k);
  }
  sampler_.add_up();
  for (std::size_t k = 0; k < panels.size(); ++k) {
    Estimate& estimate = estimates_[first + k];
    estimate.value = sampler_.sum(Sampler::kronrod, k);
    estimate.size = sampler_.sum(Sampler::size, k);
    estimate.noise = sampler_.sum(Sampler::noise, k);
    const T difference = size_of(estimate.value - sampler_.sum(Sampler::gauss, k));
    estimate.roughness = (difference + estimate.error) / estimate.size;
    estimate.error += error_from(difference, sampler_.sum(Sampler::spread, k) / 4);
    if (const auto rest = panels[k].is_finest() ? sampler_.as_power_law(k) : std::nullopt) {
      std::tie(estimate.value, estimate.error) = *rest;
      estimate.size = size_of(estimate.value);
    }
    totals_[panels[k].point].size += estimate.size;
  }
}

/// The halves of a panel lie side by side.
template <typename T>
bool Integrator<T>::is_at_noise(std::size_t i) const {
  const auto is_stuck = [&](std::size_t half) {
    const T roughness = estimates_[half].roughness;
    return roughness < worst_accuracy && roughness > least_gain * panels_[half].parent_roughness;
  };
  return is_stuck(i) && is_stuck(i ^ 1U);
}

template <typename T>
void Integrator<T>::keep_or_split() {
  next_.clear();
  for (std::size_t i = 0; i < panels_.size(); ++i) {
    Panel<T> panel = panels_[i];
    const Estimate& estimate = estimates_[i];
    Total& total = totals_[panel.point];
    if (total.lacks_value) continue;
    T error = estimate.error;
    if (estimate.split.is_needed || !(error <= tolerance_ * total.size)) {
      const bool is_noise = !estimate.split.is_needed && is_at_noise(i);
      const bool is_spent = ++total.panels > limits::panels;
      if (!is_noise && !is_spent && !panel.is_finest()) {
        total.size -= estimate.size;
        panel.parent_roughness = estimate.roughness;
        estimate.split.add_halves(panel, next_);
        continue;
      }
      error = is_noise                               ? estimate.roughness * estimate.size
              : is_spent && estimate.split.is_needed ? endless<T>
                                                     : error;
      if (!(error <= total.worst_error)) {
        total.worst_error = error;
        total.worst_place = panel.scale == 0 ? panel.low : panel.origin + panel.scale / panel.low;
      }
    }
    total.value += estimate.value;
    total.error += error;
    total.noise += estimate.noise;
  }
  std::swap(panels_, next_);
}

template <typename T>
void Integrator<T>::adapt(Arguments<T> arguments, std::size_t n, T* values, T* errors) {
  totals_.assign(n, {});
  panels_.clear();
  for (std::uint32_t point = 0; point < n; ++point) {
    const auto [from, to] = std::minmax(arguments[0][point], arguments[1][point]);
    totals_[point].lacks_value = !has_numbers(arguments, point);
    if (is_nan(values[point]) && from < to && !totals_[point].lacks_value) start(point, from, to);
  }
  const std::uint64_t last_sample = samples_taken + n * nested_samples;
  while (!panels_.empty()) {
    if (samples_taken > last_sample) {
      for (const Panel<T>& panel : panels_)
        totals_[panel.point] = {.error = endless<T>, .panels = limits::panels + 1};
      break;
    }
    estimates_.clear();
    for (std::size_t first = 0; first < panels_.size(); first += simd::block)
      estimate(arguments,
               std::span(panels_).subspan(first, std::min(simd::block, panels_.size() - first)),
               errors != nullptr);
    keep_or_split();
  }
  for (std::size_t point = 0; point < n; ++point) {
    if (!is_nan(values[point])) continue;
    const Total& total = totals_[point];
    const bool has_converged = !total.lacks_value && total.error <= worst_accuracy * total.size;
    values[point] = !has_converged                              ? no_value<T>
                    : arguments[0][point] > arguments[1][point] ? -total.value
                                                                : total.value;
    if (errors != nullptr)
      errors[point] =
          total.error + total.noise + std::max<T>(2 * ulp<T>, rule_rounding) * total.size;
  }
}

template <typename T>
Error Integrator<T>::fault(Arguments<T> arguments, Spot spot) {
  T value = no_value<T>;
  adapt(arguments, 1, &value, nullptr);
  const Total& total = totals_[0];
  const Routine& routine = body_.routine();
  const auto place = static_cast<double>(total.worst_place);
  const bool is_at_zero = std::abs(place) < 1e-100;
  const std::string where =
      fmt::format("{} = {}{}{}", routine.variable, brief(is_at_zero ? 0 : place),
                  routine.unit.empty() ? "" : " ", routine.unit);
  if (total.lacks_value)
    return {spot, "what is integrated has no finite real value at " + where, "",
            Error::Kind::computation};
  if (total.panels > limits::panels)
    return {spot, "the integral doesn't converge within the limits on its work",
            "if it oscillates, shorten its range; if it has an edge, make that a limit",
            Error::Kind::computation};
  return {spot, "the integral doesn't converge near " + where,
          "if it has a value, change the variable so that it is less singular there",
          Error::Kind::computation};
}

template class Integrator<double>;
template class Integrator<Quad>;

}  // namespace errprop
