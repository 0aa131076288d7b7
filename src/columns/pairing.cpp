#include "columns/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "columns/header_units.hpp"
#include "columns/spellings.hpp"
#include "language/names.hpp"

namespace errprop {
namespace {

std::string reference_to(const Source& table, std::size_t column) {
  const std::string& name = table.headings()[column].name;
  if (table.columns_named(name).size() > 1) return fmt::format("@{}", column + 1);
  return name.starts_with('@') ? name : is_name(name) ? "@" + name : fmt::format("@\"{}\"", name);
}

std::vector<std::string> names_of(const Source& table, const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(table.headings()[column].name);
  return names;
}

Number number_in(const Source& table, std::size_t column) {
  return {0, ColumnReference{table.headings()[column].name, column + 1}};
}

std::size_t column_of(const ColumnReference& reference, const Statement& statement,
                      const Source& table) {
  const std::vector<Heading>& columns = table.headings();
  if (const auto position = reference.position) {
    if (position >= 1 && position <= columns.size()) return *position - 1;
    throw Error(statement.spot(*statement.text),
                fmt::format("there is no column {}: {} has columns 1 to {}", reference.name,
                            table.name(), columns.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_written =
        reference.name == columns[i].title ||
        reference.name == fmt::format("{} ({})", columns[i].name, columns[i].unit);
    if (is_written) return i;
  }
  if (const auto column = find_column(table, reference.name, {})) return *column;
  refuse_missing_column(table, reference.name);
}

/// Whether one of these is a word of a column's name.
bool has_word(const Source& table, std::size_t column,
              std::initializer_list<std::string_view> words) {
  const std::string key = "_" + key_of(table.headings()[column].name) + "_";
  return std::ranges::any_of(
      words, [&](std::string_view word) { return key.contains(fmt::format("_{}_", word)); });
}

std::vector<Uncertainty> uncertainties_of(const Source& table, const std::string& name,
                                          std::size_t column,
                                          const std::vector<std::size_t>& used) {
  const auto [found, rivals, suspect] = find_errors(table, column, used);
  const std::string written = fmt::format("{}={}", name, reference_to(table, column));
  if (!rivals.empty()) {
    throw Error(
        rivals.size() > 1 ? fmt::format("{} could each be the uncertainty of {}",
                                        listed(names_of(table, rivals)), name)
                          : fmt::format("{} gives only one side of the uncertainty of {}",
                                        names_of(table, rivals)[0], name),
        fmt::format("say which is meant, as in {}±{}", written, reference_to(table, rivals[0])));
  }
  if (suspect &&
      has_word(table, *suspect, {"over", "rel", "relative", "var", "ivar", "variance"})) {
    throw Error(
        fmt::format("{} may be the uncertainty of {}, but only as a ratio or a variance",
                    table.headings()[*suspect].name, name),
        fmt::format(
            "add a column {0}_err with the uncertainty itself, or write {1} if {0} is exact",
            table.headings()[column].name, written));
  }
  if (suspect) {
    throw Error(fmt::format("{} may be the uncertainty of {}, or something else",
                            table.headings()[*suspect].name, name),
                fmt::format("write {0}±{1} if it is, or {0} if {2} is exact", written,
                            reference_to(table, *suspect), name));
  }
  std::vector<Uncertainty> uncertainties;
  for (const auto& [plus, minus, k, label, dof] : found) {
    require_unit(table, plus);
    Uncertainty& u =
        uncertainties.emplace_back(Uncertainty{.plus = number_in(table, plus), .label = label});
    if (minus) require_unit(table, *minus);
    if (minus) u.minus = number_in(table, *minus);
    if (k != 1) u.k = Number{k};
    if (dof) u.dof = number_in(table, *dof);
  }
  return uncertainties;
}

std::string described(const Statement& statement, const Source& table, std::string_view if_bare) {
  const auto text_of = [&](const Number& number) {
    if (!number.is_column()) return fmt::to_string(number.value);
    const Heading& column = table.column_in(number.slot);
    if (column.unit.empty() || table.ignores_units()) return column.name;
    const auto unit = try_unit(column.unit);
    const bool is_scaled = unit && unit->dimension.is_number() && unit->factor != 1;
    return fmt::format("{} ({}{})", column.name, column.unit,
                       is_scaled ? " = " + brief(unit->factor)
                       : unit    ? ""
                                 : ", no unit");
  };
  const Quantity& quantity = statement.quantity;
  if (statement.kind == Statement::Kind::correlation)
    return fmt::format("corr({},{}) = {}", statement.correlation.a, statement.correlation.b,
                       text_of(statement.correlation.r));
  if (statement.kind != Statement::Kind::input || !quantity.arguments.empty() ||
      !quantity.reading_columns.empty())
    return *statement.text;
  std::string phrase = fmt::format("{} = {}", statement.name, text_of(quantity.value));
  for (const Uncertainty& u : quantity.uncertainties) {
    const bool is_typed = !u.plus.is_column() && u.has_unit;
    phrase += std::isnan(u.plus.value) ? " ± (…)"
              : is_typed ? u.relative ? fmt::format(" ± {}%", brief(100 * u.plus.value * u.factor))
                                      : " ± " + brief(u.plus.value * u.factor)
              : u.minus  ? fmt::format(" +{} −{}", text_of(u.plus), text_of(*u.minus))
                         : " ± " + text_of(u.plus);
    if (u.k) phrase += " at k = " + text_of(*u.k);
    if (u.dof) phrase += ", with dof " + text_of(*u.dof);
  }
  if (quantity.limit_flag)
    phrase += fmt::format(", unless {} marks a limit", text_of(*quantity.limit_flag));
  if (!quantity.is_bare()) return phrase;
  return phrase + (quantity.value.is_column() &&
                           table.samples()[table.used_columns()[quantity.value.slot]].quantities > 0
                       ? ", with the uncertainty in its cells"
                       : fmt::format(", {}", if_bare));
}

}  // namespace

std::vector<std::string> column_names(const std::vector<Statement>& statements) {
  std::vector<std::string> names = free_names(statements);
  for (Statement statement : statements) {
    for (const Number* number : statement.columns()) {
      if (!number->column->position) names.push_back(number->column->name);
    }
  }
  return names;
}

std::optional<std::size_t> find_column(const Source& table, std::string_view name,
                                       const std::vector<std::string>& rivals) {
  const bool is_constant = may_be_constant(name);
  std::vector<std::size_t> found = columns_matching(table, "{}", name);
  for (std::size_t i = 0, named = found.size(); named == 0 && i < table.headings().size(); ++i) {
    if (!table.headings()[i].short_name.empty() &&
        key_of(table.headings()[i].short_name) == key_of(name))
      found.push_back(i);
  }
  std::erase_if(found, [&](std::size_t i) {
    const std::string& own = table.headings()[i].name;
    return own != name && (is_constant || std::ranges::contains(rivals, own));
  });
  if (found.size() < 2) return found.empty() ? std::nullopt : std::optional(found[0]);
  throw Error(fmt::format("'{}' could mean column {} or column {} of {}", name, found[0] + 1,
                          found[1] + 1, table.name()),
              fmt::format("say which, as in {}=@{}±@…", name, found[0] + 1));
}

std::vector<std::size_t> named_columns(const Source& table,
                                       const std::vector<Statement>& statements) {
  const std::vector<std::string> names = free_names(statements);
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (const auto column = find_column(table, name, names)) columns.push_back(*column);
  }
  for (Statement statement : statements) {
    for (const Number* number : statement.columns())
      columns.push_back(column_of(*number->column, statement, table));
  }
  return columns;
}

Statement bare_column_input(const Source& table, const std::string& name, std::size_t column) {
  require_unit(table, column);
  return input_statement(name, {.value = number_in(table, column)});
}

Statement column_input(const Source& table, const std::string& name, std::size_t column,
                       const std::vector<std::size_t>& used) {
  Statement input = bare_column_input(table, name, column);
  if (table.samples()[column].quantities == 0)
    input.quantity.uncertainties = uncertainties_of(table, name, column, used);
  return input;
}

bool is_uncertain(const Statement& input, const Source& table) {
  const Quantity& quantity = input.quantity;
  if (input.kind != Statement::Kind::input || quantity.is_exact()) return false;
  return !quantity.is_bare() ||
         table.samples()[table.used_columns()[quantity.value.slot]].quantities > 0;
}

std::vector<Statement> column_correlations(const std::vector<Statement>& statements,
                                           const Source& table,
                                           const std::vector<std::size_t>& used) {
  std::vector<std::string_view> names;
  std::vector<std::size_t> columns;
  for (const Statement& input : statements) {
    if (!input.quantity.value.is_column() || !is_uncertain(input, table)) continue;
    names.push_back(input.name);
    columns.push_back(table.used_columns()[input.quantity.value.slot]);
  }
  std::vector<Statement> found;
  for (const auto& [a, b, column, is_sure] : find_correlations(table, columns, used)) {
    Statement pair = correlation_statement(names[a], names[b], 0);
    const bool is_settled =
        std::ranges::any_of(statements, [&, is_sure = is_sure](const Statement& s) {
          return is_sure ? is_same_pair(s, pair) : s.kind == pair.kind;
        });
    if (is_settled ||
        std::ranges::any_of(found, [&](const Statement& s) { return is_same_pair(s, pair); }))
      continue;
    if (!is_sure) {
      throw Error(
          fmt::format("{} may tie the errors of {} and {} together", table.headings()[column].name,
                      names[a], names[b]),
          key_of(table.headings()[column].name).contains("cov")
              ? fmt::format("for a covariance, add a column corr_{}_{} with it divided by both "
                            "uncertainties; write '{}=0' if they have none",
                            names[a], names[b], *pair.text)
              : fmt::format(
                    "write '{0}={1}' if it is their correlation, or '{0}=0' if they have none",
                    *pair.text, reference_to(table, column)));
    }
    // Catalogues give them to few digits.
    constexpr double rounding = 0.005;
    pair.correlation = {pair.correlation.a, pair.correlation.b, number_in(table, column), rounding};
    found.push_back(std::move(pair));
  }
  return found;
}

std::string bind_columns(Statement& statement, Source& table, std::string_view if_bare) {
  const std::vector<Number*> numbers = statement.columns();
  if (numbers.empty()) return {};
  for (Number* number : numbers)
    number->slot = table.slot_of(column_of(*number->column, statement, table));
  if (Quantity& quantity = statement.quantity; quantity.value.is_column()) {
    const std::size_t column = table.used_columns()[quantity.value.slot];
    quantity.largest_cell = table.samples()[column].largest;
    quantity.has_uncertain_cells = table.samples()[column].quantities > 0;
    if (const auto flag = find_limit_flag(table, column))
      (quantity.limit_flag = number_in(table, *flag))->slot = table.slot_of(*flag);
  }
  if (statement.kind == Statement::Kind::input) adopt_units(statement, table);
  return described(statement, table, if_bare);
}

void refuse_units_like_columns(const std::vector<Statement>& statements, const Source& table,
                               bool are_open) {
  // A parameter can first appear only in a model, or in a definition that a model uses.
  std::set<std::string_view> modelled;
  const auto is_open = [&](const Statement& s) {
    return s.kind != Statement::Kind::formula || modelled.contains(s.name);
  };
  for (const Statement& statement : statements) {
    if (!table.columns_named(statement.name).empty() || statement.kind == Statement::Kind::input)
      modelled.insert(statement.name);
  }
  for (std::size_t known = 0; are_open && known != modelled.size();) {
    known = modelled.size();
    for (const Statement& statement : statements | std::views::filter(is_open)) {
      for (const Term& term : statement.terms()) modelled.insert(term.text);
    }
  }
  std::vector<Statement> open;
  std::vector<Statement> closed;
  for (const Statement& statement : statements)
    (are_open && is_open(statement) ? open : closed).push_back(statement);
  const std::vector<std::string> parameters = free_names(open);
  const auto is_column = [&](std::string_view symbol) {
    return !table.columns_named(symbol).empty();
  };
  refuse_units_like_names(open, [&](std::string_view symbol) {
    return (is_name(symbol) && character_length(symbol) == symbol.size()) || is_column(symbol);
  });
  refuse_units_like_names(closed, [&](std::string_view symbol) {
    return is_column(symbol) || std::ranges::contains(parameters, symbol);
  });
}

void refuse_missing_column(const Source& table, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(table.headings().size());
  for (const Heading& column : table.headings()) names.push_back(column.name);
  const std::string near = nearest(name, names);
  throw Error(
      fmt::format("'{}' is not defined, and {} has no such column", name, table.name()),
      !table.has_header()
          ? fmt::format("it has no header, so name its columns by position, as in {}=@1±@2", name)
      : near.empty() ? "its columns are " + listed(names)
                     : fmt::format("did you mean {}? Its columns are {}", near, listed(names)));
}

}  // namespace errprop
