#include "model/joint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "model/symmetric.hpp"

namespace errprop {
namespace {

/// Refuse a matrix that no rounding of its entries could have come from, and mend one that could.
void make_possible(Cluster& cluster, const std::vector<double>& rounding, const Joint& joint) {
  const std::size_t n = cluster.inputs.size();
  if (n < 3) return;
  const auto [least, direction] = least_eigenpair(cluster.correlation, n);
  if (least >= -1e-14 * static_cast<double>(n)) return;
  double slack = 1e-10;
  for (std::size_t i = 0; i < n * n; ++i)
    slack += std::abs(direction[i / n] * direction[i % n]) * rounding[i];
  if (least < -slack) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < n; ++i) {
      if (direction[i] * direction[i] > 0.02 / static_cast<double>(n))
        names.push_back(joint.inputs[cluster.inputs[i]].summary.name);
    }
    throw Error(
        fmt::format(
            "the correlations among {} are impossible: together they give a negative variance",
            listed(names)),
        "check their signs, and that no pair is missing, since that counts as 0");
  }
  const std::vector<double> factor = square_root(cluster.correlation, n);
  for (std::size_t i = 0; i < n * n; ++i) {
    const double* row = &factor[i / n * n];
    cluster.correlation[i] = std::inner_product(row, row + n, &factor[i % n * n], 0.0);
  }
}

void find_clusters(const Model& model, Row row, Joint& joint) {
  const std::size_t count = joint.inputs.size();
  const auto varies = [&](std::size_t i) { return !joint.inputs[i].components.empty(); };
  std::vector<std::size_t> leader(count);  // the first input of its cluster, in the end
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](std::size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  for (const auto& [a, b, definition] : model.correlations) {
    if (varies(a) && varies(b)) leader[std::max(find(a), find(b))] = std::min(find(a), find(b));
  }

  struct Place {
    std::size_t cluster;
    std::size_t position;
  };
  std::vector<Place> places(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!varies(i)) continue;
    if (find(i) == i) joint.clusters.emplace_back();
    const std::size_t cluster = find(i) == i ? joint.clusters.size() - 1 : places[find(i)].cluster;
    places[i] = {cluster, joint.clusters[cluster].inputs.size()};
    joint.clusters[cluster].inputs.push_back(i);
  }
  if (model.correlations.empty()) return;

  std::vector<std::vector<double>> rounding(joint.clusters.size());
  for (const auto& [a, b, definition] : model.correlations) {
    const Statement& statement = definition->statement;
    const double r = value_of(statement.quantity.value, row);
    if (std::abs(r) > 1)
      throw Error(statement.spot(*statement.text), "a correlation lies between -1 and 1");
    if (!varies(a) || !varies(b)) continue;
    Cluster& cluster = joint.clusters[places[a].cluster];
    const std::size_t n = cluster.inputs.size();
    cluster.correlation.resize(n * n);
    rounding[places[a].cluster].resize(n * n);
    for (const auto& [i, j] : {std::pair(places[a].position, places[b].position),
                               std::pair(places[b].position, places[a].position)}) {
      cluster.correlation[i * n + i] = 1;
      cluster.correlation[i * n + j] = r;
      rounding[places[a].cluster][i * n + j] = statement.rounding;
    }
  }
  for (std::size_t i = 0; i < rounding.size(); ++i)
    make_possible(joint.clusters[i], rounding[i], joint);
}

}  // namespace

std::vector<double> Joint::correlated(std::vector<double> v) const {
  for (const Cluster& cluster : clusters) {
    const std::size_t n = cluster.inputs.size();
    if (n == 1) continue;
    std::vector<double> mixed(n);
    for (std::size_t j = 0; j < n; ++j) {
      const double weight = v[cluster.inputs[j]];
      for (std::size_t i = 0; i < n && weight != 0; ++i)
        mixed[i] += cluster.correlation[j * n + i] * weight;
    }
    for (std::size_t i = 0; i < n; ++i) v[cluster.inputs[i]] = mixed[i];
  }
  return v;
}

Joint make_joint(const Model& model, std::vector<Input> inputs, Row row) {
  Joint joint{.inputs = std::move(inputs)};
  joint.values.reserve(joint.inputs.size());
  joint.sigmas.reserve(joint.inputs.size());
  for (const Input& input : joint.inputs) {
    joint.values.push_back(input.summary.value);
    joint.sigmas.push_back(input.summary.u);
  }
  find_clusters(model, row, joint);
  return joint;
}

Joint make_joint(const Model& model) {
  Quantity stand_in;  // for a column, in `check_fixed_inputs`
  stand_in.uncertainties.emplace_back().plus.value = 1;
  const std::vector<bool> is_correlated = find_correlated(model);
  std::vector<Input> inputs;
  inputs.reserve(model.inputs.size());
  for (const Defined& input : model.inputs) {
    const Quantity& quantity = input->statement.quantity;
    inputs.push_back(quantity.has_columns()
                         ? make_input(*input, stand_in, {}, false)
                         : make_input(*input, quantity, {}, is_correlated[inputs.size()]));
  }
  return make_joint(model, std::move(inputs), {});
}

void check_fixed_inputs(const Model& model) {
  Model fixed = model;
  const auto has_column = [](const Model::Correlation& c) {
    return c.definition->statement.quantity.has_columns();
  };
  if (std::ranges::any_of(fixed.correlations, has_column)) fixed.correlations.clear();
  (void)make_joint(fixed);
}

}  // namespace errprop
