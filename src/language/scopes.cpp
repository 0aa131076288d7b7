#include "language/scopes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/relations.hpp"

namespace errprop {

bool binds(const Statement& statement, std::string_view name) {
  return std::ranges::any_of(statement.terms(), [&](const Term& term) {
    return term.op == Op::variable && term.text == name;
  });
}

void refuse_hidden_uses(const Definition& definition) {
  const Statement& statement = definition.statement;
  std::vector<std::string_view> bound = statement.parameters;
  auto operand = definition.operands.begin();
  for (const Term& term : statement.terms()) {
    if (term.construct == Construct::binding) bound.push_back(term.text);
    if (is_routine(term.construct)) bound.pop_back();
    if (!term.is_reference()) continue;
    const Defined& used = *operand++;
    if (bound.empty() || !used || used->statement.kind != Statement::Kind::formula) continue;
    InputWalk walk;
    std::ranges::for_each(used->operands, [&](const Defined& below) { walk.visit(below); });
    for (const std::string_view name : bound) {
      if (std::ranges::none_of(walk.seen,
                               [&](const Definition* d) { return d->statement.name == name; }))
        continue;
      throw Error(
          statement.spot(term.text),
          fmt::format("{0} is worked out from the job's {1}, and not from the {1} that varies here",
                      term.text, name),
          fmt::format("make it a function, {0}({1})=…; or if it is meant to stay put, give this "
                      "{1} another name",
                      term.text, name));
    }
  }
}

}  // namespace errprop
