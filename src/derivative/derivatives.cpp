#include "derivative/derivatives.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "derivative/partials.hpp"

namespace errprop {
namespace {

using Field = Differentiator::Field;

/// A derivative that never settled is still good enough below this share of the formula's change.
constexpr double tolerable_error = 1e-3;

/// Quotients that near zero as slowly as √h, as those of |x|^2.5 do, lie this many of their steps
/// from it.
constexpr double slow_approach = 4;

/// A bound on the relative error of one term of a Hessian.
constexpr double term_error = 1e-10;

/// Round a slope to eight digits if that is within its error, so that 1/x has the slope -0.25 at 2.
void tidy(double& slope, double error, double sigma) {
  static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  constexpr double most_change = 1e-11;
  const double per_unit = slope / sigma;
  if (!(std::abs(per_unit) > 1e-14 && std::abs(per_unit) < 1e6)) return;
  const double scale = powers[7 - ((std::ilogb(per_unit) * 1233) >> 12)];  // log₁₀2 ≈ 1233/4096
  const double rounded = std::nearbyint(per_unit * scale) / scale * sigma;
  if (std::abs(rounded - slope) <= std::min(error, most_change * std::abs(slope))) slope = rounded;
}

double largest_of(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double x : numbers) largest = std::max(largest, std::abs(x));
  return largest;
}

bool are_finite(const std::vector<double>& numbers) {
  return std::isfinite(std::reduce(numbers.begin(), numbers.end()));
}

/// How much the formula changes across the inputs' uncertainties, as far as that is sure.
double change_of(const Partials& partials) {
  double change = 0;
  for (const Partials::Axis& axis : partials.axes) {
    for (const double size :
         {axis.first.status == Estimate::Status::converged ? axis.first.value : 0,
          std::min(std::abs(axis.below), std::abs(axis.above))})
      change = std::isfinite(size) ? std::max(change, std::abs(size)) : change;
  }
  return change;
}

}  // namespace

PointDifferentiator::PointDifferentiator(const Graph& graph, std::span<const NodeId> outputs,
                                         std::span<const double> x, std::span<const double> sigmas,
                                         Correlations correlations)
    : differentiator_(graph, outputs, 1),
      x_(x),
      sigmas_(sigmas),
      correlations_(std::move(correlations)) {
  std::vector<double> values;
  if (graph.is_extended) values = node_values(graph, graph.size() - 1, x);
  are_in_range_ =
      std::ranges::all_of(values, [](double v) { return is_in_range(v) || std::isnan(v); });
  differentiator_.run({x.data(), sigmas.data(), 1, 1, values.empty() ? nullptr : values.data()},
                      {});
}

Derivatives PointDifferentiator::of(NodeId output, bool with_curvature, double tolerance) {
  const double value = *differentiator_.at(output, Field::value);
  if (!std::isfinite(value)) return {value};
  std::optional<Derivatives> chained = by_chain_rule(output, with_curvature);
  const bool has_curvature = chained && chained->curvature_error <= tolerance;
  Derivatives found;
  if (has_curvature && largest_of(chained->errors) <= tolerance) {
    found = *std::move(chained);
  } else {
    found = as_one_piece(output, with_curvature && !has_curvature);
    if (has_curvature) found.curvature = std::move(chained->curvature);
  }
  for (std::size_t i = 0; i < found.slopes.size(); ++i)
    tidy(found.slopes[i], found.errors[i], sigmas_[i]);
  return found;
}

std::optional<Derivatives> PointDifferentiator::by_chain_rule(NodeId output, bool with_curvature) {
  const double value = *differentiator_.at(output, Field::value);
  const double motion = *differentiator_.at(output, Field::motion);
  if (!is_in_range(value) || !are_in_range_ || std::isnan(motion)) return std::nullopt;
  differentiator_.differentiate(output);
  const auto is_call = [&](NodeId id) { return differentiator_.graph()[id].op == Op::routine; };
  if (std::ranges::any_of(differentiator_.reached(), is_call)) return std::nullopt;
  Derivatives found{value, true, std::vector<double>(x_.size()), std::vector<double>(x_.size())};
  differentiator_.scaled_slopes(found.slopes.data(), found.errors.data());
  if (!are_finite(found.slopes) || !are_finite(found.errors)) return std::nullopt;
  found.stays_put = motion == 0;
  found.is_saturated = differentiator_.graph().is_extended && is_saturated();
  if (!with_curvature) return found;

  // Where the slopes cancel, the curvature may too, as in sin(x)^2+cos(x)^2.
  const double steepest = largest_of(found.slopes);
  const Terms terms = curved_terms();
  found.curvature_error = terms.error;
  Curvature curvature = curvature_of(differentiator_, sigmas_, correlations_,
                                     steepest > 0     ? steepest
                                     : terms.size > 0 ? terms.size
                                                      : 1);
  if (!are_finite(curvature.twice) || (steepest == 0 && !std::isfinite(terms.size)))
    return std::nullopt;
  const bool is_noise =
      steepest == 0 && std::sqrt(largest_of(curvature.twice)) * curvature.scale < terms.error;
  found.curvature = is_noise ? curvature_from({}, {}, x_.size(), {}) : std::move(curvature);
  return found;
}

