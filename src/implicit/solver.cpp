#include "implicit/solver.hpp"

#include <fmt/format.h>

#include <functional>
#include <ranges>

#include "base/number.hpp"
#include "base/text.hpp"

namespace errprop {
namespace {

/// The secant method gains half as many digits again with each step.
constexpr int most_steps = 14;
/// While each step is below this share of the last, it can't be on its way to another root.
constexpr double contraction = 0.5;
/// A draw is wanted to this share of its distance from the stated root.
constexpr double quick_tolerance = 1e-8;
/// A slope is taken over this share of the distance between the samples.
constexpr double slope_step = 0x1p-16;

}  // namespace

template <typename T>
RootSolver<T>::RootSolver(const Routine& routine, bool is_quick)
    : body_(routine, is_quick), is_quick_(is_quick) {
  for (const Field field : {stated_root, stated_slope, stated_error, spacing})
    std::fill_n(fields_[field], simd::block, no_value<T>);
}

template <typename T>
void RootSolver<T>::search(Arguments<T> arguments, T* values) {
  for (const std::uint32_t point : lost_) values[point] = no_value<T>;
  const auto is_same_point = [](const Root<T>& a, const Root<T>& b) { return a.point == b.point; };
  for (const auto roots : search_.run(arguments, lost_) | std::views::chunk_by(is_same_point)) {
    const std::uint32_t point = roots[0].point;
    const T stated = fields_[stated_root][point];
    for (const Root<T>& root : roots) {
      const bool is_its_branch =
          is_nan(stated) ? roots.size() == 1 : !(root.direction * fields_[stated_slope][point] < 0);
      if (!is_its_branch || size_of(root.x - stated) > size_of(values[point] - stated)) continue;
      values[point] = root.x;
      if (is_nan(stated)) fields_[spacing][point] = root.spacing;
    }
  }
}

/// The equation's slope at each root, and what its rounding does to that root.
template <typename T>
void RootSolver<T>::measure(Arguments<T> arguments, std::size_t n, const T* roots, T* slopes,
                            T* errors) {
  body_.load(arguments, n, std::identity());
  T* x = body_.x();
  std::copy_n(roots, n, x);
  std::array<T, simd::block> residuals{};
  std::copy_n(body_.run(true), n, residuals.data());
  std::copy_n(body_.noise(), n, errors);
  for (std::size_t k = 0; k < n; ++k) {
    const T way = fields_[spacing][k];
    const T step = std::max<T>(slope_step * size_of(way), 4 * ulp<T> * size_of(x[k]));
    x[k] += way < 0 ? -step : step;
  }
  const T* f = body_.run();
  for (std::size_t k = 0; k < n; ++k) {
    slopes[k] = (f[k] - residuals[k]) / (x[k] - roots[k]);
    errors[k] = (errors[k] + size_of(residuals[k])) / size_of(slopes[k]);
  }
}

template <typename T>
void RootSolver<T>::anchor(Arguments<T> arguments, std::size_t n) {
  const auto is_uniform = [&](const T* row) {
    return std::count(row, row + n, *row) == static_cast<std::ptrdiff_t>(n);
  };
  const std::size_t distinct = std::ranges::all_of(arguments, is_uniform) ? 1 : n;
  std::fill_n(fields_[stated_root], distinct, no_value<T>);
  run(arguments, distinct, fields_[last_x], nullptr);
  std::copy_n(fields_[last_x], distinct, fields_[stated_root]);
  measure(arguments, distinct, fields_[stated_root], fields_[stated_slope], fields_[stated_error]);
  for (const Field field : {stated_root, stated_slope, stated_error, spacing})
    std::fill(fields_[field] + distinct, fields_[field] + n, *fields_[field]);
}

/// A point is done once it has a value. It is lost once its next x is NaN.
template <typename T>
ERRPROP_VECTORISED void RootSolver<T>::follow(Arguments<T> arguments, std::size_t n, T* values) {
  const T* stated = fields_[stated_root];
  const T* slopes = fields_[stated_slope];
  const T* noise = fields_[stated_error];
  const T* from = arguments[0];
  const T* to = arguments[1];
  T* before = fields_[last_x];
  T* f_before = fields_[last_f];
  T* x = body_.x();
  const T tolerance = is_quick_ ? quick_tolerance : ulp<T>;
  body_.load(arguments, n, std::identity());
  std::copy_n(stated, n, x);
  const T* f = body_.run();
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < n; ++k) {
    const T step = -f[k] / slopes[k];
    before[k] = x[k];
    f_before[k] = f[k];
    x[k] += step;
    values[k] = size_of(step) <= 2 * noise[k] ? x[k] : no_value<T>;
  }
  for (std::size_t count = 0, open = 1; open > 0 && count < most_steps; ++count) {
    body_.run();
    open = 0;
    ERRPROP_INDEPENDENT
    for (std::size_t k = 0; k < n; ++k) {
      const T last = x[k] - before[k];
      const T rise = f[k] - f_before[k];
      const T ratio = -f[k] / rise;
      const T next = x[k] + ratio * last;
      const T step = size_of(ratio * last);
      const bool is_sound = (size_of(ratio) < contraction) & (rise * last * slopes[k] > 0);
      const bool is_done = (step * size_of(ratio) <=
                            tolerance * size_of(next - stated[k]) + ulp<T> / 4 * size_of(next)) |
                           (step <= noise[k]);
      const bool is_open = is_nan(values[k]) & is_sound;
      values[k] = (is_open & is_done) ? next : values[k];
      before[k] = x[k];
      f_before[k] = f[k];
      x[k] = (is_open & !is_done) ? next : x[k];
      open += (is_open & !is_done) ? 1 : 0;
    }
  }
  for (std::size_t k = 0; k < n; ++k)
    values[k] = ((values[k] >= from[k]) == (values[k] <= to[k])) ? values[k] : no_value<T>;
}

