#include "derivative/differentiator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "derivative/radius.hpp"
#include "formula/noise.hpp"

namespace errprop {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double rough = std::numeric_limits<double>::quiet_NaN();

/// Beside a value or a slope beyond this, a slope or a curvature might underflow unseen.
constexpr double largest_value = 1e100;

double finite_or_zero(double x) { return x - x == 0 ? x : 0; }  // NOLINT(misc-redundant-expression)

}  // namespace

Differentiator::Differentiator(const Graph& graph, std::span<const NodeId> outputs,
                               std::size_t width)
    : graph_(&graph),
      steps_(graph.size()),
      fields_(graph.size() * field_count,
              width == 1 ? 1 : width + simd::lanes),  // lest all share one cache set

      stencil_(width) {
  for (const NodeId output : outputs) steps_[output].is_needed = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!steps_[id].is_needed || is_leaf(graph[id].op)) continue;
    for (const NodeId used : graph[id].uses()) steps_[used].is_needed = true;
    if (graph[id].call) calls_.try_emplace(id, *graph[id].call, width);
  }
}

void Differentiator::fill(auto n, NodeId id, std::size_t field, double value) {
  std::fill_n(this->field(id, field), n, value);
}

double Differentiator::too_large() const { return wanted_.any_size ? HUGE_VAL : largest_value; }

ERRPROP_VECTORISED void Differentiator::run(const Points& points, Wanted wanted) {
  points_ = points;
  wanted_ = wanted;
  simd::with_size(points.size, [&](auto n) {
    for (NodeId id = 0; id < steps_.size(); ++id) {
      Step& step = steps_[id];
      if (!step.is_needed) continue;
      step.operands = {id, id};
      step.is_active = false;
      if ((*graph_)[id].call) {
        run_call(id, n);
        continue;
      }
      is_leaf((*graph_)[id].op) ? load(n, id) : evaluate(n, id);
      if (!step.is_active && wanted.motion) fill(n, id, motion, 0);
      const bool has_slopes = step.is_active && !is_leaf((*graph_)[id].op);
      if (has_slopes) difference(n, id);
      if (points.node_values != nullptr) *field(id, value) = points.node_values[id];
      if (has_slopes && wanted.motion) track_motion(n, id);
      if (wanted.errors) track_noise(n, id);
    }
  });
}

void Differentiator::run_call(NodeId id, std::size_t n) {
  const std::span<const NodeId> used = (*graph_)[id].uses();
  CallSlopes& call = calls_.at(id);
  std::vector<const double*> arguments;
  arguments.reserve(used.size());
  for (const NodeId argument : used) arguments.push_back(at(argument, value));
  double* bound = field(id, noise);
  double* moves = field(id, motion);
  call.evaluate(arguments, n, field(id, value), wanted_.errors ? bound : nullptr);
  std::fill_n(moves, n, 0);
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!steps_[used[i]].is_active) continue;
    steps_[id].is_active = true;
    double* slopes = call.slopes(i);
    wanted_.curvature ? (void)std::fill_n(slopes, n, rough)
                      : call.difference(arguments, i, n, at(id, value));
    for (std::size_t k = 0; k < n; ++k) {
      if (const double below = at(used[i], motion)[k]; below != 0)
        moves[k] = 1 + 0 * (moves[k] + below + slopes[k]);
      slopes[k] = finite_or_zero(slopes[k]);
      if (wanted_.errors) bound[k] += std::abs(slopes[k]) * at(used[i], noise)[k];
    }
  }
  if (points_.node_values != nullptr) *field(id, value) = points_.node_values[id];
  for (std::size_t k = 0; wanted_.errors && k < n; ++k)
    field(id, noise + 1)[k] = bound[k] = finite_or_zero(bound[k]);
}

void Differentiator::load(auto n, NodeId id) {
  const Node& node = (*graph_)[id];
  if (node.op == Op::constant) return fill(n, id, value, node.constant.real.value);
  if (node.op == Op::variable) return fill(n, id, value, rough);  // outside its routine
  if (node.op == Op::anchor)
    return (void)std::copy_n(at(node.operands[0], value), n, field(id, value));
  std::copy_n(points_.values + node.operands[0] * points_.stride, n, field(id, value));
  const double* sigma = points_.sigmas + node.operands[0] * points_.stride;
  steps_[id].is_active = std::any_of(sigma, sigma + n, [](double s) { return s != 0; });
  double* __restrict moves = field(id, motion);
  const double* values = at(id, value);
  const double limit = too_large();
  for (std::size_t k = 0; wanted_.motion && k < n; ++k)
    moves[k] = sigma[k] == 0 ? 0 : std::abs(values[k]) > limit ? rough : 1;
}

