#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "derivative/curvature.hpp"
#include "formula/program.hpp"

namespace errprop {

/// A formula's derivatives at one point, each in units of its inputs' σ. They then have the size of
/// the result's uncertainty, and neither overflow nor vanish.
struct Derivatives {
  double value = 0;
  bool has_slopes = false;
  std::vector<double> slopes;  ///< σ·∂f/∂x for each input
  std::vector<double> errors;  ///< of those
  std::optional<Curvature> curvature;
  std::vector<std::size_t> rough_inputs;  ///< those in which a derivative is missing
  double curvature_error = 0;             ///< a bound, in the unit of the value
  bool stays_put = false;                 ///< no input moves it at all
  /// It passes through a function that is flat to its last digit there, as erf is at 12.
  bool is_saturated = false;
};

/// Differentiates the formulas of a graph at one point: by the chain rule where that holds, and
/// else each as one piece. It refers to its arguments.
class PointDifferentiator {
 public:
  PointDifferentiator(const Graph& graph, std::span<const NodeId> outputs,
                      std::span<const double> x, std::span<const double> sigmas,
                      Correlations correlations = {});

  /// Only its value is set unless that is finite. Where the chain rule leaves errors above
  /// `tolerance`, the formula is differenced as one piece.
  Derivatives of(NodeId output, bool with_curvature = true, double tolerance = HUGE_VAL);

 private:
  [[nodiscard]] std::optional<Derivatives> by_chain_rule(NodeId output, bool with_curvature);
  [[nodiscard]] Derivatives as_one_piece(NodeId output, bool with_curvature) const;
  struct Terms {
    double size = 0;
    double error = 0;
  };
  [[nodiscard]] Terms curved_terms() const;
  [[nodiscard]] bool is_saturated() const;

  Differentiator differentiator_;
  std::span<const double> x_;
  std::span<const double> sigmas_;
  Correlations correlations_;
  bool are_in_range_ = true;  ///< the values of an extended graph
};

/// Whether the chain rule keeps all the digits of a formula with this value.
inline bool is_in_range(double value) {
  // Beside a value below this, a slope or a curvature might underflow unseen.
  constexpr double smallest_value = 1e-100;
  return value == 0 || (std::abs(value) >= smallest_value && std::isfinite(value));
}

}  // namespace errprop