template <typename T>
void RootSolver<T>::run(Arguments<T> arguments, std::size_t n, T* values, T* errors) {
  const bool has_anchors = !std::all_of(fields_[stated_root], fields_[stated_root] + n, is_nan<T>);
  has_anchors ? follow(arguments, n, values) : (void)std::fill_n(values, n, no_value<T>);
  lost_.clear();
  for (std::uint32_t point = 0; point < n; ++point) {
    if (is_nan(values[point])) lost_.push_back(point);
  }
  search(arguments, values);
  if (errors != nullptr) measure(arguments, n, values, fields_[last_f], errors);
}

template <typename T>
Error RootSolver<T>::fault(Arguments<T> arguments, Spot spot) {
  constexpr std::size_t most_listed = 8;
  const Routine& routine = body_.routine();
  const std::string unit = routine.unit.empty() ? "" : " " + routine.unit;
  const auto text_of = [&](T x) {
    return fmt::format("{:.6g}{}", static_cast<double>(x) + 0.0, unit);
  };
  const std::string range =
      fmt::format("between {} and {}", text_of(*arguments[0]), text_of(*arguments[1]));
  const std::vector<Root<T>>& roots = search_.run(arguments, std::array{0U});
  const auto failure = [&](const std::string& cause, const std::string& hint) {
    return Error(spot, cause, hint, Error::Kind::computation);
  };
  if (!search_.unresolved.empty())
    return failure("the equation varies too wildly " + range + " for its roots to be counted",
                   "give narrower limits");
  if (roots.empty() && !search_.leaps.empty())
    return failure(
        fmt::format("the equation has no root {}: at {} = {} it only has a pole or a jump", range,
                    routine.variable,
                    text_of(size_of(search_.leaps[0]) < std::numeric_limits<double>::min()
                                ? 0
                                : search_.leaps[0])),
        "give other limits");
  if (roots.empty()) return failure("the equation has no root " + range, "give wider limits");
  std::vector<std::string> places;
  for (const Root<T>& root : roots | std::views::take(most_listed))
    places.push_back(text_of(root.x));
  if (roots.size() == 2 && roots[0].direction == 0)
    return failure(
        fmt::format(
            "the equation has a double root at {} = {}, which any error parts into two or none",
            routine.variable, places[0]),
        "make that one of the limits");
  if (std::ranges::count(roots, 0, &Root<T>::direction) > std::ssize(roots) / 2 + 2)
    return failure(fmt::format("the equation holds across a whole stretch {}", range),
                   "give limits that leave that out");
  if (roots.size() > most_listed)
    places.push_back(fmt::format("{} more", roots.size() - most_listed));
  return failure(fmt::format("the equation has {} roots {}: {} = {}", roots.size(), range,
                             routine.variable, listed(places)),
                 "give limits that hold only one");
}

template class RootSolver<double>;
template class RootSolver<Quad>;

}  // namespace errprop
