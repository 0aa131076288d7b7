#include "fit/typed_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>
#include <utility>

#include "columns/memory_source.hpp"
#include "fit/fitting.hpp"

namespace errprop {
namespace {

bool is_list(const Statement& statement) {
  return statement.kind == Statement::Kind::input && !statement.quantity.readings.empty();
}

bool is_model(const Statement& formula, const std::vector<Statement>& statements) {
  return formula.kind == Statement::Kind::formula && !formula.name.empty() &&
         std::ranges::any_of(
             statements, [&](const Statement& s) { return is_list(s) && s.name == formula.name; });
}

/// The models' names, and all that they draw on.
std::set<std::string_view> names_in_models(const std::vector<Statement>& statements) {
  std::set<std::string_view> names;
  for (std::size_t known = statements.size() + 1; known != names.size();) {
    known = names.size();
    for (const Statement& statement : statements) {
      if (!is_model(statement, statements) && !names.contains(statement.name)) continue;
      names.insert(statement.name);
      for (const Term& term : statement.expression) {
        if (term.is_reference()) names.insert(term.name());
      }
    }
  }
  return names;
}

}  // namespace

bool has_typed_model(const std::vector<Statement>& statements) {
  return std::ranges::any_of(statements, is_list) &&
         std::ranges::any_of(statements,
                             [&](const Statement& s) { return is_model(s, statements); });
}

Report fit_typed_lists(std::vector<Statement> statements, const Options& options) {
  const std::set<std::string_view> names = names_in_models(statements);
  std::deque<std::vector<double>> numbers;
  Columns columns;
  const auto add_column = [&](const std::string& title, std::vector<double> cells) {
    columns.push_back({title, numbers.emplace_back(std::move(cells))});
    return Number{0, ColumnReference{title, columns.size()}};
  };
  for (Statement& statement : statements) {
    if (!is_list(statement) || !names.contains(statement.name)) continue;
    Quantity& quantity = statement.quantity;
    if (!columns.empty() && quantity.readings.size() != numbers[0].size())
      throw Error(quantity.spot,
                  fmt::format("{} has {} points, but {} has {}", statement.name,
                              quantity.readings.size(), columns[0].title, numbers[0].size()));
    quantity.value = add_column(
        std::string(statement.name),
        quantity.readings | std::views::transform(&Real::value) | std::ranges::to<std::vector>());
    quantity.readings.clear();
    if (!quantity.point_errors.empty())
      quantity.uncertainties.push_back({add_column(fmt::format("{}_err", statement.name),
                                                   std::exchange(quantity.point_errors, {}))});
  }
  MemorySource table(columns);
  Options quiet = options;  // since nothing was read from a file
  quiet.notify = [&](const Note& note) {
    if (note.code != NoteCode::column_read) options.notify(note);
  };
  Report report;
  fit_groups(statements, table, {}, nullptr, quiet, keeping(report));
  return report;
}

}  // namespace errprop
