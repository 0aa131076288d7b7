#include "columns/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include <cmath>
#include "base/number.hpp"
#include "base/text.hpp"
#include "language/binder.hpp"
#include "language/names.hpp"
#include "lowering/make_problem.hpp"

namespace errprop {
namespace {

/// What stands before and after a name in the name of its error column.
using Affixes = std::pair<std::string_view, std::string_view>;

constexpr Affixes symmetric[] = {
    {"", "_err"},   {"", "_error"},  {"", "err"},    {"", "Err"},          {"", "_unc"},
    {"", "_sigma"}, {"sigma_", ""},  {"err_", ""},   {"e_", ""},           {"u(", ")"},
    {"Δ", ""},      {"", " err"},    {"", " error"}, {"", "_uncertainty"}, {"", " uncertainty"},
    {"σ_", ""},     {"", "_stderr"}, {"", ".err"}};
constexpr Affixes lower[] = {{"", "_err_minus"},   {"", "err2"},    {"", "_err2"},
                             {"", "_error_minus"}, {"", "_err_lo"}, {"", "_err_low"},
                             {"", "_err_lower"}};
constexpr Affixes upper[] = {{"", "_err_plus"},   {"", "err1"},    {"", "_err1"},
                             {"", "_error_plus"}, {"", "_err_hi"}, {"", "_err_high"},
                             {"", "_err_upper"}};
/// These often mean something else: a step, a velocity component, another spread.
constexpr Affixes doubtful[] = {{"d", ""},   {"u_", ""},  {"", "_sd"}, {"", "_std"},
                                {"", "_se"}, {"sd_", ""}, {"d_", ""},  {"delta_", ""}};

std::string reference_to(const Source& table, std::size_t column) {
  const std::string& name = table.headings()[column].name;
  return name.starts_with('@') ? name : is_name(name) ? "@" + name : fmt::format("@\"{}\"", name);
}

std::vector<std::string> names_of(const Source& table, const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(table.headings()[column].name);
  return names;
}

/// The columns named `stem` between one of the affixes: those that match in case, if any do.
std::vector<std::size_t> matches(const Source& table, std::string_view stem,
                                 std::span<const Affixes> affixes) {
  const std::vector<Heading>& columns = table.headings();
  std::array<std::vector<std::size_t>, 3> found;  // exactly, in the stem, and not in case
  for (const auto& [before, after] : affixes) {
    const std::string wanted = fmt::format("{}{}{}", before, stem, after);
    const std::string folded = fold_case(wanted);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = columns[i].name;
      if (name.size() != wanted.size() || fold_case(name) != folded) continue;
      const std::string own_stem = name.substr(before.size(), stem.size());
      // B_err belongs to B, and not to b, where the table has both.
      const bool is_anothers = own_stem != stem && own_stem != name &&
                               std::ranges::count(columns, own_stem, &Heading::name) != 0;
      std::vector<std::size_t>& list = found[name == wanted ? 0 : own_stem == stem ? 1 : 2];
      if (!is_anothers && std::ranges::count(list, i) == 0) list.push_back(i);
    }
  }
  return !found[0].empty() ? found[0] : !found[1].empty() ? found[1] : found[2];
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
    for (const char* form : {"{} ({})", "{} [{}]", "{}({})", "{}[{}]"}) {
      if (reference.name == fmt::format(fmt::runtime(form), columns[i].name, columns[i].unit))
        return i;
    }
  }
  if (const auto column = find_column(table, reference.name, {})) return *column;
  refuse_missing_column(table, reference.name);
}

/// The error for a header that has no known unit in its brackets.
void require_unit(const Source& table, const std::string& name, std::size_t column) {
  const Heading& header = table.headings()[column];
  if (header.unit.empty() || header.unit == "1" || header.unit == "-") return;
  const std::string title = fmt::format("{} ({})", header.name, header.unit);
  try {
    (void)parse_unit(
        {title, std::string_view(title).substr(header.name.size() + 2, header.unit.size())});
  } catch (Error& error) {
    error.hint += fmt::format("{}to take plain numbers, name the columns, as in {}=@{}±@…",
                              error.hint.empty() ? "" : "; ", name, column + 1);
    throw;
  }
}

