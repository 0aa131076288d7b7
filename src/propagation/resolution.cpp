#include "propagation/resolution.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "formula/evaluator.hpp"
#include "formula/noise.hpp"

namespace errprop {
namespace {

using Lanes = std::array<double, simd::lanes>;

/// Of all lanes but the first, leaving out those without a value.
double median_of(Lanes lanes) {
  const std::span others = std::span(lanes).subspan(1);
  const std::size_t count =
      others.size() - std::ranges::remove_if(others, [](double x) { return std::isnan(x); }).size();
  std::ranges::nth_element(others.first(count),
                           others.begin() + std::ssize(others.first(count)) / 2);
  return count == 0 ? 0 : others[count / 2];
}

}  // namespace

std::vector<Resolution> resolutions(const Program& program, const StatedInputs& stated) {
  Evaluator evaluator(program, simd::lanes);
  evaluator.centre_on(stated.values);
  const auto scatter = [&](std::size_t input, std::size_t axis, double weight) {
    for (std::size_t k = 1; k < simd::lanes; ++k)
      evaluator.input(input)[k] += 2 * stated.sigmas[input] * weight * arbitrary_weight(axis, k);
  };
  for (const std::size_t i : program.used_inputs) {
    if (!stated.is_correlated[i]) scatter(i, i, 1);
  }
  for (const Cluster& cluster : stated.clusters) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t i = 0; i < n; ++i) {
      if (!std::ranges::binary_search(program.used_inputs, cluster.inputs[i])) continue;
      for (std::size_t j = 0; j <= i; ++j)
        scatter(cluster.inputs[i], cluster.inputs[j], cluster.factor[i * n + j]);
    }
  }
  evaluator.run_with_noise(simd::lanes, Leaves::rounded);

  std::vector<Resolution> found;
  found.reserve(program.outputs.size());
  for (std::size_t output = 0; output < program.outputs.size(); ++output) {
    const double* f = evaluator.output(output);
    const double* noise = evaluator.noise(output);
    // Where the centre has no value, any other point serves.
    const double* from =
        std::min(std::find_if(f, f + simd::lanes, is_finite<double>), f + simd::lanes - 1);
    Lanes noises{};
    Lanes distances{};
    for (std::size_t k = 0; k < simd::lanes; ++k) {
      noises[k] = std::isfinite(f[k]) ? noise[k] : undefined;
      distances[k] = std::isfinite(f[k]) ? std::abs(f[k] - *from) : undefined;
    }
    found.push_back({noise[0], median_of(noises), median_of(distances), f[0]});
  }
  return found;
}

std::vector<Resolution> step_resolutions(const Model& model, const Joint& joint) {
  const auto is_stepped = [](Op op) {
    return !is_leaf(op) && about(op).form == Form::stepped && op != Op::both && op != Op::either;
  };
  if (std::ranges::none_of(model.program.code, is_stepped, &Instruction::op)) return {};
  Graph graph = model.graph;
  std::vector<NodeId> distances;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    const auto [a, b, c] = node.operands;
    if (!is_stepped(node.op) || (about(node.op).operands == 2 && a == b)) continue;
    distances.push_back(
        node.op == Op::sign
            ? a
            : graph.apply(Op::subtract, {a, about(node.op).operands == 2 ? b : id}));
  }
  return resolutions(compile(graph, model.inputs.size(), distances), joint);
}

}  // namespace errprop
