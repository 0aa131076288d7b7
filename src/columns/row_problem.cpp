#include "columns/row_problem.hpp"
#include <fmt/format.h>
#include <algorithm>
#include "columns/pairing.hpp"
#include "lowering/make_problem.hpp"

namespace errprop {

Problem row_problem(Source& table, std::vector<Statement> statements, std::vector<Note>& notes) {
  if (statements.empty())
    throw Error("there is nothing to calculate",
                "give a formula, as in: errprop z=x/y --csv data.csv");
  refuse_units_like_columns(statements, table);
  const std::vector<std::string> names = free_names(statements);
  for (const Statement& statement : statements) {
    const bool hides = statement.kind == Statement::Kind::input &&
                       !statement.quantity.has_columns() &&
                       std::ranges::count(table.headings(), statement.name, &Heading::name) != 0;
    if (hides) notes.push_back({NoteCode::column_hidden, *statement.text + ", and not the column"});
  }
  for (const std::string& name : names) {
    if (const auto column = find_column(table, name, names)) {
      statements.push_back(column_input(table, name, *column, true));
    } else if (!may_be_constant(name)) {
      refuse_missing_column(table, name);
    }
  }
  for (Statement& statement : statements) {
    if (std::string phrase = bind_columns(statement, table); !phrase.empty())
      notes.push_back({NoteCode::column_read, std::move(phrase)});
  }
  Problem problem = make_problem(bind_job(std::move(statements)));
  for (const std::string& name : problem.unused_inputs)
    notes.push_back({NoteCode::unused_input, "no formula uses " + name, Severity::warning});
  return problem;
}

}  // namespace errprop
