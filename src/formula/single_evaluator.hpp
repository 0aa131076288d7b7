#pragma once

#include <algorithm>

#include "formula/program.hpp"
#include "simd/buffer.hpp"

namespace errprop {

/// An `Evaluator` in floats, for a program that has no anchors. See `simd::Kernels::singles`.
class SingleEvaluator {
 public:
  explicit SingleEvaluator(const Program& program, std::size_t width = simd::block)
      : program_(&program), registers_(program.registers, simd::round_up(width, lanes)) {
    for (const auto& [target, constant] : program.constants)
      std::fill_n(registers_[target], simd::round_up(width, lanes),
                  static_cast<float>(constant.real.value));
  }

  [[nodiscard]] const simd::Arithmetic<float>& kernels() const { return *kernels_; }
  float* input(std::size_t index) { return registers_[index]; }
  [[nodiscard]] const float* output(std::size_t index = 0) const {
    return registers_[program_->outputs[index]];
  }

  /// Evaluate the first `n` points, and call `inspect(instruction, its values)` after each step.
  template <typename Inspect>
  void run(std::size_t n, Inspect inspect) {
    for (const Instruction& step : program_->code) {
      const auto [a, b, c] = step.operands;
      kernels_->apply[static_cast<std::size_t>(step.op)](registers_[step.target], registers_[a],
                                                         registers_[b], registers_[c],
                                                         simd::round_up(n, lanes));
      inspect(step, registers_[step.target]);
    }
  }
  void run(std::size_t n) {
    run(n, [](const Instruction&, const float*) {});
  }

 private:
  static constexpr std::size_t lanes = 2 * simd::lanes;

  const simd::Arithmetic<float>* kernels_ = &simd::kernels().singles;
  const Program* program_;
  simd::RowsOf<float> registers_;
};

}  // namespace errprop
