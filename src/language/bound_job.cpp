#include "language/bound_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/fix.hpp"
#include "base/text.hpp"
#include "errprop/limits.hpp"
#include "language/binder.hpp"
#include "language/reported.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

bool is_hidden(const Defined& definition) { return definition->statement.name.starts_with('_'); }

/// n=1/3, or c=const.c.
bool is_named_constant(const Defined& definition) {
  const Statement& statement = definition->statement;
  return statement.kind == Kind::formula &&
         (definition->is_constant || (!statement.to && is_value(statement)));
}

void add_label(LabelCorrelations& labels, const Statement& given) {
  if (!labels.emplace(usual_label(given.correlation.a), given.correlation.r.value).second)
    throw Error(given.spot(*given.text), "this correlation is given twice");
}

/// It is most likely a slip, as corr(x)=0.5 is.
void refuse_unused_labels(const std::vector<Defined>& definitions) {
  for (const Defined& given : definitions) {
    const Statement& statement = given->statement;
    if (statement.kind != Kind::label) continue;
    const auto has_label = [label = usual_label(statement.correlation.a)](const Defined& d) {
      return d &&
             std::ranges::contains(d->statement.quantity.uncertainties, label, &Uncertainty::label);
    };
    if (std::ranges::any_of(definitions, [&](const Defined& d) {
          return has_label(d) || std::ranges::any_of(d->operands, has_label);
        }))
      continue;
    throw Error(statement.spot(statement.correlation.a),
                fmt::format("no uncertainty is labelled {}", statement.correlation.a),
                "a label is written x=10±0.5(syst), and a correlation of two inputs corr(x,y)=0.5");
  }
}

const Statement* defining(const std::vector<Statement>& statements, std::string_view name) {
  const auto found = std::ranges::find(statements, name, &Statement::name);
  return found == statements.end() ? nullptr : &*found;
}

}  // namespace

BoundJob sorted_into_job(const std::vector<Defined>& definitions) {
  BoundJob job;
  for (const Defined& definition : definitions) {
    switch (definition->statement.kind) {
      case Kind::input:
        (definition->statement.quantity.block ? job.supplied : job.inputs).push_back(definition);
        break;
      case Kind::probability: job.probabilities.push_back(definition); break;
      case Kind::formula:
        if (definition->statement.name.empty() ||
            !(is_hidden(definition) || is_named_constant(definition))) {
          job.results.push_back(definition);
        }
        break;
      case Kind::function: break;
      case Kind::label: add_label(job.labels, definition->statement); break;
      default: job.relations.push_back(definition);
    }
  }
  if (job.results.size() + job.probabilities.size() > limits::results) {
    throw Error(fmt::format("the job has too many results: the limit is {}", limits::results),
                "hide helpers with a leading _, or give each result its own line in a batch file");
  }
  return job;
}

BoundJob bind_job(std::vector<Statement> statements) {
  const std::vector<Defined> definitions = bind_names(std::move(statements), nullptr, 0);
  refuse_unused_labels(definitions);
  BoundJob job = sorted_into_job(definitions);
  if (!job.asks_nothing()) return job;
  std::ranges::copy_if(definitions, std::back_inserter(job.results), [](const Defined& definition) {
    return is_named_constant(definition) && !is_hidden(definition);
  });
  for (const Defined& definition : job.results.empty() ? definitions : std::vector<Defined>()) {
    const Statement& function = definition->statement;
    if (function.kind != Kind::function) continue;
    const Spot head = function.spot(spanning(function.name, function.body.substr(0, 0)));
    throw refusal(head, fmt::format("{} is a function, and nothing calls it", function.name),
                  {replacing(head, fmt::format("{}=", function.name), "for a result")});
  }
  if (job.results.empty()) job.results = job.inputs;
  if (job.results.empty())
    throw Error("there is nothing to calculate",
                "give a formula, as in: errprop x/y x=10±1 y=2±0.1");
  return job;
}

