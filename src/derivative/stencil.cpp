#include "derivative/stencil.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "derivative/radius.hpp"

namespace errprop {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Truncation grows as the eighth power of this share of the radius, and rounding as its inverse.
constexpr double step_share = 1.0 / 128;

/// Likewise for half as many points, where truncation grows as the fourth power.
constexpr double short_step_share = 1.0 / 2048;

/// The sums of the sizes of the weights below, times the error of a function: under an ulp.
constexpr double first_rounding = 2.1 * epsilon;
constexpr double second_rounding = 6.6 * epsilon;

/// The sixth-order formulas differ from the eighth-order ones by their own error. That of the
/// latter is smaller by (step/radius)² times a factor below 20, and so by more than this.
constexpr double truncation_share = 1.0 / 512;

/// A power of two, so that x + step is exact. NaN where doubles lie farther apart than that.
double step_for(double x, double most) {
  constexpr std::uint64_t exponent_bits = 0x7FF0000000000000U;
  const auto step = std::bit_cast<double>(std::bit_cast<std::uint64_t>(most) & exponent_bits);
  return step > epsilon * std::abs(x) ? step : std::numeric_limits<double>::quiet_NaN();
}

/// Negating the exponent is far quicker than a division. A step of NaN shows in the values instead.
double inverse_of_step(double step) {
  return std::bit_cast<double>(2 * std::bit_cast<std::uint64_t>(1.0) -
                               std::bit_cast<std::uint64_t>(step));
}

/// The choice of the radius is made outside the loop.
[[gnu::noinline]] ERRPROP_VECTORISED void find_steps(const Stencil::Operation& operation,
                                                     std::size_t operand, double share,
                                                     double* __restrict steps) {
  const auto find = [&](Op op) {
    const auto [a, b] = operation.operands;
    const double* x = operation.operands[operand];
    for (std::size_t k = 0, size = operation.size; k < size; ++k)
      steps[k] = step_for(x[k], share * radius(op, operand == 1, a[k], b[k]));
  };
  switch (operation.op) {
#define X(name, ...) \
  case Op::name: return find(Op::name);
    ERRPROP_OPERATIONS(X)
#undef X
    default: return;
  }
}

/// The changes of the value at 1, 2, 3 and 4 steps, as sums and differences of the two sides.
struct Changes {
  [[nodiscard]] double odd(std::size_t j) const {
    return at[2 * j * stride] - at[(2 * j + 1) * stride];
  }
  [[nodiscard]] double even(std::size_t j) const {
    return (at[2 * j * stride] - value) + (at[(2 * j + 1) * stride] - value);
  }

  /// One division keeps a straight line's slope exact.
  [[nodiscard]] double first() const {
    return (672 * odd(0) - 168 * odd(1) + 32 * odd(2) - 3 * odd(3)) / 840;
  }
  /// From the nearest four points. It has no division, and yet keeps that slope exact.
  [[nodiscard]] double short_first() const {
    return odd(0) / 2 + (2 * odd(0) - odd(1)) * (1.0 / 12);
  }
  [[nodiscard]] double coarser_first() const {
    return (45 * odd(0) - 9 * odd(1) + odd(2)) * (1.0 / 60);
  }
  [[nodiscard]] double second() const {
    return (8064 * even(0) - 1008 * even(1) + 128 * even(2) - 9 * even(3)) * (1.0 / 5040);
  }
  [[nodiscard]] double coarser_second() const {
    return (270 * even(0) - 27 * even(1) + 2 * even(2)) * (1.0 / 180);
  }

  const double* at;
  std::size_t stride;
  double value;
};

}  // namespace

template <std::size_t count>
void Stencil::place(const Operation& operation, std::size_t operand) {
  const auto [op, operands, value, size] = operation;
  const double* x = operands[operand];
  double* step = rows_[steps + operand];
  double* point = rows_[moved + operand];
  find_steps(operation, operand, count == points ? step_share : short_step_share, step);
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < size; ++k) {
    const auto [centre, h] = std::array{x[k], step[k]};
    for (std::size_t j = 0; j < count; ++j)
      point[j * size + k] = centre + std::array{1, -1, 2, -2, 3, -3, 4, -4}[j] * h;
  }
}