void Differentiator::evaluate(auto n, NodeId id) {
  const Node& node = (*graph_)[id];
  const std::size_t count = about(node.op).operands;
  const auto values = [&](std::size_t i) {
    return at(node.operands[std::min(i, count - 1)], value);
  };
  if (n == 1) {
    *field(id, value) = apply_once(node.op, {*values(0), *values(1), *values(2)});
  } else {
    simd::kernels().apply[static_cast<std::size_t>(node.op)](field(id, value), values(0), values(1),
                                                             values(2), n);
  }
  Step& step = steps_[id];
  const std::size_t first = node.op == Op::select ? 1 : 0;  // its condition has no slope
  for (std::size_t i = 0; i < count; ++i) {
    if (!steps_[node.operands[i]].is_active) continue;
    step.is_active = true;
    if (i >= first) step.operands[i - first] = node.operands[i];
  }
}

void Differentiator::difference(auto n, NodeId id) {
  const Node& node = (*graph_)[id];
  const double* a = at(node.operands[0], value);
  const double* b = at(node.operands[about(node.op).operands > 1 ? 1 : 0], value);
  double* __restrict in_a = field(id, slope);
  double* __restrict in_b = field(id, slope + 1);
  for (std::size_t i = 0; wanted_.errors && i < 2; ++i) fill(n, id, slope_error + i, 0);
  for (std::size_t i = curvature; wanted_.curvature && i < field_count; ++i) fill(n, id, i, 0);

  if (about(node.op).form == Form::linear) {
    fill(n, id, slope, node.op == Op::negate ? -1 : 1);
    fill(n, id, slope + 1, node.op == Op::subtract ? -1 : node.op == Op::add ? 1 : 0);
  } else if (node.op == Op::multiply) {
    std::copy_n(b, n, in_a);
    std::copy_n(a, n, in_b);
    if (wanted_.curvature) fill(n, id, curvature + 1, 1);
    for (std::size_t i = 0; wanted_.errors && i < 2; ++i)
      std::copy_n(at(node.operands[1 - i], noise), n, field(id, slope_error + i));
  } else if (node.op == Op::select) {
    for (std::size_t k = 0; k < n; ++k) {
      in_a[k] = a[k] != 0 ? 1 : 0;
      in_b[k] = 1 - in_a[k];
    }
  } else if (about(node.op).form == Form::stepped) {
    for (std::size_t k = 0; k < n; ++k) {
      in_a[k] = radius(node.op, false, a[k], b[k]) > 0 ? 0 : rough;
      in_b[k] = radius(node.op, true, a[k], b[k]) > 0 ? 0 : rough;
    }
  } else {
    difference_curved(n, id);
  }
}

void Differentiator::difference_curved(auto n, NodeId id) {
  const Node& node = (*graph_)[id];
  const std::array operands{node.operands[0], node.operands[about(node.op).operands - 1]};
  const Stencil::Operation operation{
      node.op, {at(operands[0], value), at(operands[1], value)}, at(id, value), n};
  for (std::size_t i = 0; i < 2; ++i) {
    double* __restrict first = field(id, slope + i);
    double* __restrict error = field(id, slope_error + i);
    const double* noises = at(operands[i], noise);
    if (steps_[id].operands[i] == id) {
      fill(n, id, slope + i, 0);
    } else if (node.op == Op::divide && i == 0) {  // which is straight in its numerator
      for (std::size_t k = 0; k < n; ++k) first[k] = 1 / operation.operands[1][k];
      for (std::size_t k = 0; wanted_.errors && k < n; ++k)
        error[k] = at(operands[1], noise)[k] * first[k] * first[k];
    } else if (!wanted_.motion) {
      stencil_.slope(operation, i, first);
    } else {
      double* second = field(id, curvature + 2 * i);
      stencil_.difference(operation, i, {first, error, second, field(id, curvature_error + i)});
      for (std::size_t k = 0; wanted_.errors && k < n; ++k)
        error[k] += std::abs(second[k]) * noises[k];
    }
  }
  if (wanted_.errors && node.op == Op::divide) {
    for (std::size_t k = 0; k < n; ++k)
      field(id, slope_error + 1)[k] +=
          at(operands[0], noise)[k] / operation.operands[1][k] / operation.operands[1][k];
  }
  const bool both_move = !std::ranges::contains(steps_[id].operands, id);
  if (wanted_.curvature && both_move && about(node.op).form == Form::curved)
    stencil_.cross_difference(operation, at(id, curvature), at(id, curvature + 2),
                              field(id, curvature + 1));
}

