#include "columns/row_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "columns/carried.hpp"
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

bool has_row_reduction(const Statement& statement) {
  return std::ranges::any_of(statement.expression, [](const Term& term) {
    return is_over_rows(term.reduction, term.arguments);
  });
}

/// `known` has the answer for each name so far, which also ends any cycle.
bool differs_by_row(const Statement& statement, const std::vector<Statement>& statements,
                    std::map<std::string_view, bool>& known) {
  if (statement.kind == Statement::Kind::input) return statement.has_columns();
  std::vector<bool> stack;
  for (const Term& term : statement.expression) {
    bool differs = false;
    for (std::size_t i = 0; i < term.operands(); ++i, stack.pop_back()) differs |= stack.back();
    const std::string_view name = term.name();
    if (term.is_reference() && is_name(name) && known.try_emplace(name).second) {
      const auto defining = std::ranges::find(statements, name, &Statement::name);
      known[name] = defining == statements.end() ? !may_be_constant(name)
                                                 : differs_by_row(*defining, statements, known);
    }
    stack.push_back((term.is_reference() && known[name]) ||
                    (differs && !is_over_rows(term.reduction, term.arguments)));
  }
  return !stack.empty() && stack.back();
}

std::set<std::string> shared_errors_in(const Source& table) {
  constexpr std::string_view infix = "_shared_";
  std::set<std::string> names;
  for (const Heading& column : table.headings()) {
    if (const std::size_t at = column.name.find(infix); at != std::string::npos)
      names.insert(column.name.substr(at + infix.size()));
  }
  return names;
}

/// A label travels with a table only if the job that wrote it was given its correlation.
void settle_labels(std::vector<Statement>& statements, const std::set<std::string>& carried,
                   std::vector<Note>& notes) {
  std::vector<Statement> idle;
  for (const Statement& given : statements) {
    if (given.kind != Statement::Kind::label) continue;
    const std::string label = usual_label(given.correlation.a);
    const auto has_label = [&](const Statement& input) {
      return std::ranges::contains(input.quantity.uncertainties, label, &Uncertainty::label);
    };
    const auto is_typed = [&](const Statement& input) {
      return has_label(input) && !input.has_columns();
    };
    if (carried.contains(label)) {
      if (std::ranges::none_of(statements, has_label)) idle.push_back(given);
    } else if (!carried.empty() && given.correlation.r.value > 0 &&
               std::ranges::any_of(statements, is_typed)) {
      notes.push_back(
          {NoteCode::shared_error,
           fmt::format("corr({}) doesn't reach the errors in the _shared_ columns; if one of those "
                       "had that label, give it to the job that wrote them too",
                       label),
           Severity::warning});
    }
  }
  for (const Statement& given : idle)
    std::erase_if(statements, [&](const Statement& s) { return is_same_pair(s, given); });
}

}  // namespace

Problem row_problem(Source& table, std::vector<Statement> statements, std::vector<Note>& notes,
                    Carried carried) {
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
  const bool reduces = std::ranges::any_of(statements, has_row_reduction);
  const auto bind = [&](Statement& statement) {
    if (std::string phrase = bind_columns(statement, table,
                                          reduces ? "with no errors of its own" : "taken as exact");
        !phrase.empty())
      notes.push_back({NoteCode::column_read, std::move(phrase)});
  };
  std::ranges::for_each(statements, bind);
  if (statements.size() > typed && !reduces && shared_errors_in(table).empty())
    require_uncertainty(statements, statements[typed].name, table);
  for (Statement& correlation : column_correlations(statements, table, used))
    bind(statements.emplace_back(std::move(correlation)));

  std::vector<Statement> pairs;
  std::ranges::copy_if(statements, std::back_inserter(pairs),
                       [](const Statement& s) { return s.kind == Statement::Kind::correlation; });
  const LabelsInRows labels{reduces, reduces, shared_errors_in(table)};
  settle_labels(statements, labels.carried, notes);
  BoundJob job = bind_job(std::move(statements));
  job.rows = labels;
  Problem problem;
  try {
    problem = make_problem(std::move(job));
  } catch (Error& error) {
    advise_on_units(error, table);
    throw;
  }
  if (carried != Carried::none)
    problem = with_carried_errors(problem, table, pairs, carried == Carried::traced, notes);
  for (const std::string& name : problem.unused_inputs)
    notes.push_back({NoteCode::unused_input, "no formula uses " + name, Severity::warning});
  return problem;
}

bool is_reduction(const std::vector<Statement>& statements) {
  std::map<std::string_view, bool> known;
  return std::ranges::any_of(statements, has_row_reduction) &&
         std::ranges::none_of(statements, [&](const Statement& s) {
           return s.kind != Statement::Kind::input && s.kind != Statement::Kind::function &&
                  !s.name.starts_with('_') && differs_by_row(s, statements, known);
         });
}

}  // namespace errprop
