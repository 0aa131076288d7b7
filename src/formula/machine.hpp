#pragma once

#include <optional>

#include "formula/program.hpp"
#include "simd/buffer.hpp"

namespace errprop {

/// Whether a bound on rounding takes the inputs and constants as they are, or as the roundings of
/// the numbers that were meant.
enum class Leaves { exact, rounded };

template <typename T>
class Runner;

/// A program's registers in one precision, each with up to `width` points.
template <typename T>
class Machine {
 public:
  Machine(const Program& program, std::size_t width);

  T* operator[](Register r) { return values_[r]; }
  const T* operator[](Register r) const { return values_[r]; }
  [[nodiscard]] const T* noise(Register r) const { return (*noise_)[2 * r]; }

  void run(std::size_t n);
  void run_with_noise(std::size_t n, Leaves leaves);
  void anchor(std::size_t n);

 private:
  void apply(Op op, T* out, const std::array<const T*, 3>& operands, std::size_t n) const;
  void execute(const Instruction& instruction, std::size_t n);
  void round(Register target, std::size_t name, std::size_t n, double share, double error = 0);
  void carry(const Instruction& instruction, std::size_t operand, std::size_t n);
  void add_change(Register target, Register below, std::size_t n);
  void call_with_noise(const Instruction& instruction, std::size_t name, std::size_t n,
                       Leaves leaves);
  void jump(const Instruction& instruction, std::size_t operand, std::size_t n);

  const simd::Kernels* kernels_ = &simd::kernels();
  const Program* program_;
  std::size_t width_;
  simd::RowsOf<T> values_;
  struct Running {
    std::shared_ptr<Runner<T>> runner;
    std::vector<const T*> arguments;
  };
  std::vector<Running> calls_;
  /// A bound and a sample for each register, and then two spare rows.
  std::optional<simd::RowsOf<T>> noise_;
};

}  // namespace errprop