/// Also clears each derivative in an operand that stays put, or that is missing: sqrt(a*x) has a
/// slope in a at x = 0, and the branch that ?: doesn't take may have none.
void Differentiator::track_motion(auto n, NodeId id) {
  const Node& node = (*graph_)[id];
  const bool is_select = node.op == Op::select;
  const std::size_t count = about(node.op).operands;
  const double* motion_a = at(node.operands[is_select ? 1 : 0], motion);
  const double* motion_b = at(node.operands[count - 1], motion);
  const double has_b = count > 1 ? 1 : 0;
  const double* values = at(id, value);
  double* __restrict in_a = field(id, slope);
  double* __restrict in_b = field(id, slope + 1);
  double* __restrict moves = field(id, motion);
  // Where these have no slope they stay put, but for a product of two factors that move.
  const double moves_when_flat =
      about(node.op).form == Form::curved && node.op != Op::multiply && node.op != Op::divide ? 1
                                                                                              : 0;
  const double is_product = node.op == Op::multiply ? 1 : 0;
  const double limit = too_large();
  const double taken_only = is_select ? 0 : rough;  // which equals no slope
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = n; k < end; ++k) {
    // A value that has overflowed stays put, as exp(800) does in 1/(1+exp(x)).
    const double size = std::abs(values[k]);
    const std::array motions{motion_a[k], has_b * motion_b[k]};
    const std::array slopes{in_a[k], in_b[k]};
    const double a = ((slopes[0] == taken_only) | (size == HUGE_VAL)) ? 0 : motions[0];
    const double b = ((slopes[1] == taken_only) | (size == HUGE_VAL)) ? 0 : motions[1];
    const double slope_a = a == 0 ? 0 : slopes[0];
    const double slope_b = b == 0 ? 0 : slopes[1];
    const double steepness = std::abs(slope_a) + std::abs(slope_b);
    const double flat = (a + b != 0 ? moves_when_flat : 0) + is_product * a * b;
    const double unless_rough = (size + steepness > limit ? rough : 0) + 0 * (a + b + steepness);
    moves[k] = (steepness != 0 ? 1 : flat) + unless_rough;
    in_a[k] = unless_rough == 0 ? slope_a : 0;
    in_b[k] = unless_rough == 0 ? slope_b : 0;
  }
  for (std::size_t k = 0; is_select && k < n; ++k) {
    const double condition = at(node.operands[0], motion)[k];
    if (std::isnan(condition) || (condition != 0 && at(node.operands[0], value)[k] == 0))
      moves[k] = rough;
  }
  for (std::size_t k = 0; wanted_.curvature && about(node.op).form == Form::curved && k < n; ++k) {
    const std::array is_used{motion_a[k] != 0, motion_a[k] * motion_b[k] != 0, motion_b[k] != 0};
    for (std::size_t i = 0; i < 3; ++i) {
      double& second = field(id, curvature + i)[k];
      if (is_used[i] && moves[k] != 0 && !std::isfinite(second)) moves[k] = rough;
      second = is_used[i] ? finite_or_zero(second) : 0;
    }
  }
}

void Differentiator::track_noise(auto n, NodeId id) {
  double* __restrict bound = field(id, noise);
  double* __restrict sample = field(id, noise + 1);
  const double* values = at(id, value);
  const Op op = (*graph_)[id].op;
  const bool rounds =
      is_leaf(op) ? op == Op::input && wanted_.rounded_inputs : about(op).form != Form::stepped;
  const double half_ulp = rounds ? epsilon / 2 : 0;
  const double weight = arbitrary_weight(id, 2);
  for (std::size_t k = 0; k < n; ++k) {
    bound[k] = finite_or_zero(half_ulp * std::abs(values[k]));
    sample[k] = weight * bound[k];
  }
  if (points_.node_values != nullptr) return;  // each has only its own rounding
  for (std::size_t i = 0; i < 2; ++i) {
    const NodeId operand = steps_[id].operands[i];
    if (operand == id || (is_leaf((*graph_)[operand].op) && !wanted_.rounded_inputs)) continue;
    const double* slopes = at(id, slope + i);
    const double* bounds = at(operand, noise);
    const double* samples = at(operand, noise + 1);
    for (std::size_t k = 0; k < n; ++k) {
      bound[k] += std::abs(slopes[k]) * bounds[k];
      sample[k] += slopes[k] * samples[k];
    }
  }
  for (std::size_t k = 0; !is_leaf(op) && rounds && k < n; ++k)
    bound[k] =
        std::max(capped(bound[k], sample[k]), finite_or_zero(half_ulp * std::abs(values[k])));
}

ERRPROP_VECTORISED void Differentiator::differentiate(NodeId output) {
  simd::with_size(points_.size, [&](auto n) { sweep_back(n, output); });
}

