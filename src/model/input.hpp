#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "distribution/variate.hpp"
#include "errprop/report.hpp"
#include "model/quantity.hpp"

namespace errprop {

/// One source of an input's uncertainty: a row of the budget, and a dimension of the draws.
struct Component {
  std::string_view distribution;
  double u = 0;
  double dof = infinity;
  double skewness = 0;
  double excess_kurtosis = 0;
  Variate variate;  ///< the first component's is centred on the input's value, the others' on 0
  /// For Student's t, the normal that stands in for it in the verdict and in what is quoted.
  std::optional<Variate> as_normal;
  std::string label;
  double tolerance = u;  ///< its ± as typed: a half-width, an expanded uncertainty, the longer side
  std::optional<double> stated;  ///< what a budget divides to get u, unless that is u itself
  std::string typed;
};

struct Input {
  InputSummary summary;
  std::vector<Component> components;  ///< none if it is exact
  /// Bounds that its variates don't keep to by themselves.
  std::optional<Interval> cut;
  bool is_bounded = false;
  std::function<Pdf()> pdf;  ///< within its bounds; unset for a plain normal
  std::vector<Warning> warnings;
  std::shared_ptr<const JointDraws> draws;  ///< which Monte Carlo uses in place of its variate
  std::size_t place_in_draws = 0;
  Quad origin = 0;  ///< from which its value, its bounds and its draws are measured
};

/// Where inputs are measured from: 0, or each from its own value, so that a double holds its
/// spread.
enum class Frame { plain, centred };

struct Sides {
  double below;
  double above;
};

/// The number after the ±.
inline double size_of(const Uncertainty& uncertainty, double value, Row row) {
  const auto& formula = uncertainty.computed;
  return formula ? node_values(formula->graph, formula->node, {&value, 1}).back()
                 : row[uncertainty.plus];
}

/// An uncertainty as written, in the unit of its value. NaN where it is negative.
inline Sides sides_of(const Uncertainty& uncertainty, double value, Row row) {
  const double factor = uncertainty.factor * (uncertainty.relative ? std::abs(value) : 1);
  const double size = size_of(uncertainty, value, row);
  const double above = size < 0 ? undefined : size * factor;
  const double below = uncertainty.minus ? std::abs(row[*uncertainty.minus]) * factor : above;
  if (!uncertainty.scaled_to || below + above == 0) return {below, above};
  const double scale = 2 * factor * row[*uncertainty.scaled_to] / (below + above);
  return {below * scale, above * scale};
}

/// Whether doubles are too coarse for its shape or its bounds, so that it must be centred.
bool is_blurred(const Input& input);

/// How far an input's draws at ±1σ and ±2σ are from a normal's, in its own unit.
double departure(const Input& input);

/// The input that a quantity describes in one row. Throws where its numbers make no sense.
Input make_input(const std::string& name, const Quantity& quantity, Row row, bool is_correlated,
                 Frame frame = Frame::plain);

}  // namespace errprop
