#include "model/joint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "distribution/symmetric.hpp"

namespace errprop {
namespace {

/// An input is named in an error where it has this share of an even part in the fault.
constexpr double notable_part = 0.02;

void set_correlation_from_factor(Cluster& cluster) {
  const std::size_t n = cluster.inputs.size();
  cluster.correlation.resize(n * n);
  for (std::size_t i = 0; i < n * n; ++i) {
    const double* row = &cluster.factor[i / n * n];
    cluster.correlation[i] =
        i / n == i % n ? 1 : std::inner_product(row, row + n, &cluster.factor[i % n * n], 0.0);
  }
}

/// Refuse a matrix that no rounding of its entries could have come from, and mend one that could.
void make_possible(Cluster& cluster, const std::vector<double>& rounding, const Problem& problem) {
  const std::size_t n = cluster.inputs.size();
  const auto [least, direction] = least_eigenpair(cluster.correlation, n);
  double slack = 1e-10;  // for correlations that were computed, and not typed
  for (std::size_t i = 0; i < n * n; ++i)
    slack += std::abs(direction[i / n] * direction[i % n]) * rounding[i];
  if (least < -slack) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < n; ++i) {
      if (direction[i] * direction[i] > notable_part / static_cast<double>(n))
        names.push_back(problem.inputs[cluster.inputs[i]].name);
    }
    throw Error(
        fmt::format(
            "the correlations among {} are impossible: together they give a negative variance",
            listed(names)),
        "check their signs, and that no pair is missing, since that counts as 0");
  }
  cluster.factor = triangular_factor(square_root(cluster.correlation, n), n);
  set_correlation_from_factor(cluster);
}

void take_factor_from_block(Cluster& cluster, const Problem& problem) {
  std::vector<double> rows;
  for (const std::size_t i : cluster.inputs) {
    const Quantity& quantity = *problem.inputs[i].quantity;
    const std::vector<double>& row = quantity.block->factor[quantity.row_in_block];
    rows.insert(rows.end(), row.begin(), row.end());
  }
  cluster.factor = triangular_factor(rows, cluster.inputs.size());
  set_correlation_from_factor(cluster);
}

/// At r = 0.999999999999999 a double has one digit of 1 − r, on which a difference hangs.
void factor_precisely(Cluster& cluster, const Problem& problem, Row row) {
  const std::size_t n = cluster.inputs.size();
  std::vector<Quad> matrix(n * n);
  for (std::size_t i = 0; i < n; ++i) matrix[i * n + i] = 1;
  for (const Problem::Correlation& pair : problem.correlations) {
    const std::size_t a = std::ranges::find(cluster.inputs, pair.a) - cluster.inputs.begin();
    const std::size_t b = std::ranges::find(cluster.inputs, pair.b) - cluster.inputs.begin();
    if (a < n && b < n) matrix[b * n + a] = row.real(pair.r).precise();
  }
  cholesky(matrix.data(), n);
  if (!is_finite(matrix.back())) return;
  std::ranges::transform(matrix, cluster.factor.begin(),
                         [](Quad x) { return static_cast<double>(x); });
  cluster.has_precise_factor = true;
}

struct Place {
  std::size_t cluster;
  std::size_t position;
};

/// List each cluster's inputs, and give each of those its place.
std::vector<Place> gather(const Problem& problem, const std::vector<bool>& varies,
                          std::vector<Cluster>& clusters) {
  const std::size_t count = varies.size();
  std::vector<std::size_t> leader(count);  // the first input of its cluster, in the end
  std::ranges::iota(leader, 0);
  const auto find = [&](std::size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  std::vector<bool> is_linked(count);
  for_each_link(
      problem, [&](std::size_t i) { return varies[i]; },
      [&](std::size_t a, std::size_t b) {
        is_linked[a] = is_linked[b] = true;
        leader[std::max(find(a), find(b))] = std::min(find(a), find(b));
      });
  std::vector<Place> places(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_linked[i]) continue;
    if (find(i) == i)
      clusters.push_back({.has_precise_factor = problem.inputs[i].quantity->block != nullptr});
    const std::size_t cluster = find(i) == i ? clusters.size() - 1 : places[find(i)].cluster;
    places[i] = {cluster, clusters[cluster].inputs.size()};
    clusters[cluster].inputs.push_back(i);
  }
  return places;
}

}  // namespace

