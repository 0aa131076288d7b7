#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "formula/expression.hpp"
#include "language/quantity.hpp"

namespace errprop {

/// One statement of a job. Its views are into `text`, which copies share.
struct Statement {
  enum class Kind {
    formula,
    input,
    correlation,
    condition,
    probability,
    start,  // a fit parameter's starting value, `a~5`
    function,
    label,  // the correlation of all errors with the label `correlation.a`
  };
  struct Correlation {
    std::string_view a;
    std::string_view b;
    Number r;
    double rounding = 0;  ///< how far r may be off, for the digits that it was typed to
  };

  Kind kind = Kind::formula;
  std::shared_ptr<const std::string> text;
  std::string_view name;  ///< the one that it defines, if any
  std::string_view body;  ///< the formula or the quantity
  Expression expression;
  std::vector<std::string_view> parameters;  ///< of a function
  std::optional<Unit> to;
  WrittenQuantity quantity;  ///< of an input or a start
  Correlation correlation;
  /// Of `compare(a,b)`, which is the formula a − b.
  std::optional<Comparison> comparison;

  /// The numbers that come from a table's columns.
  std::vector<Number*> columns();
  [[nodiscard]] bool has_columns() const {
    return correlation.r.is_column() || quantity.has_columns();
  }
  [[nodiscard]] Spot spot(std::string_view part) const { return {*text, part}; }
  /// The formula, or those within an input.
  [[nodiscard]] const Expression& terms() const {
    return kind == Kind::input ? quantity.terms : expression;
  }
};

/// `text` has been through `as_typed`.
Statement parse_statement(std::string text);
std::vector<Statement> parse_statements(std::vector<std::string> texts);

/// Those of a line of a file, whose comment describes its inputs.
std::vector<Statement> parse_statements(std::vector<std::string> texts, std::string_view comment);

/// Statements for what a file supplies.
Statement input_statement(std::string_view name, Quantity quantity);
Statement correlation_statement(std::string_view a, std::string_view b, double r);

/// Whether a name stands for a constant where nothing defines it, as pi does, and e may.
inline bool may_be_constant(std::string_view name) {
  return name == "pi" || name == "π" || name == "e" || name.starts_with(constant_prefix);
}

/// Whether it gives a name a value that rests on no other: an input, or a constant such as n=1/3.
bool is_value(const Statement& statement);

/// Whether both are correlations of the same two inputs, or of the same label.
bool is_same_pair(const Statement& a, const Statement& b);

/// The name before the `=`, or the `(x)=`, that starts a definition; empty where there is none.
std::string_view defined_name(std::string_view text);

/// The names that the statements use and don't define, in order of appearance, pi included.
std::vector<std::string> free_names(const std::vector<Statement>& statements);

}  // namespace errprop