Scope::Scope(std::vector<Statement> pinned) {
  std::vector<Statement> inputs;
  for (Statement& statement : pinned) {
    if (statement.kind == Kind::label) {
      add_label(pinned_labels_, statement);
      continue;
    }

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

BoundJob Scope::read_line(std::vector<Statement> statements) {
  const bool asks = std::ranges::any_of(statements, [](const Statement& s) {
    return (s.kind == Kind::formula && !is_value(s)) || s.kind == Kind::probability;
  });
  if (!asks)
    std::erase_if(statements,
                  [&](const Statement& s) { return is_value(s) && pinned_.contains(s.name); });
  renew_relations(statements);
  renew_functions(statements);
  if (asks) add_pinned_relations(statements);
  const std::vector<Defined> definitions = bind_names(std::move(statements), this, order_);
  order_ += definitions.size();

  BoundJob job = sorted_into_job(definitions);
  // The correlation of a label holds from its line on.
  job.labels.insert_range(labels_);
  for (const auto& [label, r] : pinned_labels_) job.labels[label] = r;
  labels_ = job.labels;
  // Beside nothing but constants, inputs are as shared as on a line of their own.
  const bool is_shared =
      job.asks_nothing() && std::ranges::none_of(definitions, [](const Defined& d) {
        return d->statement.kind == Kind::formula && !is_named_constant(d);
      });
  for (const Defined& definition : definitions) {
    for (const Defined& operand : definition->operands) {
      if (!unused_.empty() && operand && operand == find(operand->statement.name))
        unused_.erase(std::string(operand->statement.name));
    }
  }
  is_shared ? share_inputs(definitions, job) : share_results(definitions, job);
  return job;
}

void Scope::share_inputs(const std::vector<Defined>& definitions, const BoundJob& job) {
  for (const Defined& definition : definitions) {
    if (!definition->statement.name.empty()) share(definition);
  }
  for (const Defined& relation : job.relations) relations_.add(relation);
  if (relations_.is_due(shared_.size())) collect_relations();
}

/// The job gains the relations that earlier lines give it, and its named formulas keep its own.
void Scope::share_results(const std::vector<Defined>& definitions, BoundJob& job) {
  const auto own =
      job.relations.empty() ? nullptr : std::make_shared<const Relations>(job.relations);
  std::size_t depth = 0;
  for (const Defined& relation : job.relations) depth = std::max(depth, relation->depth + 1);
  Relations shared = relations_.bearing_on(definitions);
  has_correlations_ |= own || !shared.empty();
  if (has_correlations_) keep_reported_correlations(job, std::move(shared));

  for (const Defined& definition : definitions) {
    const Statement& statement = definition->statement;
    if ((statement.kind != Kind::formula && statement.kind != Kind::function) ||
        statement.name.empty())
      continue;
    Definition kept = *definition;
    kept.relations = own;
    kept.depth = std::max(kept.depth, depth);
    if (statement.kind == Kind::formula && !is_hidden(definition) && !is_named_constant(definition))
      kept.reported_under = correlations_within(definition, job);
    share(std::make_shared<const Definition>(std::move(kept)));
  }
}

/// Add to a line each correlation and condition from the arguments, if all the names in it are
/// defined by now. Such a correlation replaces one that the line gives for the same two inputs.
void Scope::add_pinned_relations(std::vector<Statement>& statements) {
  const auto is_known = [&](std::string_view name) {
    return !is_name(name) || may_be_constant(name) || find(name) ||
           defining(statements, name) != nullptr;
  };
  std::vector<Statement> added;
  for (const Statement& relation : pinned_relations_) {
    if (!std::ranges::all_of(names_in(relation), is_known)) continue;
    std::erase_if(statements, [&](const Statement& s) { return is_same_pair(s, relation); });
    added.push_back(relation);
    unused_.erase(*relation.text);
  }
  std::ranges::move(added, std::back_inserter(statements));
}

/// A shared relation goes by name, so it also holds for what this line defines anew.
void Scope::renew_relations(std::vector<Statement>& statements) const {
  const auto is_input = [&](std::string_view name) {
    const Statement* local = defining(statements, name);
    return local != nullptr ? local->kind == Kind::input
                            : find(name) && find(name)->statement.kind == Kind::input;
  };
  for (std::size_t i = 0, own = statements.size(); i < own; ++i) {
    for (const Defined& relation : relations_.mentioning(statements[i].name)) {
      const Statement& shared = relation->statement;
      const auto repeats = [&](const Statement& s) {
        return s.text == shared.text || is_same_pair(s, shared);
      };
      if (shared.kind == Kind::correlation &&
          !(is_input(shared.correlation.a) && is_input(shared.correlation.b)))
        continue;
      if (std::ranges::none_of(statements, repeats)) statements.push_back(shared);
    }
  }
}

/// A function is written out where it is called, so its names mean what they do on that line.
void Scope::renew_functions(std::vector<Statement>& statements) {
  const auto is_known = [&](const Term& term) {
    const std::string_view name = term.name();
    return !term.is_reference() || !is_name(name) || may_be_constant(name) || find(name) ||
           has_failed(name) || defining(statements, name) != nullptr;
  };
  for (std::size_t i = 0; i < statements.size(); ++i) {
    if (!std::ranges::contains(statements[i].terms(), Construct::call, &Term::construct)) continue;
    for (const Term& term : Expression(statements[i].terms())) {
      const Defined called = term.construct == Construct::call ? find(term.name()) : nullptr;
      if (!called || called->statement.kind != Kind::function ||
          defining(statements, term.name()) != nullptr ||
          !std::ranges::all_of(called->statement.expression, is_known))
        continue;
      unused_.erase(std::string(term.name()));
      statements.push_back(called->statement);
    }
  }
}

void Scope::collect_relations() {
  std::vector<Defined> live;
  live.reserve(shared_.size());
  for (const auto& [name, definition] : shared_) live.push_back(definition);
  relations_.collect(live);
}

void Scope::share(const Defined& definition) {
  const std::string_view name = definition->statement.name;
  if (!pinned_.contains(name)) shared_.insert_or_assign(std::string(name), definition);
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
