#pragma once

#include <cstddef>
#include <vector>

#include "model/input.hpp"
#include "model/model.hpp"

namespace errprop {

/// Inputs that are linked by correlations. An independent input is a cluster of one.
struct Cluster {
  std::vector<std::size_t> inputs;
  std::vector<double> correlation;  ///< by rows; empty for one input

  [[nodiscard]] double r(std::size_t i, std::size_t j) const {
    return i == j ? 1 : correlation[i * inputs.size() + j];
  }
};

/// A model's inputs with their numbers.
struct Joint {
  std::vector<Input> inputs;
  std::vector<Cluster> clusters;  ///< of the inputs that aren't exact
  std::vector<double> values;
  std::vector<double> sigmas;

  /// R·v, for the inputs' correlation matrix R.
  [[nodiscard]] std::vector<double> correlated(std::vector<double> v) const;
};

/// Of a model that has no columns.
Joint make_joint(const Model& model);
/// Of a table's row, with one of `inputs` for each of the model's.
Joint make_joint(const Model& model, std::vector<Input> inputs, Row row);

/// Throws what every row of a table would, for the inputs and correlations that have no columns.
void check_fixed_inputs(const Model& model);

}  // namespace errprop