std::optional<Uncertainty> error_columns(const Source& table, const std::string& name,
                                         std::size_t column) {
  const std::string& stem = table.headings()[column].name;
  const std::string written = fmt::format("{}={}", name, reference_to(table, column));
  const auto even = matches(table, stem, symmetric);
  const auto below = matches(table, stem, lower);
  const auto above = matches(table, stem, upper);
  // Our own output has all three, and its two sides say more than their average.
  if (below.size() == 1 && above.size() == 1 &&
      (even.empty() || names_of(table, even) == std::vector{stem + "_err"})) {
    for (const std::size_t side : {below[0], above[0]}) require_unit(table, name, side);
    return Uncertainty{number_in(table, above[0]), number_in(table, below[0])};
  }
  std::vector<std::size_t> all = even;
  for (const auto& side : {below, above}) all.insert(all.end(), side.begin(), side.end());
  if (all.size() > 1 || even.size() != all.size()) {
    throw Error(
        all.size() > 1 ? fmt::format("{} could each be the uncertainty of {}",
                                     listed(names_of(table, all)), name)
                       : fmt::format("{} gives only one side of the uncertainty of {}",
                                     names_of(table, all)[0], name),
        fmt::format("say which is meant, as in {}±{}", written, reference_to(table, all[0])));
  }
  if (!even.empty()) {
    require_unit(table, name, even[0]);
    return Uncertainty{number_in(table, even[0])};
  }
  std::vector<std::size_t> maybe = matches(table, stem, doubtful);
  for (std::size_t i = 0; i < table.headings().size(); ++i) {
    const std::string& other = table.headings()[i].name;
    if (other.starts_with(stem + "_err")) maybe.push_back(i);
  }
  if (!maybe.empty()) {
    throw Error(fmt::format("{} may be the uncertainty of {}, or something else",
                            names_of(table, maybe)[0], name),
                fmt::format("write {0}±{1} if it is, or {0} if {2} is exact", written,
                            reference_to(table, maybe[0]), name));
  }
  return std::nullopt;
}

/// Take the units of a quantity's columns from the header.
void adopt_units(WrittenQuantity& quantity, const Statement& statement, const Source& table) {
  const auto unit_of = [&](const Number& number) {
    const std::string& text =
        number.is_column() ? table.column_in(number.slot).unit : std::string();
    return text.empty() ? std::nullopt : try_unit(text);
  };
  std::vector<Number> in_own_unit = quantity.arguments;
  for (const auto& number : {std::optional(quantity.value), quantity.min, quantity.max})
    in_own_unit.push_back(number.value_or(Number{}));
  const bool had_unit = !quantity.unit.text.empty();
  for (const Number& number : in_own_unit) {
    const auto unit = unit_of(number);
    if (!unit) continue;
    if (had_unit && quantity.unit.dimension == unit->dimension && quantity.value.is_column() &&
        quantity.has_borrowed_unit) {
      for (Uncertainty& u : quantity.uncertainties)
        u.factor *= u.relative || !u.has_unit ? 1 : quantity.unit.factor / unit->factor;
    } else if (!quantity.unit.text.empty() && (quantity.unit.factor != unit->factor ||
                                               quantity.unit.dimension != unit->dimension ||
                                               quantity.unit.offset != unit->offset)) {
      throw Error(statement.spot(*statement.text),
                  fmt::format("{} is in {}, but the header gives {} in {}", statement.name,
                              quantity.unit.text, table.column_in(number.slot).name, unit->text));
    }
    quantity.unit = *unit;
  }
  for (Uncertainty& uncertainty : quantity.uncertainties) {
    const auto unit = unit_of(uncertainty.plus);
    const auto other = uncertainty.minus ? unit_of(*uncertainty.minus) : unit;
    if (unit.value_or(quantity.unit).text != other.value_or(quantity.unit).text) {
      throw Error(fmt::format("the two sides of the uncertainty of {} have different units",
                              statement.name));
    }
    if (!unit || unit->text == quantity.unit.text) continue;
    const Uncertainty before = uncertainty;
    give_unit(uncertainty, *unit, quantity);
    if (before.has_unit &&
        (before.factor != uncertainty.factor || before.relative != uncertainty.relative)) {
      throw Error(statement.spot(*statement.text),
                  fmt::format("the header gives this uncertainty in {}", unit->text));
    }
  }
}

