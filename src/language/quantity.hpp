#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "distribution/families.hpp"
#include "errprop/error.hpp"
#include "formula/expression.hpp"
#include "units/unit.hpp"

namespace errprop {

/// A number as written, or the table column that gives it in each row.
struct Number {
  double value = 0;
  std::string column;     ///< what followed the @
  std::size_t index = 0;  ///< its place in a `Row`, once a table has found it

  [[nodiscard]] bool is_column() const { return !column.empty(); }
};

/// One `±…` of a quantity, with the modifiers that follow it.
struct Uncertainty {
  Number plus;
  std::optional<Number> minus;  ///< where the two sides differ
  /// Takes it to the value's unit; if `relative`, to a fraction of the value.
  double factor = 1;
  bool relative = false;
  bool has_unit = false;
  std::optional<Number> k;
  std::optional<Number> dof;
  const Shape* shape = nullptr;
};

/// What stands after the `=` of an input, as written. Its estimate comes from one of `value`,
/// `readings`, `family` and `log_density`.
struct Quantity {
  Spot spot;
  Number value;
  std::vector<double> readings;
  const Family* family = nullptr;
  Expression log_density;
  std::vector<Number> arguments;  ///< of the family; the limits of a log density
  std::vector<Uncertainty> uncertainties;
  std::optional<Number> min;
  std::optional<Number> max;
  bool log_prior = false;
  Unit unit;
  bool has_borrowed_unit = false;  ///< that of an uncertainty, as in `95.0±0.2cm`

  /// A value and nothing else but perhaps a unit.
  [[nodiscard]] bool is_bare() const {
    return uncertainties.empty() && readings.empty() && arguments.empty();
  }

  /// The numbers that come from a table's columns.
  std::vector<Number*> columns();
  /// Their indices.
  [[nodiscard]] std::vector<std::size_t> slots() const;
  [[nodiscard]] bool has_columns() const { return !slots().empty(); }
};

/// Give one of the quantity's uncertainties a unit of its own.
void give_unit(Uncertainty& uncertainty, const Unit& own, const Quantity& quantity);

/// Read `quantity.part`. Nullopt where it doesn't start like a quantity, and so may be a formula.
std::optional<Quantity> parse_quantity(Spot quantity);

}  // namespace errprop
