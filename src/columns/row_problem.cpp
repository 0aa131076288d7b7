#include "columns/row_problem.hpp"
#include <fmt/format.h>
#include <algorithm>
#include "columns/header_units.hpp"
#include "columns/pairing.hpp"
#include "formula/tokens.hpp"
#include "lowering/make_problem.hpp"

namespace errprop {

namespace {

/// A job of exact numbers has most likely lost its uncertainties. `name` is a column that was taken
/// as exact without being told.
void require_uncertainty(const std::vector<Statement>& statements, std::string_view name,
                         const Source& table) {
  const auto is_quantity = [](const Term& term) {
    return term.op == Op::input && !is_name(term.text) &&
           literal_length(term.text) != term.text.size();
  };
  for (const Statement& statement : statements) {
    if (is_uncertain(statement, table) || std::ranges::any_of(statement.expression, is_quantity))
      return;
  }
  throw Error(
      fmt::format(
          "nothing in this job is uncertain: no column of {} is known as the uncertainty of {}",
          table.name(), name),
      fmt::format(
          "write {0}=@{0}±@COLUMN or {0}=@{0}±0.1, or {0}=@{0} for each column that is exact",
          name));
}

}  // namespace

Problem row_problem(Source& table, std::vector<Statement> statements, std::vector<Note>& notes) {
  if (statements.empty())
    throw Error("there is nothing to calculate",
                "give a formula, as in: errprop z=x/y --csv data.csv");
  refuse_units_like_columns(statements, table);
  const std::vector<std::string> names = free_names(statements);
  for (const Statement& statement : statements) {
    const bool hides = statement.kind == Statement::Kind::input &&
                       !statement.quantity.has_columns() &&
                       std::ranges::contains(table.headings(), statement.name, &Heading::name);
    if (hides) notes.push_back({NoteCode::column_hidden, *statement.text + ", and not the column"});
  }
  const std::vector<std::size_t> used = named_columns(table, statements);
  const std::size_t typed = statements.size();
  for (const std::string& name : names) {
    if (const auto column = find_column(table, name, names)) {
      statements.push_back(column_input(table, name, *column, used));
    } else if (!may_be_constant(name)) {
      refuse_missing_column(table, name);
    }
  }
  const auto bind = [&](Statement& statement) {
    if (std::string phrase = bind_columns(statement, table); !phrase.empty())
      notes.push_back({NoteCode::column_read, std::move(phrase)});
  };
  std::ranges::for_each(statements, bind);
  if (statements.size() > typed) require_uncertainty(statements, statements[typed].name, table);
  for (Statement& correlation : column_correlations(statements, table, used))
    bind(statements.emplace_back(std::move(correlation)));
  BoundJob job = bind_job(std::move(statements));
  Problem problem;
  try {
    problem = make_problem(std::move(job));
  } catch (Error& error) {
    advise_on_units(error, table);
    throw;
  }
  for (const std::string& name : problem.unused_inputs)
    notes.push_back({NoteCode::unused_input, "no formula uses " + name, Severity::warning});
  return problem;
}

}  // namespace errprop
