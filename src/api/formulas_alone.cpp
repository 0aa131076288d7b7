#include "api/formulas_alone.hpp"

#include <algorithm>

#include "language/binder.hpp"
#include "symbolic/working.hpp"

namespace errprop {
namespace {

std::vector<std::string> open_names(const std::vector<Statement>& statements) {
  std::vector<std::string> names = free_names(statements);
  std::erase_if(names, [&](const std::string& name) {
    return name.starts_with(constant_prefix) ||
           std::ranges::any_of(statements, [&](const Statement& s) {
             const auto term = std::ranges::find(s.expression, name, &Term::text);
             return term != s.expression.end() && default_constant(s, term->text);
           });
  });
  return names;
}

}  // namespace

bool lacks_values(const std::vector<Statement>& statements) {
  return !open_names(statements).empty() &&
         std::ranges::none_of(statements, [](const Statement& s) {
           return s.kind == Statement::Kind::input && !s.quantity.is_exact();
         });
}

Report formulas_alone(std::vector<Statement> statements) {
  for (const std::string& name : open_names(statements))
    statements.push_back(input_statement(name, {.is_free = true}));
  const BoundJob job = bind_job(std::move(statements));
  Report report{.has_values = false};
  for (const Defined& definition : job.results) {
    const Statement& formula = definition->statement;
    if (formula.comparison) continue;
    report.results.push_back(
        {.name = std::string(formula.name.empty() ? formula.body : formula.name),
         .formula = std::string(formula.body),
         .working = std::make_shared<const Working>(working_of(*definition, true))});
  }
  if (report.results.empty() || !job.probabilities.empty())
    throw Error("a comparison or a probability needs the values of its inputs");
  for (const Defined& relation : job.relations) {
    const Statement::Correlation& pair = relation->statement.correlation;
    if (relation->statement.kind == Statement::Kind::correlation && pair.r.value != 0)
      report.input_correlations.push_back({std::string(pair.a), std::string(pair.b), pair.r.value});
  }
  return report;
}

}  // namespace errprop
