#pragma once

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
};

/// Differentiates the formulas of a graph at one point: by the chain rule where that holds, and
/// else each as one piece. It refers to its arguments.
class PointDifferentiator {
 public:
  PointDifferentiator(const Graph& graph, std::span<const NodeId> outputs,
                      const std::vector<double>& x, const std::vector<double>& sigmas,
                      Correlations correlations = {});

  /// Only its value is set unless that is finite.
  Derivatives of(NodeId output, bool with_curvature = true);

 private:
  [[nodiscard]] std::optional<Derivatives> by_chain_rule(NodeId output, bool with_curvature);
  [[nodiscard]] Derivatives as_one_piece(NodeId output, bool with_curvature) const;
  struct Terms {
    double size = 0;
    double error = 0;
  };
  [[nodiscard]] Terms curved_terms() const;

  Differentiator differentiator_;
  const std::vector<double>& x_;
  const std::vector<double>& sigmas_;
  Correlations correlations_;
};

/// Whether the chain rule keeps all the digits of a formula with this value.
bool is_in_range(double value);

/// The typical rounding error of each output of a program near x, that of its inputs included.
std::vector<double> resolutions(const Program& program, const std::vector<double>& x,
                                const std::vector<double>& sigmas);

}  // namespace errprop
