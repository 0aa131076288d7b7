#include "rows/first_pass.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numbers>
#include <ranges>

#include "propagation/precision.hpp"
#include "propagation/rare_branch.hpp"

namespace errprop {
namespace {

/// A part that moves by this share of itself takes a hundred of a float's steps on the way.
constexpr double least_motion = 0x1p-16;
/// Far enough within a float's range that no probe of a linear row leaves it.
constexpr Interval modest_sizes{1e-30, 1e30};
/// The rounding of an operation in floats, times 4, since the screen adds up several residuals.
constexpr double screened_rounding = 4 * 0x1p-23;
/// A row that is left to the engine takes as long as to probe about this many.
constexpr std::size_t probes_a_failure = 16;
/// A row that passes has at most this rounding in doubles, as a share of its u.
constexpr double most_rounding = surely_linear / screened_rounding * 0x1p-53;

}  // namespace

bool FirstPass::suits(const Model& model, const RowInputs& inputs, const Options& options) {
  return inputs.stated().width > 1 && inputs.are_plain() &&
         rounding_share(options) > most_rounding && !model.program.has_anchors() &&
         !has_branches(model, model.results[0]) && has_precise_constants(model.program);
}

FirstPass::FirstPass(const Model& model, RowInputs& inputs, Reach reach)
    : model_(model),
      output_(model.results[0].node),
      inputs_(inputs),
      differentiator_(model.graph, {&output_, 1}, width_),
      bound_(model.graph, width_),
      screen_(model, width_, reach),
      tangent_{.value = simd::Array(width_),
               .slopes = simd::Array(model.inputs.size() * width_),
               .errors = simd::Array(model.inputs.size() * width_),
               .u = simd::Array(width_)},
      spreads_(model.graph.size(), width_),
      roundings_(1, width_) {
  constexpr std::array products{Op::multiply, Op::divide, Op::negate, Op::sqrt};
  for (const NodeId id : parts_of(model.graph, output_)) {
    if (!std::ranges::contains(products, model.graph[id].op)) may_cancel_.push_back(id);
    std::ranges::unique_copy(model.graph[id].uses(), std::back_inserter(parts_));
  }
  std::ranges::sort(parts_);
  const auto is_shared = [&](NodeId a, NodeId b) {
    return a == b && model.graph[a].op != Op::constant;
  };
  are_parts_independent_ = inputs.stated().clusters.empty() &&
                           std::ranges::adjacent_find(parts_, is_shared) == parts_.end();
  parts_.erase(std::ranges::unique(parts_).begin(), parts_.end());
}

void FirstPass::answer(const ColumnBlock& block, PlainRows& plain) {
  plain.values.resize(block.size);
  plain.us.resize(block.size);
  plain.others.clear();
  // The rows of a block tend to be alike. So once the bound has given up it isn't tried again, and
  // once most of a load of rows fail, the rest are left to the engine.
  bool tries_bound = true;
  std::size_t first = 0;
  for (bool is_worthwhile = true; is_worthwhile && first < block.size;) {
    const std::size_t size = inputs_.load(block, first);
    if (!differentiate() || 2 * find_roundings() <= size) break;
    const auto unbounded = tries_bound ? drop_unbounded_rows() : std::nullopt;
    const std::size_t failures = unbounded ? *unbounded : drop_curved_rows();
    std::copy_n(tangent_.value.data(), size, &plain.values[first]);
    std::copy_n(tangent_.u.data(), size, &plain.us[first]);
    for (std::size_t k = 0; failures > 0 && k < size; ++k) {
      if (std::isnan(roundings_[0][k])) plain.others.push_back(first + k);
    }
    tries_bound = unbounded.has_value();
    is_worthwhile = 2 * failures < size;
    first += size;
  }
  plain.others.append_range(std::views::iota(first, block.size));
  if (plain.others.size() == block.size) plain.values.clear();
}

/// False where a part that may lose digits is exact, and so has no slopes to show that.
bool FirstPass::differentiate() {
  const StatedInputs& stated = inputs_.stated();
  differentiator_.run({stated.values.data(), stated.sigmas.data(), stated.width, stated.size},
                      {.errors = false, .curvature = false, .motion = false});
  differentiator_.differentiate(output_);
  const std::vector<NodeId>& moving = differentiator_.reached();
  if (moving.empty() || !std::ranges::includes(moving, may_cancel_, std::greater())) return false;
  const auto is_input = [&](NodeId id) { return model_.graph[id].op == Op::input; };
  if (std::ranges::count_if(moving, is_input) < std::ssize(model_.inputs))
    std::ranges::fill(tangent_.slopes, 0.0);
  differentiator_.scaled_slopes(tangent_.slopes.data(), tangent_.errors.data());
  std::copy_n(differentiator_.at(output_, Differentiator::value), stated.size,
              tangent_.value.data());
  tangent_.combine(stated);
  return true;
}

ERRPROP_VECTORISED std::size_t FirstPass::find_roundings() {
  const StatedInputs& stated = inputs_.stated();
  const std::size_t size = stated.size;
  double* roundings = roundings_[0];
  // The inputs that the formula uses are among its parts, which are checked below.
  inputs_.mark_unusual(roundings, model_.program.used_inputs);
  for (const NodeId id : parts_) {
    if (std::ranges::binary_search(differentiator_.reached(), id, std::greater())) continue;
    // An exact factor that a float turns into 0 would hide its term from every probe.
    const double* values = differentiator_.at(id, Differentiator::value);
    for (std::size_t k = 0; k < size; ++k) {
      const double value = std::abs(values[k]);
      roundings[k] +=
          (value == 0) | ((value > modest_sizes.low) & (value < modest_sizes.high)) ? 0 : undefined;
    }
  }
  for (const NodeId id : std::views::reverse(differentiator_.reached())) {
    const double* values = differentiator_.at(id, Differentiator::value);
    const double* adjoints = differentiator_.at(id, Differentiator::adjoint);
    double* spreads = spreads_[id];
    const auto add = [&](auto spread_at) {
      ERRPROP_INDEPENDENT
      for (std::size_t k = 0; k < size; ++k) {
        const double spread = spreads[k] = spread_at(k);
        const double reach = std::abs(values[k]) + spread;
        const bool is_benign = (spread > std::max(least_motion * reach, modest_sizes.low)) &
                               (reach < modest_sizes.high);
        roundings[k] += is_benign ? std::abs(adjoints[k]) * reach : undefined;
      }
    };
    const auto through = [&](std::size_t i) {
      return [slopes = differentiator_.at(id, Differentiator::slope + i),
              below = spreads_[differentiator_.operands(id)[i]]](std::size_t k) {
        return std::abs(slopes[k]) * below[k];
      };
    };
    const auto [a, b] = differentiator_.operands(id);
    if (const Node& node = model_.graph[id]; node.op == Op::input) {
      add([sigmas = &stated.sigmas[node.operands[0] * width_]](std::size_t k) {
        return sigmas[k];
      });
    } else if (a == id || b == id) {
      add(through(a == id ? 1 : 0));
    } else {
      // Independent spreads add in quadrature, which is at most the greater plus √2 − 1 of the
      // lesser.
      const double share = are_parts_independent_ && a != b ? std::numbers::sqrt2 - 1 : 1;
      add([first = through(0), second = through(1), share](std::size_t k) {
        const auto [x, y] = std::array{first(k), second(k)};
        return share * (x + y) + (1 - share) * (x < y ? y : x);
      });
    }
  }
  const double* us = tangent_.u.data();
  std::size_t hopeful = 0;
  for (std::size_t k = 0; k < size; ++k)
    hopeful += screened_rounding * roundings[k] < surely_linear * us[k] ? 1 : 0;
  return hopeful;
}

ERRPROP_VECTORISED std::optional<std::size_t> FirstPass::drop_unbounded_rows() {
  const std::size_t size = inputs_.stated().size;
  if (!bound_.run(differentiator_, spreads_, size)) return std::nullopt;
  const double* us = tangent_.u.data();
  std::size_t failures = 0;
  for (std::size_t k = 0; k < size; ++k) failures += bound_.holds(output_, k, us[k]) ? 0 : 1;
  if (failures * probes_a_failure > size) return std::nullopt;
  return keep_rows([&](std::size_t k, double rounding) {
    return bound_.holds(output_, k, us[k]) & (rounding < surely_linear * us[k]);
  });
}

ERRPROP_VECTORISED std::size_t FirstPass::drop_curved_rows() {
  screen_.run(inputs_.stated(), std::array<const Tangent*, 1>{&tangent_});
  return keep_rows([&, us = tangent_.u.data()](std::size_t k, double rounding) {
    const Nonlinearity probed = screen_.of(0, k);
    return (rounding < (surely_linear - probed.miss) * us[k]) & !probed.leaves_domain;
  });
}

/// Those for which `passes(row, its rounding in floats)`.
template <typename Passes>
std::size_t FirstPass::keep_rows(Passes passes) {
  std::size_t failures = 0;
  double* roundings = roundings_[0];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, size = inputs_.stated().size; k < size; ++k) {
    const bool is_kept = passes(k, screened_rounding * roundings[k]);
    roundings[k] = is_kept ? roundings[k] : undefined;
    failures += is_kept ? 0 : 1;
  }
  return failures;
}

}  // namespace errprop
