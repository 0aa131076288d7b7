#include "formula/program.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "errprop/limits.hpp"
#include "implicit/routine.hpp"

namespace errprop {
namespace {

using Inputs = std::bitset<limits::inputs>;

/// Calls `meet(a, b)` for each operation that has a second derivative in an input of a and one of
/// b.
template <typename Meet>
void for_each_meeting(const Program& program, Meet meet) {
  std::vector<Inputs> depends(program.registers);
  for (const std::size_t i : program.used_inputs) depends[i].set(i);
  for (const Instruction& instruction : program.code) {
    const auto& [op, target, operands] = instruction;
    Inputs all;
    for (const Register used : program.uses(instruction)) all |= depends[used];
    if (op == Op::multiply) {
      meet(depends[operands[0]], depends[operands[1]]);
    } else if (op == Op::divide) {
      meet(all, depends[operands[1]]);
    } else if (about(op).form != Form::linear) {
      meet(all, all);
    }
    depends[target] = all;
  }
}

}  // namespace

Program compile(const Graph& graph, std::size_t inputs, const std::vector<NodeId>& outputs) {
  constexpr NodeId unused = 0;  // node 0 is a leaf, and so uses nothing
  constexpr NodeId for_good = std::numeric_limits<NodeId>::max();
  const auto count = static_cast<NodeId>(graph.size());
  std::vector<NodeId> last_use(count, unused);
  for (const NodeId output : outputs) last_use[output] = for_good;
  for (NodeId id = count; id-- > 0;) {
    if (last_use[id] == unused || is_leaf(graph[id].op)) continue;
    for (const NodeId used : graph[id].uses()) last_use[used] = std::max(last_use[used], id);
  }

  Program program{.inputs = inputs, .registers = inputs, .is_extended = graph.is_extended};
  std::vector<Register> home(count);
  for (NodeId id = 0; id < count; ++id) {
    const Node& node = graph[id];
    if (last_use[id] == unused || !is_leaf(node.op)) continue;
    home[id] = node.op == Op::input ? node.operands[0] : static_cast<Register>(program.registers++);
    if (node.op == Op::input) program.used_inputs.push_back(home[id]);
    if (node.op == Op::constant) program.constants.emplace_back(home[id], node.constant);
    if (node.op == Op::anchor) program.anchors.push_back(home[id]);
  }
  std::ranges::sort(program.used_inputs);
  program.leaves = program.registers;

  std::vector<Register> free;
  for (NodeId id = 0; id < count; ++id) {
    const Node& node = graph[id];
    if (last_use[id] == unused || is_leaf(node.op)) continue;
    // The target is never an operand's register: the rounding bound reads operands afterwards.
    if (free.empty()) free.push_back(static_cast<Register>(program.registers++));
    home[id] = free.back();
    free.pop_back();
    Instruction instruction{node.op, home[id], {}};
    if (node.call) {
      instruction.operands[0] = static_cast<Register>(program.calls.size());
      program.calls.push_back(*node.call);
    }
    const std::span<Register> operands =
        node.call ? std::span<Register>(program.calls.back().arguments) : instruction.operands;
    for (const auto [i, operand] : std::views::enumerate(node.uses())) {
      operands[i] = home[operand];
      if (last_use[operand] == id && home[operand] >= program.leaves) {
        free.push_back(home[operand]);
        last_use[operand] = unused;
      }
    }
    program.code.push_back(instruction);
  }
  for (const NodeId output : outputs) program.outputs.push_back(home[output]);
  return program;
}

double cost_of(const Program& program) {
  const double arithmetic = program.is_extended ? 25 : 1.0 / 8;
  const double function = program.is_extended ? 500 : 1;
  double cost = 0;
  for (const Instruction& instruction : program.code)
    cost += instruction.op < first_function ? arithmetic : function;
  // About as often as a root or an integral takes its formula, which it must also keep track of.
  constexpr double root_steps = 8;
  constexpr double integral_samples = 100;
  for (const auto& [routine, arguments] : program.calls) {
    Program body = routine->program;
    body.is_extended = program.is_extended;
    cost += (cost_of(body) + 2 * function) *
            (routine->kind == Routine::Kind::solve ? root_steps : integral_samples);
  }
  return cost;
}

Program with_fast_functions(Program program) {
  if (program.is_extended) return program;
  constexpr std::array<std::pair<Op, Op>, 8> stand_ins{{{Op::ln, Op::quick_log},
                                                        {Op::log10, Op::quick_log10},
                                                        {Op::exp, Op::quick_exp},
                                                        {Op::log, Op::quick_log},
                                                        {Op::pow, Op::quick_pow},
                                                        {Op::sin, Op::quick_sin},
                                                        {Op::cos, Op::quick_cos},
                                                        {Op::tan, Op::quick_tan}}};
  for (const Instruction& instruction : program.code) {
    // A step, as in floor(x^y), may hang on the last place.
    if (about(instruction.op).form == Form::stepped) return program;
  }
  program.is_quick = true;
  // A target is never an operand's register: the rounding bound reads operands afterwards.
  const auto spare = static_cast<Register>(program.registers++);
  for (Instruction instruction : std::exchange(program.code, {})) {
    // In two passes, so that no exponential waits for its logarithm.
    if (instruction.op == Op::pow) {
      const auto base = std::ranges::find(program.constants, instruction.operands[0],
                                          &std::pair<Register, Bounded>::first);
      const bool is_fixed = base != program.constants.end();
      const Register logarithm = is_fixed ? static_cast<Register>(program.registers++) : spare;
      if (is_fixed) {
        program.constants.push_back({logarithm, {{std::log(base->second.real.value)}}});
      } else {
        program.code.push_back({Op::quick_log, logarithm, instruction.operands});
      }
      instruction.operands[2] = logarithm;
    }
    for (const auto& [precise, quick] : stand_ins)
      instruction.op = instruction.op == precise ? quick : instruction.op;
    program.code.push_back(instruction);
  }
  return program;
}

bool may_magnify_rounding(const Program& program) {
  // These keep a relative error about as it is, and the others keep an absolute one so.
  constexpr std::array scaling{Op::negate, Op::multiply,  Op::divide,
                               Op::sqrt,   Op::quick_exp, identity};
  constexpr std::array tame{Op::add,       Op::subtract,  Op::negate, Op::multiply,
                            Op::quick_sin, Op::quick_cos, identity};
  struct Part {
    Inputs inputs;
    Inputs cancelling;  ///< those beneath a sum or function whose operand was rounded
  };
  std::vector<Part> parts(program.registers);
  for (const std::size_t i : program.used_inputs) parts[i].inputs.set(i);
  Inputs used_again;  // in both operands of some operation, and cancelling too
  Inputs untamed;     // beneath an operation that has a pole, an edge or exponential growth
  for (const Instruction& instruction : program.code) {
    const bool scales = std::ranges::contains(scaling, instruction.op);
    Part part;
    Inputs shared;
    for (const auto [i, used] : std::views::enumerate(program.uses(instruction))) {
      if (instruction.op == Op::quick_pow && i == 2) break;  // the logarithm of its first operand
      const auto& [inputs, cancelling] = parts[used];
      if (used != instruction.operands[0]) shared |= part.inputs & inputs;
      part.inputs |= inputs;
      part.cancelling |= scales || used < program.leaves ? cancelling : inputs;
      if (!std::ranges::contains(tame, instruction.op) && (instruction.op != Op::divide || i == 1))
        untamed |= inputs;
    }
    used_again |= shared & part.cancelling;
    parts[instruction.target] = part;
  }
  return (used_again & untamed).any();
}

bool has_sure_domain(const Program& program) {
  // A quotient is left out, since a rounding can make it 0/0.
  constexpr std::array keeping_signs{Op::negate, Op::multiply, identity};
  constexpr std::array total{Op::add, Op::subtract, Op::quick_exp, Op::quick_sin, Op::quick_cos};
  constexpr std::array of_positives{Op::sqrt, Op::quick_log, Op::quick_log10, Op::quick_pow};
  std::vector<bool> has_sure_sign(program.registers, true);
  for (const Instruction& instruction : program.code) {
    const auto is_among = [&](const auto& ops) {
      return std::ranges::contains(ops, instruction.op);
    };
    const auto [a, b, c] = instruction.operands;
    // A negative number has a power only where that is whole, which a computed one may cease to be.
    const bool is_sure =
        has_sure_sign[a] && (instruction.op != Op::quick_pow || b < program.leaves);
    if (!is_among(keeping_signs) && !is_among(total) && !(is_among(of_positives) && is_sure))
      return false;
    has_sure_sign[instruction.target] =
        is_among(keeping_signs) && std::ranges::all_of(program.uses(instruction), [&](Register r) {
          return has_sure_sign[r];
        });
  }
  return true;
}

std::vector<bool> straight_inputs(const Program& program) {
  Inputs curved;
  for_each_meeting(program, [&](const Inputs& a, const Inputs& b) { curved |= a & b; });
  std::vector<bool> is_straight(program.inputs, true);
  for (const std::size_t i : program.used_inputs) is_straight[i] = !curved[i];
  return is_straight;
}

std::vector<std::pair<std::size_t, std::size_t>> coupled_inputs(const Program& program) {
  const std::vector<std::size_t>& used = program.used_inputs;
  std::vector<Inputs> meets(program.inputs);
  for_each_meeting(program, [&](const Inputs& a, const Inputs& b) {
    for (const std::size_t i : used) {
      if (a[i]) meets[i] |= b;
      if (b[i]) meets[i] |= a;
    }
  });
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < used.size(); ++i) {
    for (std::size_t j = i + 1; j < used.size(); ++j) {
      if (meets[used[i]][used[j]]) pairs.emplace_back(used[i], used[j]);
    }
  }
  return pairs;
}

}  // namespace errprop
