#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "formula/machine.hpp"
#include "implicit/routine.hpp"

namespace errprop {

/// A row of numbers for each argument of a call, with one for each point.
template <typename T>
using Arguments = std::span<const T* const>;

template <typename T>
inline constexpr T ulp =
    std::is_same_v<T, double> ? std::numeric_limits<double>::epsilon() : 2 * quad_rounding;
template <typename T>
inline constexpr T no_value = static_cast<T>(std::numeric_limits<double>::quiet_NaN());
template <typename T>
inline constexpr T endless = static_cast<T>(std::numeric_limits<double>::infinity());

template <typename T>
constexpr bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// How often this thread has evaluated the formula of any routine. Only its increase means
/// anything: it measures work in a way that no clock or other thread can change.
inline thread_local std::uint64_t samples_taken = 0;

/// A routine's formula, for up to a block of values of its variable at a time. Each lane may belong
/// to any point of the call.
template <typename T>
class Body {
 public:
  Body(const Routine& routine, bool is_quick)
      : routine_(&routine),
        program_(is_quick ? &routine.quick_program : &routine.program),
        machine_(*program_, simd::block) {}

  /// Give each of `size` lanes the arguments of the point `point_of(lane)`.
  void load(Arguments<T> arguments, std::size_t size, auto point_of) {
    size_ = size;
    lanes_ = std::is_same_v<T, double> ? simd::round_up(size) : size;
    for (std::size_t i = 2; i < arguments.size(); ++i) {
      T* row = machine_[i - 1];
      for (std::size_t k = 0; k < size; ++k) row[k] = arguments[i][point_of(k)];
      std::fill(row + size, row + lanes_, row[0]);
    }
  }

  T* x() { return machine_[0]; }

  const T* run(bool with_noise = false) {
    samples_taken += size_;
    std::fill(x() + size_, x() + lanes_, x()[0]);
    // In quadruple precision, the rule's own error hides the rounding of its nodes.
    const Leaves leaves = std::is_same_v<T, double> ? Leaves::rounded : Leaves::exact;
    with_noise ? machine_.run_with_noise(lanes_, leaves) : machine_.run(lanes_);
    return machine_[program_->outputs[0]];
  }
  [[nodiscard]] const T* noise() const { return machine_.noise(program_->outputs[0]); }
  [[nodiscard]] const T* part(std::size_t i) const { return machine_[program_->outputs[i + 1]]; }
  [[nodiscard]] const Routine& routine() const { return *routine_; }

 private:
  const Routine* routine_;
  const Program* program_;
  Machine<T> machine_;
  std::size_t size_ = 0;
  std::size_t lanes_ = 0;
};

}  // namespace errprop
