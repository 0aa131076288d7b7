#include "formula/machine.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "formula/noise.hpp"
#include "implicit/runner.hpp"

namespace errprop {
namespace {

template <typename T>
constexpr bool is_quad = std::is_same_v<T, Quad>;

constexpr double double_rounding = std::numeric_limits<double>::epsilon() / 2;

/// An error under half an ulp would vanish when added, so its effect is found magnified.
constexpr double magnification = 64;

/// A limit and a singular end round together, as in the period of a pendulum. Moved apart by a few
/// ulps they would look far more sensitive than they are, so an argument moves by at least this
/// share.
constexpr double least_call_step = 1e-7;

/// Below this, a double holds every whole number exactly.
constexpr double whole_numbers = 0x1p53;

/// A flag or a count, which is surely meant as it stands.
template <typename T>
bool is_count(T x) {
  constexpr double largest = 1e9;
  return size_of(x) < largest && x == static_cast<std::int32_t>(x);
}

}  // namespace

template <typename T>
Machine<T>::Machine(const Program& program, std::size_t width)
    : program_(&program), width_(width), values_(program.registers, width) {
  for (const auto& [target, constant] : program.constants)
    std::fill_n(values_[target], width,
                is_quad<T> ? static_cast<T>(constant.real.precise()) : constant.real.value);
  for (const Register target : program.anchors) std::fill_n(values_[target], width, 0);
  for (const auto& [routine, arguments] : program.calls) {
    Running& call = calls_.emplace_back(make_runner<T>(*routine, width, program.is_quick));
    for (const Register argument : arguments) call.arguments.push_back(values_[argument]);
  }
}

template <typename T>
void Machine<T>::apply(Op op, T* out, const std::array<const T*, 3>& operands,
                       std::size_t n) const {
  const auto [a, b, c] = operands;
  if constexpr (is_quad<T>) {
    const std::size_t count = about(op).operands;
    for (std::size_t k = 0; k < n; ++k)
      out[k] = apply_quad(op, {a[k], count > 1 ? b[k] : 0, count > 2 ? c[k] : 0});
  } else {
    kernels_->apply[static_cast<std::size_t>(op)](out, a, b, c, n);
  }
}

template <typename T>
void Machine<T>::execute(const Instruction& instruction, std::size_t n) {
  const auto& [op, target, operands] = instruction;
  if (op == Op::routine)
    return calls_[operands[0]].runner->run(calls_[operands[0]].arguments, n, values_[target],
                                           nullptr);
  apply(op, values_[target], {values_[operands[0]], values_[operands[1]], values_[operands[2]]}, n);
}

template <typename T>
void Machine<T>::run(std::size_t n) {
  for (const Instruction& instruction : program_->code) execute(instruction, n);
}

template <typename T>
void Machine<T>::anchor(std::size_t n) {
  if (!program_->has_anchors()) return;
  for (const Instruction& instruction : program_->code) {
    if (instruction.op == Op::routine) {
      const Running& call = calls_[instruction.operands[0]];
      call.runner->anchor(call.arguments, n);
    }
    if (instruction.op == Op::nearest_turn)
      std::copy_n(values_[instruction.operands[0]], n, values_[instruction.operands[1]]);
    execute(instruction, n);
  }
}

/// Start a register's noise at a share of its value. `name` picks the sign of its sample.
template <typename T>
void Machine<T>::round(Register target, std::size_t name, std::size_t n, double share,
                       double error) {
  const T* values = values_[target];
  T* __restrict bound = (*noise_)[2 * target];
  T* __restrict sample = (*noise_)[2 * target + 1];
  // A subnormal number is rounded to a fixed place. An infinite one passes on no rounding.
  const T least = is_quad<T> || share == 0 ? 0 : std::numeric_limits<double>::denorm_min();
  const double any = arbitrary_weight(name, 0);
  const double weight = (any + std::copysign(1.0, any)) / 2;
  for (std::size_t k = 0; k < n; ++k) {
    const T size = size_of(values[k]);
    bound[k] = (size > 0 && is_finite(size) ? std::max<T>(size * share, least) : 0) + error;
    sample[k] = bound[k] * weight;
  }
}

/// Add what one operand's noise does to a smooth operation.
template <typename T>
void Machine<T>::carry(const Instruction& instruction, std::size_t operand, std::size_t n) {
  const auto& [op, target, operands] = instruction;
  simd::RowsOf<T>& noise = *noise_;
  T* moved = noise[2 * program_->registers];
  T* result = noise[2 * program_->registers + 1];
  const T* bound_below = noise[2 * operands[operand]];

  std::array<const T*, 3> x{values_[operands[0]], values_[operands[1]], values_[operands[2]]};
  for (std::size_t k = 0; k < n; ++k) moved[k] = x[operand][k] + magnification * bound_below[k];
  x[operand] = moved;
  apply(op, result, x, n);
  add_change(target, operands[operand], n);
}

/// The second spare row holds the target's value, with one register moved by its magnified noise.
template <typename T>
void Machine<T>::add_change(Register target, Register below, std::size_t n) {
  simd::RowsOf<T>& noise = *noise_;
  const T* result = noise[2 * program_->registers + 1];
  const T* bound_below = noise[2 * below];
  const T* sample_below = noise[2 * below + 1];
  const T* values = values_[target];
  T* __restrict bound = noise[2 * target];
  T* __restrict sample = noise[2 * target + 1];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < n; ++k) {
    const T found = (result[k] - values[k]) * (1 / magnification);
    // An error that leads out of the domain, or of the range, may be all of the value.
    const T unknown =
        is_finite(values[k]) && bound_below[k] > 0 ? size_of(values[k]) + bound_below[k] : 0;
    const T change = is_finite(found) ? found : unknown;
    const T part = change * (sample_below[k] / bound_below[k]);
    bound[k] += size_of(change);
    sample[k] += is_finite(part) ? part : 0;
  }
}

