#include "montecarlo/single_drawer.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "base/interruption.hpp"

namespace errprop {
namespace {

using simd::block;

/// The rows of the scratch space. A group's independent normals come last.
enum Row : std::size_t { spare, mixed, normals };

constexpr int out_of_range = FE_OVERFLOW | FE_UNDERFLOW | FE_DIVBYZERO;

void clear_range_flags() {
  if (std::fetestexcept(out_of_range) != 0) std::feclearexcept(out_of_range);  // which is slow
}

/// A value that moves by this share of itself takes a thousand steps on the way.
constexpr float least_motion = 0x1p-13F;

/// Whether most of the first draws differ by that much from the next.
bool is_resolved(const float* x) {
  constexpr int pairs = 16;
  int moves = 0;
  for (int k = 0; k < pairs; ++k)
    moves += std::abs(x[k + 1] - x[k]) > least_motion * std::abs(x[k]) ? 1 : 0;
  return 2 * moves >= pairs;
}

}  // namespace

bool SingleDrawer::suits(const Program& program, const Population& population) {
  // A kink or a bound heaps draws on one value, which should keep all its digits.
  const auto is_normal = [](const Population::Group& group) {
    return !group.common_scale && !group.first_cut && group.cumulative.empty() &&
           std::ranges::none_of(group.sources,
                                [](const auto& s) { return s.variate.curve != nullptr; });
  };
  const auto is_kinked = [](Op op) { return about(op).form == Form::kinked; };
  return program.is_quick && !program.has_anchors() && population.cuts.empty() &&
         !population.common_scale && std::ranges::all_of(population.groups, is_normal) &&
         std::ranges::none_of(program.code, is_kinked, &Instruction::op) &&
         !may_magnify_rounding(program);
}

SingleDrawer::SingleDrawer(const Program& program, const Population& population,
                           const Stream& stream)
    : program_(&program),
      population_(&population),
      stream_(stream),
      evaluator_(program),
      scratch_(normals + population.largest_group()) {
  std::vector<bool> is_used(population.stated.size());
  for (const std::size_t i : program.used_inputs) is_used[i] = true;
  std::size_t dimension = 0;
  for (const Population::Group& group : population.groups) {
    const auto& sources = group.sources;
    const bool is_needed =
        std::ranges::any_of(sources, [&](const auto& source) { return is_used[source.input]; });
    for (std::size_t i = 0; is_needed && i < sources.size(); ++i) {
      float* input = evaluator_.input(sources[i].input);
      // An input's sources come together.
      const bool adds = !steps_.empty() && steps_.back().input == input;
      steps_.push_back({&sources[i].variate.placement, input, adds, dimension + i,
                        group.factor.empty() ? nullptr : &group, i});
    }
    dimension += group.dimensions();
  }
}

bool SingleDrawer::restart() {
  const auto fits = [](double x) { return x == 0 || std::isnormal(static_cast<float>(x)); };
  bool suffices = std::ranges::all_of(
      program_->constants, fits, [](const auto& constant) { return constant.second.real.value; });
  varies_.assign(program_->registers, false);
  for (const Population::Group& group : population_->groups) {
    for (const auto& [input, variate, drawn] : group.sources)
      varies_[input] = varies_[input] || variate.placement.below + variate.placement.above > 0;
  }
  for (const std::size_t i : program_->used_inputs) {
    suffices &= fits(population_->stated[i]);
    if (!varies_[i])
      std::fill_n(evaluator_.input(i), block, static_cast<float>(population_->stated[i]));
  }
  clear_range_flags();
  const bool is_in_range = draw(0, 0, [&](const Instruction& step, const float* values) {
    varies_[step.target] =
        std::ranges::any_of(program_->uses(step), [&](Register r) { return varies_[r]; });
    suffices &= !varies_[step.target] || is_resolved(values);
  });
  for (const std::size_t i : program_->used_inputs)
    suffices &= !varies_[i] || is_resolved(evaluator_.input(i));
  holds_first_block_ = is_in_range;
  return suffices && is_in_range;
}

bool SingleDrawer::draw(std::size_t replicate, std::uint64_t index) {
  holds_first_block_ &= replicate == 0 && index == 0;
  const auto attempt = [&] {
    return draw(replicate, index, [](const Instruction&, const float*) {});
  };
  if (holds_first_block_ || attempt()) return true;
  clear_range_flags();  // which other work may have raised; to look first would slow every block
  return attempt();
}

template <typename Inspect>
bool SingleDrawer::draw(std::size_t replicate, std::uint64_t index, Inspect inspect) {
  allow_interruption();

  set_inputs(replicate, index);
  evaluator_.run(block, inspect);
  return std::fetestexcept(out_of_range) == 0;
}

void SingleDrawer::set_inputs(std::size_t replicate, std::uint64_t index) {
  const simd::Arithmetic<float>& kernels = evaluator_.kernels();
  for (const Step& step : steps_) {
    const float* z = step.mixed_in == nullptr
                         ? normal_block(stream_, step.dimension, replicate, index)
                         : mix(step, replicate, index);
    kernels.place_normals(step.adds ? scratch_[spare] : step.input, z, *step.placement);
    if (step.adds) kernels.add_scaled(step.input, step.input, 1, scratch_[spare], block);
  }
}

/// The first step of a group draws the normals of all.
const float* SingleDrawer::mix(const Step& step, std::size_t replicate, std::uint64_t index) {
  const std::size_t count = step.mixed_in->sources.size();
  for (std::size_t i = 0; step.place == 0 && i < count; ++i)
    std::copy_n(normal_block(stream_, step.dimension + i, replicate, index), block,
                scratch_[normals + i]);
  evaluator_.kernels().combine(scratch_[mixed], scratch_[normals],
                               &step.mixed_in->factor[step.place * count], count);
  return scratch_[mixed];
}

}  // namespace errprop
