#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distribution/families.hpp"
#include "errprop/error.hpp"
#include "errprop/report.hpp"
#include "formula/graph.hpp"
#include "units/unit.hpp"

namespace errprop {

/// How a column is asked for: `@mass` by its name, `@3` by its position.
struct ColumnReference {
  std::string name;
  std::optional<std::size_t> position;  ///< counted from 1
};

/// A fixed number, or one that each row of a table gives.
struct Number {
  double value = 0;
  std::optional<ColumnReference> column;
  std::size_t slot = 0;  ///< the place of that column among those that the engines are given

  Quad full = 0;  ///< see `Real`

  static Number of(Real real) { return {.value = real.value, .full = real.full}; }
  [[nodiscard]] Real real() const { return {value, full}; }
  [[nodiscard]] bool is_column() const { return column.has_value(); }
};

/// One `±…` of a quantity, with its modifiers.
struct Uncertainty {
  Number plus;                  ///< NaN where it is `computed`
  std::optional<Number> minus;  ///< where the two sides differ
  /// Takes it to the value's unit; if `relative`, to a fraction of the value.
  double factor = 1;
  bool relative = false;
  bool has_unit = false;
  bool is_of_fit = false;  ///< `±fit`, until the fit has given its scatter
  std::optional<Number> k;
  std::optional<Number> dof;
  std::optional<Number> scaled_to;  ///< the mean of its sides, where those give only their ratio
  const Shape* shape = nullptr;
  std::optional<double> coverage;  ///< the probability at which it is expanded, in place of a k
  std::shared_ptr<const Formula> computed;  ///< of the value, as its input 0
  std::string label;                        ///< such as syst; see model/labels.hpp
  std::string typed;  ///< its size and unit, unless those were part of some other notation
};

/// The correlation of quantities that were found together, as a fit's parameters are. It is held
/// as a factor F of the correlation matrix F·Fᵀ, since the matrix itself rounds a correlation of
/// 1 − 1e-17 to 1, and so loses all the uncertainty of a line's prediction at a Julian date.
struct CorrelatedBlock {
  Matrix factor;  ///< a row of length 1 for each quantity
};

/// A sample of the joint distribution of some quantities, as a Markov chain gives it.
struct JointDraws {
  Matrix deviations;               ///< from its mean, for each quantity and draw
  std::vector<double> cumulative;  ///< the share of the weight, up to and with each draw
  std::vector<double> departures;  ///< of each quantity; see `departure`
  double effective_size = 0;       ///< for their weights and their autocorrelation
};

/// What an input stands for. All but the first are exact numbers, which may differ by row.
enum class Aspect { whole, value, u, inverse_u, inverse_dof };

/// What is known of an input. Its estimate comes from one of `value`, `readings`, `family` and
/// `log_density`, unless it is free.
struct Quantity {
  Spot spot;  ///< for messages
  Number value;
  std::vector<Real> readings;
  std::vector<double> point_errors;     ///< of a list that is fitted, as in [2.1±0.1, 3.9±0.2]
  std::vector<Number> reading_columns;  ///< which give the readings of each row
  const Family* family = nullptr;
  std::shared_ptr<const Formula> log_density;  ///< of its input 0
  std::vector<Number> arguments;               ///< of the family; the limits of a log density
  std::vector<Uncertainty> uncertainties;
  std::optional<Number> min;
  std::optional<Number> max;
  bool log_prior = false;
  Unit unit;
  bool has_inferred_unit = false;    ///< by a fit, which can't tell cycles from radians
  std::optional<Number> limit_flag;  ///< a column that isn't 0 where the value is only a limit
  double largest_cell = 0;           ///< in the first rows of its value's column
  bool has_uncertain_cells = false;  ///< such as 10±1, in that column
  bool is_free = false;              ///< nothing is known of it until a fit finds it
  std::shared_ptr<const CorrelatedBlock> block;
  std::shared_ptr<const JointDraws> draws;  ///< of its block
  std::size_t row_in_block = 0;
  Aspect aspect = Aspect::whole;
  bool is_stand_in =
      false;               ///< for the error of the column of its name, which the job doesn't read
  bool is_common = false;  ///< one error for all rows, though columns describe it
  std::vector<std::string> origins;  ///< of a saved result: the inputs that it came from
  std::vector<Warning> warnings;     ///< for whatever uses it
  std::string description;
  std::string typed_value;

  /// A value and nothing else but perhaps a unit.
  [[nodiscard]] bool is_bare() const {
    return uncertainties.empty() && readings.empty() && reading_columns.empty() &&
           arguments.empty();
  }
  /// Whether it is one number, known now.
  [[nodiscard]] bool is_exact() const;
  [[nodiscard]] bool has_bounds() const { return min || max; }

  /// The numbers that come from a table's columns.
  std::vector<Number*> columns();
  [[nodiscard]] std::vector<std::size_t> slots() const;
  [[nodiscard]] bool has_columns() const { return !slots().empty(); }
  /// Whether all rows have the same error in it.
  [[nodiscard]] bool is_shared() const {
    return !is_free && !is_exact() && (is_common || !has_columns());
  }
  [[nodiscard]] bool may_have_dof() const;
};

struct NamedQuantity {
  std::string name;
  std::shared_ptr<const Quantity> quantity;
};

/// The digits of a cell that its double has lost; see `Real`.
using CellDigits = std::function<Quad(std::size_t slot, std::size_t row)>;

/// One row of some columns of numbers.
struct Row {
  const double* const* columns = nullptr;  ///< by slot
  std::size_t index = 0;
  const CellDigits* digits = nullptr;

  double operator[](const Number& number) const {
    return number.is_column() ? columns[number.slot][index] : number.value;
  }
  [[nodiscard]] Real real(const Number& number) const {
    if (!number.is_column()) return number.real();
    return {(*this)[number], digits != nullptr && *digits ? (*digits)(number.slot, index) : 0};
  }
};

}  // namespace errprop