std::string described(const Statement& statement, const Source& table, std::string_view if_bare) {
  const auto text_of = [&](const Number& number) {
    if (!number.is_column()) return fmt::to_string(number.value);
    const Heading& column = table.column_in(number.slot);
    if (column.unit.empty()) return column.name;
    const auto unit = try_unit(column.unit);
    const bool is_scaled = unit && unit->dimension.is_number() && unit->factor != 1;
    return fmt::format("{} ({}{})", column.name, column.unit,
                       is_scaled ? " = " + brief(unit->factor)
                       : unit    ? ""
                                 : ", no unit");
  };
  const Quantity& quantity = statement.quantity;
  if (statement.kind != Statement::Kind::input || !quantity.arguments.empty())
    return *statement.text;
  std::string phrase = fmt::format("{} = {}", statement.name, text_of(quantity.value));
  for (const Uncertainty& u : quantity.uncertainties) {
    const bool is_typed = !u.plus.is_column() && u.has_unit;
    phrase += std::isnan(u.plus.value) ? " ± (…)"
              : is_typed ? u.relative ? fmt::format(" ± {}%", brief(100 * u.plus.value * u.factor))
                                      : " ± " + brief(u.plus.value * u.factor)
              : u.minus ? fmt::format(" +{} −{}", text_of(u.plus), text_of(*u.minus))
                         : " ± " + text_of(u.plus);
  }
  if (!quantity.is_bare()) return phrase;
  return phrase + (quantity.value.is_column() &&
                           table.holds_quantities(table.used_columns()[quantity.value.slot])
                       ? ", with the uncertainty in its cells (a plain number is exact)"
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
  std::vector<std::size_t> found = matches(table, name, std::array{Affixes{}});
  std::erase_if(found, [&](std::size_t i) {
    const std::string& own = table.headings()[i].name;
    return own != name && (is_constant || std::ranges::count(rivals, own) != 0);
  });
  if (found.size() < 2) return found.empty() ? std::nullopt : std::optional(found[0]);
  throw Error(fmt::format("'{}' could mean column {} or column {} of {}", name, found[0] + 1,
                          found[1] + 1, table.name()),
              fmt::format("say which, as in {}=@{}±@…", name, found[0] + 1));
}

Statement column_input(const Source& table, const std::string& name, std::size_t column,
                       bool with_errors) {
  require_unit(table, name, column);
  Quantity quantity{.value = number_in(table, column)};
  if (const auto errors = with_errors ? error_columns(table, name, column) : std::nullopt)
    quantity.uncertainties = {*errors};
  return input_statement(name, std::move(quantity));
}

std::string bind_columns(Statement& statement, Source& table, std::string_view if_bare) {
  const std::vector<Number*> numbers = statement.columns();
  if (numbers.empty()) return {};
  for (Number* number : numbers)
    number->slot = table.slot_of(column_of(*number->column, statement, table));
  if (const Number& value = statement.quantity.value; value.is_column())
    statement.quantity.largest_cell = table.largest_at_start(table.used_columns()[value.slot]);
  if (statement.kind == Statement::Kind::input) adopt_units(statement.quantity, statement, table);
  return described(statement, table, if_bare);
}

std::vector<Series> load_series(Source& table, std::vector<Statement> inputs,
                                const std::vector<Statement>& others, const Options& options,
                                bool with_digits) {
  const std::size_t count = inputs.size();
  std::ranges::copy_if(others, std::back_inserter(inputs), is_value);
  const std::vector<Defined> definitions = bind_names(std::move(inputs), nullptr, 0);
  Problem problem;
  for (const Defined& input : std::span(definitions).first(count))
    problem.inputs.push_back(quantity_of(*input, input));
  return table.load(problem, options, with_digits);
}

void refuse_units_like_columns(const std::vector<Statement>& statements, const Source& table,
                               bool are_open) {
  refuse_units_like_names(statements, [&](std::string_view symbol) {
    return (are_open && is_name(symbol) && character_length(symbol) == symbol.size()) ||
           !matches(table, symbol, std::array{Affixes{}}).empty();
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