template <std::size_t count>
void Stencil::evaluate(const Operation& operation, std::array<bool, 2> moves) {
  const auto& [op, operands, value, size] = operation;
  const auto apply = simd::kernels().apply[static_cast<std::size_t>(op)];
  double* found = rows_[values];
  for (std::size_t i = 0; i < 2; ++i) {
    if (moves[i]) place<count>(operation, i);
    if (!moves[i] && size == 1) std::fill_n(rows_[moved + i], points, *operands[i]);
  }
  const auto from = [&](std::size_t i, std::size_t j) {
    return moves[i] ? rows_[moved + i] + j * size : operands[i];
  };
  if (size == 1) apply(found, rows_[moved], rows_[moved + 1], nullptr, points);
  for (std::size_t j = 0; size > 1 && j < count; ++j)
    apply(found + j * size, from(0, j), from(1, j), nullptr, size);
  // A turn of 2π at the cut is no jump, since the graph keeps an angle to one branch.
  constexpr double turn = 2 * std::numbers::pi;
  for (std::size_t i = 0; op == Op::atan2 && i < count * size; ++i)
    found[i] -= turn * std::round((found[i] - value[i % size]) / turn);
}

ERRPROP_VECTORISED void Stencil::slope(const Operation& operation, std::size_t operand,
                                       double* out) {
  // A short step suits an operation whose value changes by about itself across its radius. A
  // logarithm, or a small power, may change by far less, and rounding would blur its slope.
  constexpr std::array scaling{Op::divide, Op::sqrt, Op::cbrt, Op::exp};
  const bool is_short = std::ranges::contains(scaling, operation.op);
  const std::array moves{operand == 0, operand == 1};
  is_short ? evaluate<points / 2>(operation, moves) : evaluate(operation, moves);
  const double* step = rows_[steps + operand];
  const double* found = rows_[values];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, size = operation.size; k < size; ++k) {
    const Changes changes{found + k, size};
    out[k] = (is_short ? changes.short_first() : changes.first()) * inverse_of_step(step[k]);
  }
}

ERRPROP_VECTORISED void Stencil::difference(const Operation& operation, std::size_t operand,
                                            const Derivatives& out) {
  const auto [op, operands, value, size] = operation;
  evaluate(operation, {operand == 0, operand == 1});
  const double* step = rows_[steps + operand];
  const double* x = operands[operand];
  const double* found = rows_[values];
  const double is_curved = about(op).form == Form::curved ? 1 : 0;  // the others are exact
  double* __restrict first = out.first;
  double* __restrict first_error = out.first_error;
  double* __restrict second = out.second;
  double* __restrict second_error = out.second_error;
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < size; ++k) {
    const Changes changes{found + k, size, value[k]};
    const double per_step = 1 / step[k];
    const double slope = changes.first();
    const double bend = changes.second();
    // Just below a power of two, the farther points are rounded.
    const double slip =
        std::abs(std::abs(x[k]) + 4 * step[k] - 4 * step[k] - std::abs(x[k])) * per_step;
    const double rounded =
        is_curved * (std::abs(value[k]) + std::abs(slope) * (4 + slip / epsilon));
    const double slope_error =
        first_rounding * rounded + truncation_share * std::abs(slope - changes.coarser_first());
    const double bend_error =
        second_rounding * rounded + truncation_share * std::abs(bend - changes.coarser_second());
    first[k] = (std::abs(slope) <= slope_error ? 0 : slope) * per_step;
    first_error[k] = slope_error * per_step;
    second[k] = (std::abs(bend) <= bend_error ? 0 : is_curved * bend) * per_step * per_step;
    second_error[k] = bend_error * per_step * per_step;
  }
}

void Stencil::cross_difference(const Operation& operation, const double* along_a,
                               const double* along_b, double* out) {
  evaluate(operation, {true, true});
  for (std::size_t k = 0; k < operation.size; ++k) {
    const double a = rows_[steps][k];
    const double b = rows_[steps + 1][k];
    const double twice = Changes{rows_[values] + k, operation.size, operation.value[k]}.second() -
                         along_a[k] * a * a - along_b[k] * b * b;
    out[k] = std::abs(twice) <= 3 * second_rounding * std::abs(operation.value[k])
                 ? 0
                 : twice / 2 / a / b;
  }
}

}  // namespace errprop
