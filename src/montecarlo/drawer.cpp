#include "montecarlo/drawer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/interruption.hpp"
#include "distribution/tails.hpp"

namespace errprop {
namespace {

using simd::block;

/// The rows of the scratch space. A group's independent normals come last.
enum Row : std::size_t { spare, scale, product, common, unbent, normals };

void multiply(double* out, const double* a, const double* b) {
  simd::kernels().apply[static_cast<std::size_t>(Op::multiply)](out, a, b, nullptr, block);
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
      scratch_(normals + population.largest_group()),
      selected_(selects_ ? program.outputs.size() : 0) {
  restart();
  std::vector<bool> is_needed(population.stated.size());
  for (const std::size_t i : evaluator_.program().used_inputs) is_needed[i] = true;
  for (const Population::Cut& cut : population.cuts) is_needed[cut.input] = true;
  std::size_t dimension = 0;
  for (const Population::Group& group : population.groups) {
    const auto is_used = [&](const Population::Source& source) { return is_needed[source.input]; };
    if (std::ranges::any_of(group.sources, is_used)) {
      groups_.push_back(&group);
      for (std::size_t i = 0; i < group.dimensions(); ++i) dimensions_.push_back(dimension + i);
    }
    dimension += group.dimensions();
  }
  keep_.fill(1);
}

void Drawer::bend(double* x, const QuantileCurve& curve, bool may_be_far) {
  double* z = scratch_[unbent];
  if (may_be_far) std::copy_n(x, block, z);
  simd::kernels().interpolate(x, x, curve.cubics());
  for (std::size_t k = 0; may_be_far && k < block; ++k) {
    if (std::abs(z[k]) > curve.reach()) x[k] = curve(z[k]);
  }
}

/// Turn normals into a variate.
void Drawer::shape(double* x, const Variate& variate, bool may_be_far) {
  if (variate.curve) bend(x, *variate.curve, may_be_far);
  simd::kernels().place(x, variate.placement);
}

/// A common t factor stretches the draw that is picked, and not the normal that picks it.
void Drawer::pick_draws(const Population::Group& group) {
  const std::span<const double> inner = group.cumulative.first(group.cumulative.size() - 1);
  for (std::size_t k = 0; k < block; ++k) {
    const double stretch = population_->common_scale ? scratch_[common][k] : 1;
    const auto picked =
        std::ranges::upper_bound(inner, normal_tail(scratch_[normals][k] / stretch)) -
        inner.begin();
    for (const auto& [input, variate, drawn] : group.sources)
      evaluator_.input(input)[k] = variate.placement.offset + stretch * drawn[picked];
  }
}

template <typename Fetch>
void Drawer::set_inputs(Fetch fetch, bool may_be_far) {
  const simd::Kernels& kernels = simd::kernels();
  std::size_t next = 0;
  std::size_t last_input = population_->stated.size();  // an input's sources come together
  for (const Population::Group* group : groups_) {
    if (!group->cumulative.empty()) {
      fetch(scratch_[normals], next, {});
      next += group->dimensions();
      pick_draws(*group);
      continue;
    }
    const bool mixed = !group->factor.empty();
    const std::size_t count = group->sources.size();
    for (std::size_t i = 0; mixed && i < count; ++i) fetch(scratch_[normals + i], next++, {});
    if (group->first_cut) bend(scratch_[normals], *group->first_cut, may_be_far);
    if (group->common_scale) fetch(scratch_[scale], next++, {{}, group->common_scale});
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [input, variate, drawn] = group->sources[i];
      double* total = evaluator_.input(input);
      double* x = input == last_input ? scratch_[spare] : total;
      if (!mixed) {
        fetch(x, next++, variate);
      } else if (group->common_scale) {
        kernels.combine(scratch_[product], scratch_[normals], &group->factor[i * count], count);
        multiply(x, scratch_[product], scratch_[scale]);
      } else {
        kernels.combine(x, scratch_[normals], &group->factor[i * count], count);
      }
      if (mixed) shape(x, variate, may_be_far);
      if (x != total) kernels.add_scaled(total, total, 1, x, block);
      last_input = input;
    }
  }
}

void Drawer::draw(std::size_t replicate, std::uint64_t index, std::size_t first) {
  allow_interruption();
  const simd::Kernels& kernels = simd::kernels();
  const auto place_normals = [&](double* row, std::size_t dimension, simd::Placement placement) {
    kernels.place_normals(row, normal_block(stream_, first + dimension, replicate, index),
                          placement);
  };
  if (population_->common_scale) {
    // It decides the most, and so has the first and most even dimension.
    place_normals(scratch_[common], 0, {});
    bend(scratch_[common], *population_->common_scale, false);
    const auto fetch = [&](double* row, std::size_t i, const Variate& variate) {
      place_normals(row, dimensions_[i] + 1, {});
      multiply(row, row, scratch_[common]);
      shape(row, variate, true);
    };
    set_inputs(fetch, true);
  } else {
    const auto fetch = [&](double* row, std::size_t i, const Variate& variate) {
      const auto& [placement, curve] = variate;
      if (!curve) return place_normals(row, dimensions_[i], placement);
      if (curve->is_uniform() && placement.below == placement.above) {
        const auto [low, high] = curve->pdf().support;
        return kernels.to_uniform(
            row, point_block(stream_, first + dimensions_[i], replicate, index),
            placement.offset + placement.above * low, placement.above * (high - low));
      }
      kernels.interpolate_normals(
          row, normal_block(stream_, first + dimensions_[i], replicate, index), curve->cubics());
      kernels.place(row, placement);
    };
    set_inputs(fetch, false);
  }
  if (memo_ != nullptr) memo_->recall(evaluator_, replicate, index);
  evaluator_.run(block);
  if (memo_ != nullptr) memo_->record(evaluator_, replicate, index);
  if (selects_) select();
}

void Drawer::evaluate(const simd::Rows& normals, std::size_t count) {
  allow_interruption();
  const auto fetch = [&](double* row, std::size_t i, const Variate& variate) {
    std::copy_n(normals[i], block, row);
    shape(row, variate, true);
  };
  set_inputs(fetch, true);
  evaluator_.run(selects_ ? block : simd::round_up(count));
  if (selects_) select();
}

void Drawer::select() {
  const std::size_t outputs = evaluator_.program().outputs.size();
  std::uint8_t* __restrict keep = keep_.data();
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
