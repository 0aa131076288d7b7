#pragma once

#include <vector>

#include "model/input.hpp"
#include "model/problem.hpp"
#include "simd/buffer.hpp"

namespace errprop {

/// Inputs that are linked by correlations.
struct Cluster {
  std::vector<std::size_t> inputs;
  std::vector<double> correlation;  ///< by rows
  std::vector<double> factor;       ///< lower triangular, by rows, with F·Fᵀ the correlation
  bool has_precise_factor = false;  ///< more so than the matrix

  [[nodiscard]] double r(std::size_t i, std::size_t j) const {
    return correlation[i * inputs.size() + j];
  }
};

/// What the linear method needs of a problem's inputs, in one job or in many rows. The numbers of
/// one input, or of one entry of a cluster's factor, lie side by side: `width` of them.
struct StatedInputs {
  std::size_t width = 1;
  std::size_t size = 1;  ///< how many of those are in use: 1, or a multiple of `simd::lanes`
  simd::Array values;
  simd::Array sigmas;
  std::vector<Cluster> clusters;  ///< of two or more inputs that aren't exact
  std::vector<bool> is_correlated;
};

/// The inputs of one job, with their distributions.
struct Joint : StatedInputs {
  std::vector<Input> inputs;

  /// R·v, for the inputs' correlation matrix R.
  [[nodiscard]] std::vector<double> correlated(std::vector<double> v) const;
};

/// Of a problem that has no columns.
Joint make_joint(const Problem& problem, Frame frame = Frame::plain);

/// Of one row, with one of `inputs` for each of the problem's.
Joint make_joint(const Problem& problem, std::vector<Input> inputs, Row row);

/// The clusters of those inputs that vary, with no numbers yet.
std::vector<Cluster> linked_inputs(const Problem& problem, const std::vector<bool>& varies);

/// Those with their numbers. Throws where their correlations are impossible.
std::vector<Cluster> find_clusters(const Problem& problem, const std::vector<bool>& varies,
                                   Row row);

}  // namespace errprop
