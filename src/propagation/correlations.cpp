#include "propagation/correlations.hpp"

#include <algorithm>
#include <numeric>

namespace errprop {

Matrix linear_correlations(const std::vector<Taylor>& expansions, const Joint& joint) {
  const std::size_t n = expansions.size();
  const auto varies = [&](std::size_t i) {
    return expansions[i].linear && expansions[i].linear->u > 0;
  };
  Matrix matrix(n, std::vector<double>(n, undefined));
  for (std::size_t i = 0; i < n; ++i) {
    const std::vector<double> mixed = joint.correlated(expansions[i].relative_slopes);
    for (std::size_t j = 0; j <= i && varies(i); ++j) {
      const double r = std::transform_reduce(mixed.begin(), mixed.end(),
                                             expansions[j].relative_slopes.begin(), 0.0);
      if (varies(j)) matrix[i][j] = matrix[j][i] = i == j ? 1 : std::clamp(r, -1.0, 1.0);
    }
  }
  return matrix;
}

std::vector<InputCorrelation> correlations_of(const Joint& joint) {
  std::vector<InputCorrelation> pairs;
  for (const Cluster& cluster : joint.clusters) {
    const auto name = [&](std::size_t i) { return joint.inputs[cluster.inputs[i]].summary.name; };
    for (std::size_t i = 0; i < cluster.inputs.size(); ++i) {
      for (std::size_t j = i + 1; j < cluster.inputs.size(); ++j) {
        if (cluster.r(i, j) != 0) pairs.push_back({name(i), name(j), cluster.r(i, j)});
      }
    }
  }
  return pairs;
}

}  // namespace errprop
