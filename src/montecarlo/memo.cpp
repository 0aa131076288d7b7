#include "montecarlo/memo.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <span>

namespace errprop {
namespace {

using simd::block;

/// With fewer inputs, drawing them takes little longer than a copy does.
constexpr std::size_t fewest_inputs = 12;
/// Enough for a recurrence in a few variables. At the usual number of draws they take 4 MB.
constexpr std::size_t most_entries = 8;
constexpr std::uint64_t most_draws = 1 << 20;

/// The most recently used come last.
thread_local std::vector<Memo::Entry> entries;

void remember(const Memo::Entry& entry) {
  std::erase_if(entries, [&](const Memo::Entry& e) { return e.fingerprint == entry.fingerprint; });
  if (entries.size() == most_entries) entries.erase(entries.begin());
  entries.push_back(entry);
}

struct Fingerprint {
  void add(std::uint64_t word) { value = simd::splitmix(value, word); }
  void add(std::span<const double> numbers) {
    add(numbers.size());
    for (const double x : numbers) add(std::bit_cast<std::uint64_t>(x));
  }
  void add(const Curve& curve) { add(curve ? curve->coefficients() : std::span<const double>()); }

  std::uint64_t value = 0;
};

/// By register.
std::vector<Fingerprint> leaves_of(const Program& program, const Population& population,
                                   Fingerprint run) {
  std::vector<Fingerprint> prints(program.registers, run);
  for (const auto& [target, constant] : program.constants)
    prints[target].add(std::array{constant.real.value});
  for (const std::size_t i : program.used_inputs) prints[i].add(std::array{population.stated[i]});
  std::size_t dimension = 0;
  for (const Population::Group& group : population.groups) {
    Fingerprint normals{dimension};
    normals.add(group.factor);
    normals.add(group.common_scale);
    normals.add(group.first_cut);
    normals.add(group.cumulative);
    for (std::size_t i = 0; i < group.sources.size(); ++i) {
      const auto& [input, variate, drawn] = group.sources[i];
      if (drawn != nullptr) prints[input].add(std::span(drawn, group.cumulative.size()));
      prints[input].add(simd::splitmix(normals.value, i));
      prints[input].add(
          std::array{variate.placement.offset, variate.placement.below, variate.placement.above});
      prints[input].add(variate.curve);
    }
    dimension += group.dimensions();
  }
  return prints;
}

}  // namespace

bool Memo::is_worthwhile(const Program& program, std::uint64_t draws) {
  // An anchor is found from all that lies beneath it.
  return program.used_inputs.size() >= fewest_inputs &&
         program.outputs.size() <= most_entries / 2 && !program.has_anchors() &&
         !program.is_extended && draws <= most_draws;
}

Memo::Memo(const Program& program, const Population& population, const Stream& stream,
           std::uint64_t blocks)
    : blocks_(blocks), rest_(program) {
  Fingerprint run{stream.seed};
  for (const std::uint64_t word :
       {static_cast<std::uint64_t>(stream.sampler), stream.replicates, blocks})
    run.add(word);
  run.add(population.common_scale);
  std::vector<Fingerprint> prints = leaves_of(program, population, run);
  for (Instruction& instruction : rest_.code) {
    Fingerprint print{static_cast<std::uint64_t>(instruction.op)};
    for (std::size_t i = 0; i < about(instruction.op).operands; ++i)
      print.add(prints[instruction.operands[i]].value);
    prints[instruction.target] = print;
    const auto found = std::ranges::find(entries, print.value, &Entry::fingerprint);
    if (found == entries.end()) continue;
    const auto source = static_cast<Register>(rest_.registers++);
    known_.emplace_back(source, *found);
    instruction = {identity, instruction.target, {source}};
  }
  drop_dead_code();
  for (const Register output : program.outputs)
    outputs_.push_back({prints[output].value, std::make_unique_for_overwrite<double[]>(
                                                  blocks * stream.replicates * block)});
}

void Memo::drop_dead_code() {
  std::vector<bool> is_live(rest_.registers);
  for (const Register output : rest_.outputs) is_live[output] = true;
  std::vector<Instruction> code;
  for (auto& next : std::views::reverse(rest_.code)) {
    if (!is_live[next.target]) continue;
    is_live[next.target] = false;
    for (std::size_t i = 0; i < about(next.op).operands; ++i) is_live[next.operands[i]] = true;
    code.push_back(next);
  }
  rest_.code.assign(code.rbegin(), code.rend());
  std::erase_if(rest_.used_inputs, [&](std::size_t i) { return !is_live[i]; });
  std::erase_if(rest_.constants, [&](const auto& constant) { return !is_live[constant.first]; });
  std::erase_if(known_, [&](const auto& known) { return !is_live[known.first]; });
}

void Memo::recall(Evaluator& evaluator, std::size_t replicate, std::uint64_t index) const {
  for (const auto& [target, entry] : known_)
    std::copy_n(entry.draws.get() + (replicate * blocks_ + index) * block, block,
                evaluator.input(target));
}

void Memo::record(const Evaluator& evaluator, std::size_t replicate, std::uint64_t index) const {
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    std::copy_n(evaluator.output(i), block,
                outputs_[i].draws.get() + (replicate * blocks_ + index) * block);
}

void Memo::keep() const {
  for (const auto& [target, entry] : known_) remember(entry);
  std::ranges::for_each(outputs_, remember);
}

}  // namespace errprop
