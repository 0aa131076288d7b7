#include "formula/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace errprop {

Evaluator::Evaluator(const Program& program, std::size_t width)
    : program_(&program), width_(width), values_(program, width) {
  if (program.is_extended)
    extended_ =
        std::make_unique<Extended>(Extended{{program, width}, {program.outputs.size(), width}});
}

template <typename Run>
void Evaluator::run_extended(std::size_t n, Run run) {
  Machine<Quad>& machine = extended_->machine;
  for (const std::size_t i : program_->used_inputs) std::copy_n(values_[i], n, machine[i]);
  run(machine);
  for (const Register r : program_->outputs) {
    for (std::size_t k = 0; k < n; ++k) values_[r][k] = static_cast<double>(machine[r][k]);
  }
}

void Evaluator::run(std::size_t n) {
  extended_ ? run_extended(n, [&](Machine<Quad>& machine) { machine.run(n); }) : values_.run(n);
}

void Evaluator::run_with_noise(std::size_t n, Leaves leaves) {
  if (!extended_) return values_.run_with_noise(n, leaves);
  run_extended(n, [&](Machine<Quad>& machine) { machine.run_with_noise(n, leaves); });
  for (std::size_t i = 0; i < program_->outputs.size(); ++i) {
    const Quad* noise = extended_->machine.noise(program_->outputs[i]);
    for (std::size_t k = 0; k < n; ++k) {
      const double own = std::abs(output(i)[k]) * std::numeric_limits<double>::epsilon() / 2;
      extended_->noise[i][k] = static_cast<double>(noise[k]) + (std::isfinite(own) ? own : 0);
    }
  }
}

void Evaluator::anchor(std::size_t n) {
  if (!program_->has_anchors()) return;
  extended_ ? run_extended(n, [&](Machine<Quad>& machine) { machine.anchor(n); })
            : values_.anchor(n);
}

void Evaluator::centre_on(std::span<const double> inputs) {
  for (const std::size_t i : program_->used_inputs)
    simd::kernels().fill(values_[i], inputs[i], width_);
  anchor(width_);
}

}  // namespace errprop
