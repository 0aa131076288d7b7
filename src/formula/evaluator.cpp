#include "formula/evaluator.hpp"

#include <algorithm>

namespace errprop {

Evaluator::Evaluator(const Program& program, std::size_t width)
    : program_(&program), width_(width), values_(program.registers, width) {
  for (const auto& [target, value] : program.constants)
    kernels_->fill(values_[target], value, width);
  for (const Register target : program.anchors) kernels_->fill(values_[target], 0, width);
}

void Evaluator::execute(const Instruction& instruction, std::size_t n) {
  const auto& [op, target, operands] = instruction;
  kernels_->apply[static_cast<std::size_t>(op)](values_[target], values_[operands[0]],
                                                values_[operands[1]], values_[operands[2]], n);
}

void Evaluator::run(std::size_t n) {
  for (const Instruction& instruction : program_->code) execute(instruction, n);
}

void Evaluator::run_with_noise(std::size_t n, Inputs inputs) {
  // An error under half an ulp would vanish when added, so its effect is found magnified.
  constexpr double magnification = 64;
  if (!noise_) noise_.emplace(program_->registers + 2, width_);
  simd::Rows& noise = *noise_;
  double* moved_operand = noise[program_->registers];
  double* moved_result = noise[program_->registers + 1];
  const auto is_noisy = [&](Register r) {
    return r >= program_->leaves || (inputs == Inputs::rounded && r < program_->inputs);
  };

  if (inputs == Inputs::rounded) {
    for (const std::size_t i : program_->used_inputs) kernels_->rounding(noise[i], values_[i], n);
  }
  for (const Register r : program_->outputs) {
    if (!is_noisy(r)) kernels_->fill(noise[r], 0, n);
  }
  for (const Instruction& instruction : program_->code) {
    const auto& [op, target, operands] = instruction;
    execute(instruction, n);
    if (about(op).form == Form::stepped) {
      kernels_->fill(noise[target], 0, n);
      continue;
    }
    kernels_->rounding(noise[target], values_[target], n);
    for (std::size_t i = op == Op::select ? 1 : 0; i < about(op).operands; ++i) {
      if (!is_noisy(operands[i])) continue;
      std::array<const double*, 3> moved{values_[operands[0]], values_[operands[1]],
                                         values_[operands[2]]};
      kernels_->add_scaled(moved_operand, moved[i], magnification, noise[operands[i]], n);
      moved[i] = moved_operand;
      kernels_->apply[static_cast<std::size_t>(op)](moved_result, moved[0], moved[1], moved[2], n);
      kernels_->add_distance(noise[target], moved_result, values_[target], 1 / magnification, n);
    }
  }
}

void Evaluator::anchor(std::size_t n) {
  if (program_->anchors.empty()) return;
  for (const Instruction& instruction : program_->code) {
    if (instruction.op == Op::nearest_turn) {
      std::copy_n(values_[instruction.operands[0]], n, values_[instruction.operands[1]]);
    }
    execute(instruction, n);
  }
}

void Evaluator::centre_on(const std::vector<double>& inputs) {
  for (const std::size_t i : program_->used_inputs) kernels_->fill(values_[i], inputs[i], width_);
  anchor(width_);
}

}  // namespace errprop
