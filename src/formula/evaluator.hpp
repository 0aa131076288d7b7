#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "formula/machine.hpp"

namespace errprop {

/// Runs a program on up to `width` points at a time. Each thread needs its own.
///
/// An extended program runs in quadruple precision, between inputs and outputs that are doubles.
class Evaluator {
 public:
  explicit Evaluator(const Program& program, std::size_t width = simd::block);

  /// Where the caller puts each point's value of an input. Runs leave it unchanged.
  double* input(std::size_t index) { return values_[index]; }
  [[nodiscard]] const double* output(std::size_t index = 0) const {
    return values_[program_->outputs[index]];
  }
  /// After `run_with_noise`: a bound on the rounding error of each output value.
  [[nodiscard]] const double* noise(std::size_t index = 0) const {
    return extended_ ? extended_->noise[index] : values_.noise(program_->outputs[index]);
  }

  /// Evaluate the first `n` points; `n` is a multiple of `simd::lanes`.
  void run(std::size_t n);

  /// `run`, and carry each operation's rounding error through those that follow. Unlike a bound of
  /// ε|f|, this sees the digits that (1+x)-1 has lost.
  void run_with_noise(std::size_t n, Leaves leaves = Leaves::exact);

  /// From now on each point's atan2 keeps to the branch centred on its value at the present inputs,
  /// and each equation to the root that it has there.
  void anchor(std::size_t n);

  /// Put every point at `inputs`, and anchor them there.
  void centre_on(std::span<const double> inputs);

  [[nodiscard]] const Program& program() const { return *program_; }

 private:
  struct Extended {
    Machine<Quad> machine;
    simd::Rows noise;  ///< by output
  };
  template <typename Run>
  void run_extended(std::size_t n, Run run);

  const Program* program_;
  std::size_t width_;
  Machine<double> values_;
  std::unique_ptr<Extended> extended_;
};

}  // namespace errprop