void Differentiator::sweep_back(auto n, NodeId output) {
  const auto reach = [&](NodeId id, double start) {
    if (std::exchange(steps_[id].is_reached, true)) return;
    fill(n, id, adjoint, start);
    for (std::size_t i = 0; wanted_.errors && i < 2; ++i) fill(n, id, adjoint_error + i, 0);
  };
  reached_.clear();
  reach(output, 1);
  for (NodeId id = output + 1; id-- > 0;) {
    if (!std::exchange(steps_[id].is_reached, false) || !steps_[id].is_active) continue;
    reached_.push_back(id);
    for (std::size_t i = 0; i < 2; ++i) {
      const NodeId operand = steps_[id].operands[i];
      if (operand == id) continue;
      reach(operand, 0);
      pass_back(n, id, i, operand, at(id, slope + i), at(id, slope_error + i));
    }
    const std::shared_ptr<const Call>& call = (*graph_)[id].call;
    for (std::size_t i = 0; call && i < call->arguments.size(); ++i) {
      const NodeId argument = call->arguments[i];
      if (!steps_[argument].is_active) continue;
      reach(argument, 0);
      pass_back(n, id, i, argument, calls_.at(id).slopes(i), calls_.at(id).errors(i));
    }
  }
}

void Differentiator::pass_back(auto n, NodeId id, std::size_t place, NodeId operand,
                               const double* slopes, const double* errors) {
  const double* above = at(id, adjoint);
  double* __restrict below = field(operand, adjoint);
  for (std::size_t k = 0; k < n; ++k) below[k] += above[k] * slopes[k];
  if (!wanted_.errors) return;
  const double weight = arbitrary_weight(id, place);
  const double* bound_above = at(id, adjoint_error);
  const double* sample_above = at(id, adjoint_error + 1);
  double* __restrict bound = field(operand, adjoint_error);
  double* __restrict sample = field(operand, adjoint_error + 1);
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, end = n; k < end; ++k) {
    const double own =
        std::abs(above[k]) * (finite_or_zero(errors[k]) + epsilon * std::abs(slopes[k]));
    bound[k] += bound_above[k] * std::abs(slopes[k]) + own;
    sample[k] += sample_above[k] * slopes[k] + weight * own;
  }
}

ERRPROP_VECTORISED void Differentiator::scaled_slopes(double* slopes, double* errors) const {
  for (const NodeId id : reached_) {
    if ((*graph_)[id].op != Op::input) continue;
    const std::size_t offset = (*graph_)[id].operands[0] * points_.stride;
    const double* sigma = points_.sigmas + offset;
    const double* adjoints = at(id, adjoint);
    const double* bound = at(id, adjoint_error);
    const double* sample = at(id, adjoint_error + 1);
    double* __restrict scaled = slopes + offset;
    double* __restrict scaled_error = errors + offset;
    for (std::size_t k = 0, n = points_.size; !wanted_.errors && k < n; ++k)
      scaled[k] = adjoints[k] * sigma[k];
    for (std::size_t k = 0, n = points_.size; wanted_.errors && k < n; ++k) {
      const double error = capped(bound[k], sample[k]);
      scaled[k] = std::abs(adjoints[k]) < error ? 0 : adjoints[k] * sigma[k];
      scaled_error[k] = error * sigma[k];
    }
  }
}

void Differentiator::hessian_product(std::span<const NodeId> operations, double* tangents,
                                     double* products, std::size_t lanes) const {
  const auto sweep = [&](auto stride) {  // from one lane's point to the next one's
    for (const NodeId id : operations) {
      double* __restrict tangent = tangents + id * lanes;
      std::fill_n(tangent, lanes, 0.0);
      std::fill_n(products + id * lanes, lanes, 0.0);
      for (std::size_t i = 0; i < 2; ++i) {
        if (operands(id)[i] == id) continue;
        const double* slopes = at(id, slope + i);
        const double* below = tangents + operands(id)[i] * lanes;
        for (std::size_t k = 0; k < lanes; ++k) tangent[k] += slopes[k * stride] * below[k];
      }
    }
    for (const NodeId operation : std::views::reverse(operations)) {
      const double* above = products + operation * lanes;
      const double* adjoints = at(operation, adjoint);
      const double* along_a = tangents + operands(operation)[0] * lanes;
      const double* along_b = tangents + operands(operation)[1] * lanes;
      for (std::size_t i = 0; i < 2; ++i) {
        if (operands(operation)[i] == operation) continue;
        const double* slopes = at(operation, slope + i);
        const double* with_a = at(operation, curvature + i);
        const double* with_b = at(operation, curvature + i + 1);
        double* __restrict below = products + operands(operation)[i] * lanes;
        for (std::size_t k = 0; k < lanes; ++k)
          below[k] += above[k] * slopes[k * stride] +
                      adjoints[k * stride] *
                          (with_a[k * stride] * along_a[k] + with_b[k * stride] * along_b[k]);
      }
    }
  };
  points_.size == 1 ? sweep(std::integral_constant<std::size_t, 0>())
                    : sweep(std::integral_constant<std::size_t, 1>());
}

}  // namespace errprop
