#include "montecarlo/drawer.hpp"

#include <algorithm>
#include <array>

namespace errprop {
namespace {

using simd::block;

/// The rows of the scratch space. A group's independent normals come last.
enum Row : std::size_t { spare, scale, product, normals };

std::size_t largest_group(const Population& population) {
  std::size_t largest = 0;
  for (const auto& group : population.groups) largest = std::max(largest, group.sources.size());
  return largest;
}

}  // namespace

Drawer::Drawer(const Program& program, bool conditional, const Population& population,
               const Stream& stream, const Memo* memo)
    : population_(&population),
      memo_(memo),
      stream_(stream),
      conditional_(conditional),
      selects_(conditional || !population.cuts.empty()),
      evaluator_(memo != nullptr ? memo->rest() : program),
      scratch_(normals + largest_group(population)),
      selected_(selects_ ? program.outputs.size() : 0) {
  evaluator_.centre_on(population.stated);
  std::vector<bool> is_needed(population.stated.size());
  for (const std::size_t i : evaluator_.program().used_inputs) is_needed[i] = true;
  for (const Population::Cut& cut : population.cuts) is_needed[cut.input] = true;
  std::size_t dimension = 0;
  for (const Population::Group& group : population.groups) {
    if (std::ranges::any_of(group.sources,
                            [&](const auto& source) { return is_needed[source.input]; }))
      groups_.push_back({&group, dimension});
    dimension += group.dimensions();
  }
}

void Drawer::draw(std::size_t replicate, std::uint64_t index) {
  const simd::Kernels& kernels = simd::kernels();
  std::size_t last_input = population_->stated.size();  // an input's sources come together
  for (const auto& [needed, dimension] : groups_) {
    const Population::Group& group = *needed;
    const bool mixed = !group.factor.empty();
    if (mixed) mix(group, dimension, replicate, index);
    const std::size_t count = group.sources.size();
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [input, variate] = group.sources[i];
      double* total = evaluator_.input(input);
      double* x = input == last_input ? scratch_[spare] : total;
      if (!mixed) {
        kernels.place_normals(x, normal_block(stream_, dimension + i, replicate, index),
                              variate.curve ? simd::Placement{} : variate.placement);
      } else if (group.common_scale) {
        kernels.combine(scratch_[product], scratch_[normals], &group.factor[i * count], count);
        kernels.apply[static_cast<std::size_t>(Op::multiply)](x, scratch_[product], scratch_[scale],
                                                              nullptr, block);
      } else {
        kernels.combine(x, scratch_[normals], &group.factor[i * count], count);
      }
      if (variate.curve) kernels.interpolate(x, variate.curve->cubics());
      if (variate.curve || mixed) kernels.place(x, variate.placement);
      if (x != total) kernels.add_scaled(total, total, 1, x, block);
      last_input = input;
    }
  }
  if (memo_ != nullptr) memo_->recall(evaluator_, replicate, index);
  evaluator_.run(block);
  if (memo_ != nullptr) memo_->record(evaluator_, replicate, index);
  if (selects_) select();
}

void Drawer::mix(const Population::Group& group, std::size_t dimension, std::size_t replicate,
                 std::uint64_t index) {
  const simd::Kernels& kernels = simd::kernels();
  const auto next_normals = [&](double* row) {
    kernels.place_normals(row, normal_block(stream_, dimension++, replicate, index), {});
  };
  for (std::size_t i = 0; i < group.sources.size(); ++i) next_normals(scratch_[normals + i]);
  if (group.first_cut) kernels.interpolate(scratch_[normals], group.first_cut->cubics());
  if (!group.common_scale) return;
  next_normals(scratch_[scale]);
  kernels.interpolate(scratch_[scale], group.common_scale->cubics());
}

void Drawer::select() {
  const std::size_t outputs = evaluator_.program().outputs.size();
  std::array<std::uint8_t, block> keep{};
  const double* condition = evaluator_.output(outputs - 1);
  for (std::size_t i = 0; i < block; ++i)
    keep[i] = static_cast<std::uint8_t>(!conditional_ || condition[i] > 0);
  for (const auto& [input, bounds] : population_->cuts) {
    const double* x = evaluator_.input(input);
    for (std::size_t i = 0; i < block; ++i)
      keep[i] &= static_cast<std::uint8_t>(x[i] >= bounds.low) &
                 static_cast<std::uint8_t>(x[i] <= bounds.high);
  }
  for (std::size_t output = 0; output < outputs - (conditional_ ? 1 : 0); ++output) {
    const double* all = evaluator_.output(output);
    double* chosen = selected_[output];
    std::size_t count = 0;
    for (std::size_t i = 0; i < block; ++i) {
      chosen[count] = all[i];
      count += keep[i];
    }
    kept_ = count;
  }
}

}  // namespace errprop
