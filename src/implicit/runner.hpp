#pragma once

#include <memory>

#include "implicit/body.hpp"

namespace errprop {

/// Works out a routine for many points at once. Each thread needs its own.
template <typename T>
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// From now on each point keeps to the root that it has at these arguments.
  virtual void anchor(Arguments<T> /*arguments*/, std::size_t /*n*/) {}

  /// A point without a value gets NaN. `errors` may be null; else it gets a bound on each.
  virtual void run(Arguments<T> arguments, std::size_t n, T* values, T* errors) = 0;

  /// Why the first point has no value.
  virtual Error fault(Arguments<T> arguments, Spot spot) = 0;
};

/// For up to `width` points. One that `is_quick` is for draws, whose spread hides its last digits.
template <typename T>
std::unique_ptr<Runner<T>> make_runner(const Routine& routine, std::size_t width = 1,
                                       bool is_quick = false);

/// For one point, whose arguments are `values[call.arguments[i]]`.
template <typename T>
std::vector<const T*> arguments_at(const Call& call, const std::vector<T>& values) {
  std::vector<const T*> arguments;
  arguments.reserve(call.arguments.size());
  for (const NodeId id : call.arguments) arguments.push_back(&values[id]);
  return arguments;
}

template <typename T>
bool has_numbers(Arguments<T> arguments, std::size_t point) {
  return std::ranges::none_of(arguments, [&](const T* row) { return is_nan(row[point]); });
}

}  // namespace errprop