bool PointDifferentiator::is_saturated() const {
  return std::ranges::any_of(differentiator_.reached(), [&](NodeId id) {
    const Op op = differentiator_.graph()[id].op;
    const auto is_zero = [&](std::size_t field) { return *differentiator_.at(id, field) == 0; };
    return !is_leaf(op) && about(op).operands == 1 && about(op).form == Form::curved &&
           is_zero(Field::slope) && is_zero(Field::curvature) && !is_zero(Field::motion) &&
           !is_zero(Field::adjoint);
  });
}

/// Bounds on the sum of the terms that make up the Hessian, and on their errors.
PointDifferentiator::Terms PointDifferentiator::curved_terms() const {
  const std::vector<NodeId>& nodes = differentiator_.reached();
  const auto size = [&](NodeId id, std::size_t field) {
    return std::abs(*differentiator_.at(id, field));
  };
  std::vector<double> spreads(differentiator_.graph().size());
  Terms terms;
  for (const NodeId id : std::views::reverse(nodes)) {
    if (const Node& node = differentiator_.graph()[id]; node.op == Op::input) {
      spreads[id] = sigmas_[node.operands[0]];
      continue;
    }
    const double a = spreads[differentiator_.operands(id)[0]];
    const double b = spreads[differentiator_.operands(id)[1]];
    const double term = size(id, Field::curvature) * a * a +
                        2 * size(id, Field::curvature + 1) * a * b +
                        size(id, Field::curvature + 2) * b * b;
    const double error = std::fmax(size(id, Field::curvature_error) * a * a, 0) +
                         std::fmax(size(id, Field::curvature_error + 1) * b * b, 0);
    terms.size += size(id, Field::adjoint) * term;
    terms.error += size(id, Field::adjoint) * (2 * error + term_error * term) +
                   size(id, Field::adjoint_error) * term;
    spreads[id] = size(id, Field::slope) * a + size(id, Field::slope + 1) * b;
  }
  return terms;
}

Derivatives PointDifferentiator::as_one_piece(NodeId output, bool with_curvature) const {
  const Program program = compile(differentiator_.graph(), x_.size(), {output});
  Partials partials = whole_partials(program, x_, sigmas_, {});
  const double tolerance = tolerable_error * change_of(partials);
  const auto is_usable = [&](Estimate& estimate) {
    const bool has_settled = estimate.status == Estimate::Status::converged;
    if (std::abs(estimate.value) <=
        std::max(slow_approach * estimate.error, has_settled ? 0 : tolerance))
      estimate.value = 0;
    return has_settled || estimate.error <= tolerance;
  };

  Derivatives found{partials.value, true};
  for (std::size_t i = 0; i < x_.size(); ++i) {
    Partials::Axis& axis = partials.axes[i];
    const bool has_slope = is_usable(axis.first);
    found.has_slopes &= has_slope;
    found.slopes.push_back(axis.first.value);
    found.errors.push_back(axis.first.error);
    if (!has_slope || !is_usable(axis.second)) found.rough_inputs.push_back(i);
  }
  if (!found.rough_inputs.empty() || !with_curvature) return found;

  partials = whole_partials(program, x_, sigmas_, coupled_inputs(program));
  const std::vector<std::size_t>& used = program.used_inputs;
  std::vector<double> hessian(used.size() * used.size());
  const auto put = [&](std::size_t i, std::size_t j, Estimate estimate) {
    if (!is_usable(estimate) && found.rough_inputs.empty()) found.rough_inputs = {i, j};
    const auto place = [&](std::size_t input) {
      return std::ranges::lower_bound(used, input) - used.begin();
    };
    hessian[place(i) * used.size() + place(j)] = hessian[place(j) * used.size() + place(i)] =
        estimate.value;
  };
  for (const std::size_t i : used) put(i, i, partials.axes[i].second);
  for (const auto& [i, j, estimate] : partials.mixed) put(i, j, estimate);
  if (!found.rough_inputs.empty()) return found;
  const double scale = largest_of(hessian) > 0 ? largest_of(hessian) : 1;
  for (double& entry : hessian) entry /= scale;
  found.curvature.emplace(curvature_from(std::move(hessian), used, x_.size(), correlations_))
      .scale = scale;
  return found;
}

}  // namespace errprop
