#include "language/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "language/binder.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

bool is_hidden(const Defined& definition) { return definition->statement.name.starts_with('_'); }

/// The names in a correlation or a condition, with the operand that each is.
std::vector<std::string_view> names_in(const Statement& relation) {
  if (relation.kind == Kind::correlation) return {relation.name, relation.body};
  std::vector<std::string_view> names;
  for (const Term& term : relation.expression) {
    if (term.op == Op::input) names.push_back(term.text);
  }
  return names;
}

}  // namespace

Job sorted_into_job(const std::vector<Defined>& definitions) {
  Job job;
  for (const Defined& definition : definitions) {
    switch (definition->statement.kind) {
      case Kind::input: job.inputs.push_back(definition); break;
      case Kind::probability: job.probabilities.push_back(definition); break;
      case Kind::formula:
        if (definition->statement.name.empty() ||
            !(is_hidden(definition) || definition->is_constant)) {
          job.results.push_back(definition);
        }
        break;
      default: job.relations.push_back(definition);
    }
  }
  if (job.results.size() + job.probabilities.size() > limits::results) {
    throw Error(fmt::format("the job has too many results: the limit is {}", limits::results),
                "hide helpers with a leading _, or give each result its own line in a batch file");
  }
  return job;
}

Job make_job(std::vector<Statement> statements) {
  const std::vector<Defined> definitions = bind_names(std::move(statements), nullptr, 0);
  Job job = sorted_into_job(definitions);
  if (!job.asks_nothing()) return job;
  std::ranges::copy_if(definitions, std::back_inserter(job.results), [](const Defined& definition) {
    return definition->is_constant && !is_hidden(definition);
  });
  if (job.results.empty()) job.results = job.inputs;
  if (job.results.empty())
    throw Error("there is nothing to calculate",
                "give a formula, as in: errprop x/y x=10±1 y=2±0.1");
  return job;
}

Scope::Scope(std::vector<Statement> pinned) {
  std::vector<Statement> inputs;
  for (Statement& statement : pinned) {
    const bool is_relation =
        statement.kind == Kind::correlation || statement.kind == Kind::condition;
    unused_.emplace(is_relation ? *statement.text : statement.name);
    (is_relation ? pinned_relations_ : inputs).push_back(std::move(statement));
  }
  for (const Defined& input : bind_names(std::move(inputs), nullptr, 0)) {
    share(input);
    pinned_.emplace(input->statement.name);
    ++order_;
  }
}

Job Scope::read_line(std::vector<Statement> statements) {
  const auto is_local = [&](std::string_view name) {
    return std::ranges::any_of(statements, [&](const Statement& s) {
      return s.kind != Kind::correlation && s.name == name;
    });
  };
  const bool has_formula = std::ranges::any_of(statements, [](const Statement& s) {
    return s.kind == Kind::formula || s.kind == Kind::probability;
  });
  if (!has_formula) {
    std::erase_if(statements, [&](const Statement& s) {
      return s.kind == Kind::input && pinned_.contains(s.name);
    });
  }
  // A shared relation holds for as long as its names mean what they did.
  Relations inherited;
  for (const Defined& relation : relations_) {
    if (has_formula && std::ranges::none_of(names_in(relation->statement), is_local))
      inherited.push_back(relation);
  }
  for (const Statement& relation : pinned_relations_) {
    const auto is_known = [&](std::string_view name) {
      return !is_name(name) || name == "pi" || is_local(name) || find(name);
    };
    if (!has_formula || !std::ranges::all_of(names_in(relation), is_known)) continue;
    std::erase_if(statements, [&](const Statement& s) { return is_same_pair(s, relation); });
    statements.push_back(relation);
    unused_.erase(*relation.text);
  }

  renew_correlations(statements);
  const std::vector<Defined> definitions = bind_names(std::move(statements), this, order_);
  order_ += definitions.size();
  Job job = sorted_into_job(definitions);
  // Beside nothing but constants, inputs are as shared as on a line of their own.
  const bool shares_inputs =
      job.asks_nothing() && std::ranges::none_of(definitions, [](const Defined& d) {
        return d->statement.kind == Kind::formula && !d->is_constant;
      });
  // A named result keeps the correlations that held for it, even once its inputs are replaced.
  Relations carried = job.relations;
  std::ranges::copy_if(inherited, std::back_inserter(carried),
                       [](const Defined& d) { return d->statement.kind == Kind::correlation; });
  const auto own_relations =
      carried.empty() ? nullptr : std::make_shared<const Relations>(std::move(carried));
  for (const Defined& definition : definitions) {
    const Statement& statement = definition->statement;
    for (const Defined& operand : definition->operands) {
      if (!unused_.empty() && operand && operand == find(operand->statement.name))
        unused_.erase(std::string(operand->statement.name));
    }
    if (statement.kind == Kind::input && shares_inputs) share(definition);
    if (statement.kind != Kind::formula || statement.name.empty()) continue;
    if (!own_relations) {
      share(definition);
      continue;
    }
    Definition carrying = *definition;
    carrying.relations = own_relations;
    share(std::make_shared<const Definition>(std::move(carrying)));
  }
  for (const Defined& relation : shares_inputs ? job.relations : Relations{}) {
    std::erase_if(relations_, [&](const Defined& old) {
      return is_same_pair(old->statement, relation->statement);
    });
    relations_.push_back(relation);
  }
  job.relations.insert(job.relations.end(), inherited.begin(), inherited.end());
  return job;
}

/// A shared correlation goes by name, so it also holds for an input that this line defines anew.
void Scope::renew_correlations(std::vector<Statement>& statements) const {
  for (const Defined& relation : relations_) {
    const Statement& shared = relation->statement;
    if (shared.kind != Kind::correlation ||
        std::ranges::any_of(statements,
                            [&](const Statement& s) { return is_same_pair(s, shared); }))
      continue;
    bool is_renewed = false;
    bool are_inputs = true;
    for (const std::string_view name : {shared.name, shared.body}) {
      const auto local = std::ranges::find_if(statements, [&](const Statement& s) {
        return s.kind != Kind::correlation && s.name == name;
      });
      const Defined earlier = find(name);
      is_renewed |= local != statements.end();
      are_inputs &= local != statements.end() ? local->kind == Kind::input
                                              : earlier && earlier->statement.kind == Kind::input;
    }
    if (is_renewed && are_inputs) statements.push_back(shared);
  }
}

void Scope::share(const Defined& definition) {
  const std::string_view name = definition->statement.name;
  if (pinned_.contains(name)) return;
  shared_.insert_or_assign(std::string(name), definition);
  std::erase_if(relations_, [&](const Defined& relation) {
    const auto names = names_in(relation->statement);
    return relation->statement.kind == Kind::condition &&
           std::ranges::find(names, name) != names.end();
  });
}

void Scope::forget(std::string_view name) {
  if (pinned_.contains(name)) return;
  shared_.erase(std::string(name));
  failed_.emplace(name);
}

Defined Scope::find(std::string_view name) const {
  const auto found = shared_.find(name);
  return found == shared_.end() ? nullptr : found->second;
}

std::vector<std::string> Scope::names() const {
  constexpr std::size_t most = 1000;  // enough to suggest from, and no slower in a long file
  std::vector<std::string> names;
  for (auto it = shared_.begin(); it != shared_.end() && names.size() < most; ++it)
    names.push_back(it->first);
  return names;
}

}  // namespace errprop
