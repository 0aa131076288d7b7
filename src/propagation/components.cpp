#include "propagation/components.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {

void add_shares(std::vector<LabelledShare>& shares, std::size_t index, const Input& input) {
  for (const Component& component : input.components) {
    if (component.u > 0)
      shares.push_back({index, component.label.empty() ? "other" : component.label,
                        component.u / input.summary.u});
  }
}

std::vector<LabelledPart> labelled_parts(const Tangent& tangent, const StatedInputs& stated,
                                         std::size_t point,
                                         const std::vector<LabelledShare>& shares) {
  const std::size_t width = stated.width;
  const double total = tangent.u[point];
  std::vector<LabelledPart> parts;
  for (const LabelledShare& first : shares) {
    if (std::ranges::contains(parts, first.label, &LabelledPart::label)) continue;
    std::vector<double> slopes(stated.is_correlated.size());  // over the total
    for (const auto& [i, label, share] : shares) {
      const double slope = tangent.slopes[i * width + point] / total;
      if (label == first.label)
        slopes[i] = std::copysign(std::hypot(slopes[i], slope * share), slope);
    }
    double variance = 0;
    for (std::size_t i = 0; i < slopes.size(); ++i)
      variance += stated.is_correlated[i] ? 0 : slopes[i] * slopes[i];
    for (const Cluster& cluster : stated.clusters) {
      const std::size_t n = cluster.inputs.size();
      for (std::size_t axis = 0; axis < n; ++axis) {
        double along = 0;
        for (std::size_t i = axis; i < n; ++i)
          along += slopes[cluster.inputs[i]] * cluster.factor[(i * n + axis) * width + point];
        variance += along * along;
      }
    }
    // Errors that cancel leave only the rounding of their slopes.
    constexpr double least_variance = 1e-24;
    parts.push_back({first.label, variance > least_variance ? total * std::sqrt(variance) : 0});
  }
  return parts;
}

std::vector<LabelledPart> components_of(const Problem::Output& result, const Tangent& tangent,
                                        const Joint& joint) {
  // A correlation between errors of different labels leaves a term that belongs to neither.
  constexpr double tolerance = 1e-3;
  const auto has_label = [&](std::size_t i) {
    return !std::ranges::all_of(joint.inputs[i].components, &std::string::empty, &Component::label);
  };
  if (std::ranges::none_of(result.inputs, has_label)) return {};
  std::vector<LabelledShare> shares;
  for (const std::size_t i : result.inputs) add_shares(shares, i, joint.inputs[i]);
  std::vector<LabelledPart> parts = labelled_parts(tangent, joint, 0, shares);
  std::ranges::stable_sort(parts, {}, [](const LabelledPart& part) {
    return part.label == "stat" ? 0 : part.label == "other" ? 2 : 1;
  });
  double u = 0;
  for (const LabelledPart& part : parts) u = std::hypot(u, part.u);
  return std::abs(u / tangent.u[0] - 1) < tolerance ? parts : std::vector<LabelledPart>();
}

}  // namespace errprop