template <typename T>
void Machine<T>::call_with_noise(const Instruction& instruction, std::size_t name, std::size_t n,
                                 Leaves leaves) {
  simd::RowsOf<T>& noise = *noise_;
  const Register target = instruction.target;
  const auto& [runner, arguments] = calls_[instruction.operands[0]];
  T* moved = noise[2 * program_->registers];
  runner->run(arguments, n, values_[target], moved);
  round(target, name, n, ulp<T> / 2);
  for (std::size_t k = 0; k < n; ++k) {
    if (is_finite(moved[k])) noise[2 * target + 1][k] = noise[2 * target][k] += moved[k];
  }
  for (const auto [i, below] : std::views::enumerate(program_->uses(instruction))) {
    // In doubles, the routine has counted one rounding of each argument but its limits.
    if (below < program_->leaves && ((i > 1 && !is_quad<T>) || leaves == Leaves::exact)) continue;
    const auto step_at = [&](std::size_t k) {
      return std::max<T>(
          magnification * noise[2 * below][k],
          is_finite(arguments[i][k]) ? least_call_step * size_of(arguments[i][k]) : 0);
    };
    for (std::size_t k = 0; k < n; ++k) moved[k] = arguments[i][k] + step_at(k);
    std::vector shifted = arguments;
    shifted[i] = moved;
    T* result = noise[2 * program_->registers + 1];
    runner->run(shifted, n, result, nullptr);
    for (std::size_t k = 0; k < n; ++k) {
      const T share = magnification * noise[2 * below][k] / step_at(k);
      const T change = (result[k] - values_[target][k]) * share;
      result[k] = values_[target][k] + (is_finite(change) || share == 1 ? change : 0);
    }
    add_change(target, below, n);
  }
}

/// Add the step that an operation takes if one operand's noise carries it over an edge.
template <typename T>
void Machine<T>::jump(const Instruction& instruction, std::size_t operand, std::size_t n) {
  const auto& [op, target, operands] = instruction;
  simd::RowsOf<T>& noise = *noise_;
  T* moved = noise[2 * program_->registers];
  T* result = noise[2 * program_->registers + 1];
  const T* below = noise[2 * operands[operand]];
  const T* from = values_[operands[operand]];
  const bool is_leaf = operands[operand] < program_->leaves;
  const bool is_truth = op == Op::select || op == Op::both || op == Op::either;
  std::array<const T*, 3> x{values_[operands[0]], values_[operands[1]], values_[operands[2]]};
  x[operand] = moved;
  for (const double side : {-2, 2}) {
    for (std::size_t k = 0; k < n; ++k)
      moved[k] =
          is_truth && side < 0 && size_of(from[k]) <= below[k] ? 0 : from[k] + side * below[k];
    apply(op, result, x, n);
    for (std::size_t k = 0; k < n; ++k) {
      const T step = size_of(result[k] - values_[target][k]);
      if (step > noise[2 * target][k] && !(is_leaf && is_count(from[k])))
        noise[2 * target][k] = noise[2 * target + 1][k] = step;
    }
  }
}

template <typename T>
ERRPROP_VECTORISED void Machine<T>::run_with_noise(std::size_t n, Leaves leaves) {
  if (!noise_) noise_.emplace(2 * program_->registers + 2, width_);
  const double share = is_quad<T> ? quad_rounding : double_rounding;
  const bool are_rounded = leaves == Leaves::rounded;
  std::size_t name = 0;
  for (const std::size_t i : program_->used_inputs)
    round(i, name++, n, are_rounded ? double_rounding : 0);
  for (const Register anchor : program_->anchors) round(anchor, name++, n, 0);
  for (const auto& [target, constant] : program_->constants) {
    const double value = constant.real.value;
    const bool is_whole = value == std::rint(value) && std::abs(value) < whole_numbers &&
                          (constant.real.full == 0 || constant.real.full == value);
    const bool is_lost = !is_quad<T> && value == 0 && !is_whole;
    round(target, name++, n, are_rounded && !is_whole ? share : 0,
          !are_rounded ? 0
          : is_lost    ? std::numeric_limits<double>::denorm_min()
                       : constant.error);
  }

  for (const Instruction& instruction : program_->code) {
    const auto& [op, target, operands] = instruction;
    if (op == Op::routine) {
      call_with_noise(instruction, name++, n, leaves);
      continue;
    }
    execute(instruction, n);
    const Form form = about(op).form;
    round(target, name++, n, form == Form::stepped || form == Form::kinked ? 0 : share);
    for (std::size_t i = 0; i < about(op).operands; ++i) {
      const bool is_leaf = operands[i] < program_->leaves;
      if (form == Form::stepped || (op == Op::select && i == 0)) {
        if (are_rounded) jump(instruction, i, n);
      } else if (are_rounded || !is_leaf) {
        carry(instruction, i, n);
      }
    }
    T* __restrict bound = (*noise_)[2 * target];
    const T* sample = (*noise_)[2 * target + 1];
    const T* values = values_[target];
    for (std::size_t k = 0; k < n; ++k)
      bound[k] = std::min(bound[k],
                          std::max<T>(capped(bound[k], sample[k]), 2 * share * size_of(values[k])));
  }
}

template class Machine<double>;
template class Machine<Quad>;

}  // namespace errprop
