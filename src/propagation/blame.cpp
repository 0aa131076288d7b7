#include "propagation/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/bisect.hpp"
#include "base/text.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

/// No draw lies farther out than this many σ.
constexpr double reach_of_draws = 6.5;
/// An input that bends the result by less than this share of u is not to blame: the cause then lies
/// farther out.
constexpr double blameless_bend = 0.02;
/// Inputs are named together down to this share of the highest score.
constexpr double chief_share = 0.4;

/// An edge is sought at √2 to these powers of σ: from σ/2 to 11σ, or from outside the domain, to
/// a million σ.
constexpr int nearest_power = -2;
constexpr int farthest_power_inside = 7;
constexpr int farthest_power_outside = 40;
/// An edge within this share of σ from zero is at zero.
constexpr double at_zero = 1e-9;
/// One this many σ from zero needs all its digits.
constexpr double fine_edge = 1e6;

}  // namespace

std::vector<double> bending(const Model& model, const Problem::Output& output, const Taylor& taylor,
                            const Joint& joint) {
  std::vector<double> scores(joint.inputs.size());
  const Program program = compile(model.graph, scores.size(), {output.node});
  constexpr std::size_t at_once = simd::block / 2;
  Evaluator evaluator(program, simd::round_up(2 * std::min(output.inputs.size() + 1, at_once)));
  evaluator.centre_on(joint.values);
  for (std::size_t first = 0; first < output.inputs.size() && std::isfinite(taylor.value);
       first += at_once) {
    const auto inputs =
        std::span(output.inputs).subspan(first, std::min(at_once, output.inputs.size() - first));
    for (std::size_t k = 0; k < 2 * inputs.size(); ++k)
      evaluator.input(inputs[k / 2])[k] += (k % 2 == 0 ? 2 : -2) * joint.sigmas[inputs[k / 2]];
    evaluator.run(simd::round_up(2 * inputs.size()));
    for (std::size_t k = 0; k < 2 * inputs.size(); ++k) {
      const std::size_t i = inputs[k / 2];
      const double residual =
          evaluator.output()[k] - taylor.value - (k % 2 == 0 ? 2 : -2) * taylor.tangent.slopes[i];
      scores[i] = std::fmax(scores[i], std::abs(residual));
      evaluator.input(i)[k] = joint.values[i];
    }
  }
  for (const std::size_t i : output.inputs) {
    if (const auto& curvature = taylor.curvature)
      scores[i] = std::fmax(scores[i], 2 * std::sqrt(curvature->twice[i]) * curvature->scale);
    if (taylor.linear && scores[i] < blameless_bend * taylor.linear->u) scores[i] = 0;
  }
  return scores;
}

std::vector<double> non_normality(const Taylor& taylor, const Joint& joint,
                                  const Problem::Output& output) {
  std::vector<double> scores(joint.inputs.size());
  const double u = taylor.linear ? taylor.linear->u : 0;
  const std::vector<double> correlated = joint.correlated(taylor.relative_slopes);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double off = departure(joint.inputs[i]);
    if (off == 0) continue;
    const bool is_used = std::ranges::binary_search(output.inputs, i);
    if (joint.sigmas[i] == 0 || !std::isfinite(taylor.value)) {
      scores[i] = is_used ? infinity : 0;
      continue;
    }
    const double second =
        taylor.curvature ? taylor.curvature->diagonal[i] * taylor.curvature->scale : 0;
    const double through_others = joint.inputs[i].cut ? std::abs(correlated[i]) * u : 0;
    scores[i] = off / joint.sigmas[i] *
                std::max({std::abs(taylor.tangent.slopes[i]), std::abs(second), through_others});
  }
  return scores;
}