std::vector<Cluster> linked_inputs(const Problem& problem, const std::vector<bool>& varies) {
  std::vector<Cluster> clusters;
  (void)gather(problem, varies, clusters);
  return clusters;
}

std::vector<Cluster> find_clusters(const Problem& problem, const std::vector<bool>& varies,
                                   Row row) {
  std::vector<Cluster> clusters;
  const std::vector<Place> places = gather(problem, varies, clusters);
  std::vector<std::vector<double>> roundings(clusters.size());
  for (const auto& [a, b, r, rounding, spot] : problem.correlations) {
    if (std::abs(row[r]) > 1) throw Error(spot, "a correlation lies between -1 and 1");
    if (!varies[a] || !varies[b]) continue;
    Cluster& cluster = clusters[places[a].cluster];
    const std::size_t n = cluster.inputs.size();
    cluster.correlation.resize(n * n);
    roundings[places[a].cluster].resize(n * n);
    for (const auto& [i, j] : {std::pair(places[a].position, places[b].position),
                               std::pair(places[b].position, places[a].position)}) {
      cluster.correlation[i * n + i] = 1;
      cluster.correlation[i * n + j] = row[r];
      roundings[places[a].cluster][i * n + j] = rounding;
    }
  }
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    Cluster& cluster = clusters[i];
    if (cluster.has_precise_factor) {
      take_factor_from_block(cluster, problem);
      continue;
    }
    cluster.factor = cluster.correlation;
    cholesky(cluster.factor.data(), cluster.inputs.size());
    if (is_nearly_singular(cluster.factor.data(), cluster.inputs.size()))
      factor_precisely(cluster, problem, row);
    if (std::isnan(cluster.factor.back())) make_possible(cluster, roundings[i], problem);
  }
  return clusters;
}

std::vector<double> Joint::correlated(std::vector<double> v) const {
  for (const Cluster& cluster : clusters) {
    const std::size_t n = cluster.inputs.size();
    std::vector<double> along_axes(n);
    for (std::size_t i = 0; i < n; ++i) {
      const double weight = v[cluster.inputs[i]];
      for (std::size_t j = 0; j <= i && weight != 0; ++j)
        along_axes[j] += cluster.factor[i * n + j] * weight;
    }
    for (std::size_t i = 0; i < n; ++i) {
      const double* row = &cluster.factor[i * n];
      v[cluster.inputs[i]] = std::transform_reduce(row, row + i + 1, along_axes.begin(), 0.0);
    }
  }
  return v;
}

Joint make_joint(const Problem& problem, std::vector<Input> inputs, Row row) {
  const std::size_t count = inputs.size();
  Joint joint{{.values = simd::Array(count),
               .sigmas = simd::Array(count),
               .is_correlated = std::vector<bool>(count)},
              std::move(inputs)};
  std::vector<bool> varies(count);
  for (std::size_t i = 0; i < count; ++i) {
    joint.values[i] = joint.inputs[i].summary.value;
    joint.sigmas[i] = joint.inputs[i].summary.u;
    varies[i] = !joint.inputs[i].components.empty();
  }
  joint.clusters = find_clusters(problem, varies, row);
  for (const Cluster& cluster : joint.clusters) {
    for (const std::size_t i : cluster.inputs) joint.is_correlated[i] = true;
  }
  return joint;
}

Joint make_joint(const Problem& problem, Frame frame) {
  const std::vector<bool> is_correlated = find_correlated(problem);
  std::vector<Input> inputs;
  inputs.reserve(problem.inputs.size());
  for (const auto& [name, quantity] : problem.inputs)
    inputs.push_back(make_input(name, *quantity, {}, is_correlated[inputs.size()], frame));
  return make_joint(problem, std::move(inputs), {});
}

}  // namespace errprop
