#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "derivative/derivatives.hpp"
#include "errprop/options.hpp"
#include "model/model.hpp"
#include "propagation/resolution.hpp"
#include "propagation/tangent.hpp"

namespace errprop {

/// Draws of an exact result scatter by about one rounding error; this many are still no more.
inline constexpr double noise_roundings = 4;

/// Derivatives are good enough where their errors are this share of u. That is more than is quoted,
/// since JSON and tables show more, and few formulas miss it.
inline constexpr double derivative_tolerance = 1e-7;

/// One result's Taylor expansion at the stated inputs, and the two methods that rest on it.
struct Taylor {
  double value = 0;
  Resolution resolution;
  double derivative_error = 0;  ///< a bound on what their errors do to u
  bool stays_put = false;       ///< see `Derivatives`
  bool is_saturated = false;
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

  /// The larger of the two methods' u; 0 where there is neither.
  [[nodiscard]] double u() const {
    return std::max(linear ? linear->u : 0, second_order ? second_order->u : 0);
  }
  /// Whether it moves by no more than its rounding, as an identity does.
  [[nodiscard]] bool seems_constant() const {
    return resolution.spread <= noise_roundings * resolution.typical;
  }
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
  std::vector<Resolution> resolutions_;
};

}  // namespace errprop