std::string chief_inputs(const std::vector<double>& scores, const Joint& joint,
                         const Problem::Output& output) {
  const double top = scores.empty() ? 0 : std::ranges::max(scores);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    const bool is_chief =
        top > 0 ? scores[i] >= chief_share * top : std::ranges::binary_search(output.inputs, i);
    if (is_chief && !std::ranges::contains(names, joint.inputs[i].summary.name) &&
        !joint.inputs[i].summary.name.empty())
      names.push_back(joint.inputs[i].summary.name);
  }
  return listed(names);
}

std::optional<DomainEdge> nearest_domain_edge(const Model& model, const Problem::Output& output,
                                              const Joint& joint) {
  const Program program = compile(model.graph, model.inputs.size(), {output.node});
  // A root that leaves its limits, or an integral that is given up, says nothing of an input.
  if (!program.calls.empty()) return std::nullopt;
  Evaluator evaluator(program, simd::lanes);
  evaluator.centre_on(joint.values);
  const auto has_value = [&](std::size_t i, double x) {
    evaluator.input(i)[0] = x;
    evaluator.run(simd::lanes);
    evaluator.input(i)[0] = joint.values[i];
    return !std::isnan(evaluator.output()[0]);
  };
  const auto& used = output.inputs;
  if (used.empty()) return std::nullopt;
  const bool starts_inside = has_value(used[0], joint.values[used[0]]);
  for (int power = nearest_power;
       power <= (starts_inside ? farthest_power_inside : farthest_power_outside); ++power) {
    for (std::size_t trial = 0; trial < 2 * used.size(); ++trial) {
      const std::size_t i = used[trial / 2];
      double inside = joint.values[i];
      double outside =
          inside + (trial % 2 == 0 ? -1 : 1) * std::exp2(power / 2.0) * joint.sigmas[i];
      if (has_value(i, outside) == starts_inside) continue;
      if (!starts_inside) std::swap(inside, outside);
      simd::Array beyond = joint.values;
      beyond[i] = outside;
      const Error error = no_value_error(model.graph, output.node, beyond);
      const char* side = outside < inside ? "min" : "max";
      inside = bisect(inside, outside, [&](double x) { return has_value(i, x); });
      inside += static_cast<double>(joint.inputs[i].origin);
      if (std::abs(inside) < at_zero * joint.sigmas[i]) inside = 0;
      return DomainEdge{joint.inputs[i].summary.name,
                        fmt::format("{}={:.{}g}", side, inside,
                                    std::abs(inside) > fine_edge * joint.sigmas[i] ? 17 : 10),
                        error.text.substr(error.offset, error.length)};
    }
  }
  return std::nullopt;
}

std::optional<Pole> nearest_pole(const Model& model, const Problem::Output& output,
                                 const Joint& joint) {
  const Graph& graph = model.graph;
  const std::vector<double> centre = node_values(graph, output.node, joint.values);
  std::vector<NodeId> nodes(centre.size());
  std::ranges::iota(nodes, 0);
  PointDifferentiator differentiator(graph, nodes, joint.values, joint.sigmas);
  const auto sigmas_from_zero = [&](NodeId id) {
    Derivatives found = differentiator.of(id, false);
    if (!found.has_slopes) return infinity;
    Tangent tangent = Tangent::of(found.value, found.slopes, found.errors);
    tangent.combine(joint);
    return tangent.u[0] > 0 ? std::abs(centre[id]) / tangent.u[0] : infinity;
  };

  std::optional<Pole> nearest;
  for (const NodeId id : parts_of(graph, output.node)) {
    const Node& node = graph[id];
    if (node.op != Op::divide) continue;
    NodeId denominator = node.operands[1];
    while (graph[denominator].op == Op::multiply) {  // a product is zero where a factor is
      const auto [a, b, unused] = graph[denominator].operands;
      denominator = sigmas_from_zero(a) < sigmas_from_zero(b) ? a : b;
    }
    const double sigmas = sigmas_from_zero(denominator);
    if (sigmas < (nearest ? nearest->sigmas : reach_of_draws))
      nearest = {std::string(node.spot.part), sigmas};
  }
  return nearest;
}

}  // namespace errprop
