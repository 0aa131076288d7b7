#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "formula/graph.hpp"

namespace errprop {

using Register = std::uint32_t;

struct Instruction {
  Op op;
  Register target;
  std::array<Register, 3> operands;  ///< for `Op::routine`, the first is its place in `calls`
};

/// Formulas as a flat list of operations on registers, each of which holds a block of points.
/// The first registers hold the job's inputs, and the next the constants and anchors.
struct Program {
  std::size_t inputs = 0;
  std::size_t leaves = 0;
  std::size_t registers = 0;
  std::vector<std::size_t> used_inputs;  ///< ascending
  std::vector<std::pair<Register, Bounded>> constants;
  std::vector<Register> anchors;
  std::vector<Instruction> code;
  std::vector<Register> outputs;
  std::vector<Call> calls;  ///< whose arguments are registers
  bool is_extended = false;
  bool is_quick = false;  ///< see `with_fast_functions`

  [[nodiscard]] std::span<const Register> uses(const Instruction& instruction) const {
    if (instruction.op == Op::routine) return calls[instruction.operands[0]].arguments;
    return std::span(instruction.operands).first(about(instruction.op).operands);
  }
  /// Whether the value at a point depends on the stated inputs too; see `Evaluator::anchor`.
  [[nodiscard]] bool has_anchors() const { return !anchors.empty() || !calls.empty(); }
};

/// The program for some nodes of a graph with `inputs` inputs. Registers are used again as soon as
/// they are free, which keeps a block's work in the fastest cache.
Program compile(const Graph& graph, std::size_t inputs, const std::vector<NodeId>& outputs);

/// Rough nanoseconds for one point.
double cost_of(const Program& program);

/// The program with quicker, slightly coarser functions, for draws whose spread hides the change.
Program with_fast_functions(Program program);

/// Whether a rounding can grow without bound at some point, as that of cos(x) does in
/// (1-cos(x))/x^2 at 0. It takes an input that is used twice, a difference, and a pole or the like.
bool may_magnify_rounding(const Program& program);

/// Whether no rounding can take a point out of the formula's domain, as it can in sqrt(a-b) and
/// can't in sqrt(a*b). For a program `with_fast_functions`.
bool has_sure_domain(const Program& program);

/// The pairs (i < j) of inputs whose mixed derivative can be other than zero.
std::vector<std::pair<std::size_t, std::size_t>> coupled_inputs(const Program& program);

/// For each input, whether every output is a straight line in it while the others stay put.
std::vector<bool> straight_inputs(const Program& program);

}  // namespace errprop
