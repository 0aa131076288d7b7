#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "distribution/variate.hpp"
#include "errprop/report.hpp"
#include "language/job.hpp"

namespace errprop {

/// One source of an input's uncertainty: a row of the budget, and a dimension of the draws.
struct Component {
  std::string_view distribution;
  double u = 0;
  double dof = infinity;
  double skewness = 0;
  double excess_kurtosis = 0;
  Variate variate;  ///< the first component's is centred on the input's value, the others' on 0
  /// For Student's t, the normal that stands in for it when the verdict is judged.
  std::optional<Variate> as_normal;
};

struct Input {
  InputSummary summary;
  std::vector<Component> components;  ///< none if it is exact
  /// Bounds that its variates don't keep to by themselves.
  std::optional<Interval> cut;
  bool is_bounded = false;
  std::function<Pdf()> pdf;  ///< within its bounds; unset for a plain normal
  std::vector<Warning> warnings;
};

/// The numbers of a table's row, by column.
using Row = std::span<const double>;

inline double value_of(const Number& number, Row row) {
  return number.is_column() ? row[number.index] : number.value;
}

struct Sides {
  double below;
  double above;
};

/// An uncertainty as written, in the unit of its value.
inline Sides sides_of(const Uncertainty& uncertainty, double value, Row row) {
  const double factor = uncertainty.factor * (uncertainty.relative ? std::abs(value) : 1);
  const double above = std::abs(value_of(uncertainty.plus, row)) * factor;
  return {uncertainty.minus ? std::abs(value_of(*uncertainty.minus, row)) * factor : above, above};
}

/// How far an input's draws at ±1σ and ±2σ are from a normal's, in its own unit.
double departure(const Input& input);

/// The input that a definition describes, or that `quantity` does in its place.
Input make_input(const Definition& definition, const Quantity& quantity, Row row,
                 bool is_correlated);

}  // namespace errprop
