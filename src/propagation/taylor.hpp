#pragma once

#include <optional>
#include <vector>

#include "derivative/derivatives.hpp"
#include "errprop/options.hpp"
#include "model/model.hpp"
#include "propagation/tangent.hpp"

namespace errprop {

/// One result's Taylor expansion at the stated inputs, and the two methods that rest on it.
struct Taylor {
  double value = 0;
  /// The typical rounding error of the formula around that point, that of its inputs included.
  double resolution = 0;
  Tangent tangent;
  std::optional<Curvature> curvature;
  std::optional<Linear> linear;
  std::optional<SecondOrder> second_order;
  /// σ·∂f/∂x for each input, over the linear u; zero where that is.
  std::vector<double> relative_slopes;
  /// For each input, its part of the second-order terms, over the second-order variance.
  std::vector<double> second_order_shares;
  bool is_smooth = false;                 ///< it has first and second derivatives
  std::vector<std::size_t> rough_inputs;  ///< those in which one is missing
  /// Correlated inputs of unequal dof, for which the least was taken.
  std::vector<std::size_t> unequal_dof;
};

/// Expands the results of a model. It refers to its arguments.
class Expander {
 public:
  Expander(const Model& model, const Joint& joint, const Options& options);

  Taylor expand(std::size_t result, bool to_second_order);

 private:
  [[nodiscard]] Correlations correlations() const;
  [[nodiscard]] double with_third_derivatives(const Taylor& taylor, double u_second,
                                              NodeId node) const;

  const Model& model_;
  const Joint& joint_;
  const Options& options_;
  PointDifferentiator differentiator_;
  std::vector<double> resolutions_;
};

}  // namespace errprop
