#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "derivative/partials.hpp"
#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "model/joint.hpp"
#include "model/model.hpp"

namespace errprop {

/// One result's Taylor expansion at the stated inputs, and the two methods that rest on it.
struct Taylor {
  Partials partials;
  std::optional<Linear> linear;
  std::optional<SecondOrder> second_order;
  /// σ·∂f/∂x for each input, over the linear u; zero where that is.
  std::vector<double> slopes;
  /// For each input, its part of the second-order terms, over the second-order variance.
  std::vector<double> second_order_shares;
  std::vector<std::size_t> rough_inputs;  ///< those in which a derivative is missing
  /// Correlated inputs of unequal dof, for which the least was taken.
  std::vector<std::size_t> unequal_dof;
};

Taylor expand(const Model::Output& output, const Joint& joint, const Options& options);

/// The probability that the intervals cover.
double coverage_of(const Options& options);

}  // namespace errprop
