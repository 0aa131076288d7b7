#include "propagation/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

/// No draw lies farther out than this many σ.
constexpr double reach_of_draws = 6.5;

}  // namespace

std::vector<double> bending(const Taylor& taylor) {
  std::vector<double> scores;
  for (const auto& [first, second, below, above] : taylor.partials.axes) {
    scores.push_back(
        std::fmax(std::fmax(std::abs(above - 2 * first.value), std::abs(below + 2 * first.value)),
                  2 * std::abs(second.value)));
  }
  for (const auto& [i, j, estimate] : taylor.partials.mixed) {
    for (const std::size_t input : {i, j}) scores[input] += std::abs(estimate.value);
  }
  // What bends too little to matter is not to blame: the cause then lies beyond these probes.
  for (double& score : scores) score = taylor.linear && score < 0.02 * taylor.linear->u ? 0 : score;
  return scores;
}

std::vector<double> non_normality(const Taylor& taylor, const Joint& joint,
                                  const Model::Output& output) {
  std::vector<double> scores(joint.inputs.size());
  const double u = taylor.linear ? taylor.linear->u : 0;
  const std::vector<double> correlated = joint.correlated(taylor.slopes);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double off = departure(joint.inputs[i]);
    if (off == 0) continue;
    const bool is_used = std::ranges::binary_search(output.program.used_inputs, i);
    if (joint.sigmas[i] == 0 || taylor.partials.axes.empty()) {
      scores[i] = is_used ? infinity : 0;
      continue;
    }
    const Partials::Axis& axis = taylor.partials.axes[i];
    const double through_others = joint.inputs[i].cut ? std::abs(correlated[i]) * u : 0;
    scores[i] = off / joint.sigmas[i] *
                std::max({std::abs(axis.first.value), std::abs(axis.second.value), through_others});
  }
  return scores;
}

std::string chief_inputs(const std::vector<double>& scores, const Joint& joint,
                         const Model::Output& output) {
  const double top = scores.empty() ? 0 : std::ranges::max(scores);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    const bool is_chief = top > 0 ? scores[i] >= 0.4 * top
                                  : std::ranges::binary_search(output.program.used_inputs, i);
    if (is_chief) names.push_back(joint.inputs[i].summary.name);
  }
  return listed(names);
}

std::optional<DomainEdge> nearest_domain_edge(const Model& model, const Model::Output& output,
                                              const Joint& joint) {
  Evaluator evaluator(output.program, simd::lanes);
  evaluator.centre_on(joint.values);
  const auto has_value = [&](std::size_t i, double x) {
    evaluator.input(i)[0] = x;
    evaluator.run(simd::lanes);
    evaluator.input(i)[0] = joint.values[i];
    return !std::isnan(evaluator.output()[0]);
  };
  const auto& used = output.program.used_inputs;
  if (used.empty()) return std::nullopt;
  const bool starts_inside = has_value(used[0], joint.values[used[0]]);
  for (int power = -2; power <= (starts_inside ? 7 : 40); ++power) {
    for (std::size_t trial = 0; trial < 2 * used.size(); ++trial) {
      const std::size_t i = used[trial / 2];
      double inside = joint.values[i];
      double outside =
          inside + (trial % 2 == 0 ? -1 : 1) * std::exp2(power / 2.0) * joint.sigmas[i];
      if (has_value(i, outside) == starts_inside) continue;
      if (!starts_inside) std::swap(inside, outside);
      std::vector<double> beyond = joint.values;
      beyond[i] = outside;
      const Error error = no_value_error(model.graph, output.node, beyond);
      const char* side = outside < inside ? "min" : "max";
      for (int step = 0; step < 64; ++step) {
        const double middle = std::midpoint(inside, outside);
        (has_value(i, middle) ? inside : outside) = middle;
      }
      if (std::abs(inside) < 1e-9 * joint.sigmas[i]) inside = 0;
      return DomainEdge{joint.inputs[i].summary.name, fmt::format("{}={:.10g}", side, inside),
                        error.text.substr(error.offset, error.length)};
    }
  }
  return std::nullopt;
}

std::optional<Pole> nearest_pole(const Model& model, const Model::Output& output,
                                 const Joint& joint) {
  const Graph& graph = model.graph;
  const std::vector<double> centre = node_values(graph, output.node, joint.values);
  std::vector<double> spread(centre.size());
  for (const std::size_t i : output.program.used_inputs) {
    constexpr double step = 1.0 / 64;
    std::vector<double> moved = joint.values;
    moved[i] += step * joint.sigmas[i];
    const std::vector<double> values = node_values(graph, output.node, moved);
    for (std::size_t id = 0; id < values.size(); ++id)
      spread[id] = std::hypot(spread[id], (values[id] - centre[id]) / step);
  }
  std::optional<Pole> nearest;
  for (const NodeId id : parts_of(graph, output.node)) {
    const Node& node = graph[id];
    if (node.op != Op::divide) continue;
    NodeId denominator = node.operands[1];
    while (graph[denominator].op == Op::multiply) {  // a product is zero where a factor is
      const auto [a, b, unused] = graph[denominator].operands;
      denominator = std::abs(centre[a]) * spread[b] < std::abs(centre[b]) * spread[a] ? a : b;
    }
    const double sigmas = std::abs(centre[denominator]) / spread[denominator];
    if (sigmas < (nearest ? nearest->sigmas : reach_of_draws))
      nearest = {std::string(node.spot.part), sigmas};
  }
  return nearest;
}

}  // namespace errprop
