#include "language/relations.hpp"

#include <algorithm>

namespace errprop {
namespace {

using Kind = Statement::Kind;

/// Whether a relation brings its operand into a job that uses only its others.
bool draws_in(const Definition& relation, const Definition& operand) {
  return relation.statement.kind == Kind::condition || operand.statement.quantity.has_bounds();
}

}  // namespace

std::vector<std::string_view> names_in(const Statement& relation) {
  if (relation.kind == Kind::correlation) return {relation.correlation.a, relation.correlation.b};
  std::vector<std::string_view> names;
  for (const Term& term : relation.expression) {
    if (term.is_reference() && !std::ranges::contains(names, term.name()))
      names.push_back(term.name());
  }
  return names;
}

Relations SharedRelations::mentioning(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? Relations{} : found->second;
}

void SharedRelations::add(const Defined& relation) {
  const Statement& statement = relation->statement;
  const auto is_replaced = [&](const Defined& old) {
    return *old->statement.text == *statement.text || is_same_pair(old->statement, statement);
  };
  const auto put = [&](Relations& list) {
    std::erase_if(list, is_replaced);
    list.push_back(relation);
  };
  for (const std::string_view name : names_in(statement)) put(by_name_[std::string(name)]);
  // An input that has been replaced keeps the old one, for the results that were named before.
  InputWalk inputs;
  inputs.visit(relation);
  for (const Definition* input : inputs.found) put(by_input_[input]);
  ++added_;
}

void SharedRelations::collect(const std::vector<Defined>& live) {
  InputWalk inputs;
  for (const Defined& definition : live) inputs.visit(definition);
  decltype(by_input_) kept;
  for (std::size_t i = 0; i < inputs.found.size(); ++i) {
    const auto known = by_input_.find(inputs.found[i]);
    if (known == by_input_.end()) continue;
    for (const Defined& relation : known->second) {
      for (const Defined& operand : relation->operands) {
        if (draws_in(*relation, *operand)) inputs.visit(operand);
      }
    }
    kept.insert(by_input_.extract(known));
  }
  by_input_ = std::move(kept);
  added_ = 0;
  kept_ = inputs.seen.size();
}

Relations SharedRelations::bearing_on(const std::vector<Defined>& definitions) const {
  Relations bearing;
  if (by_input_.empty()) return bearing;
  InputWalk inputs;
  for (const Defined& definition : definitions) inputs.visit(definition);
  std::unordered_set<const Definition*> taken;
  for (std::size_t i = 0; i < inputs.found.size(); ++i) {
    const auto known = by_input_.find(inputs.found[i]);
    if (known == by_input_.end()) continue;
    for (const Defined& relation : known->second) {
      const bool is_condition = relation->statement.kind == Kind::condition;
      const auto renews = [&](const Defined& own) {
        return own->statement.text == relation->statement.text;
      };
      if ((is_condition && std::ranges::any_of(definitions, renews)) ||
          !taken.insert(relation.get()).second)
        continue;
      bearing.push_back(relation);
      for (const Defined& operand : relation->operands) {
        if (draws_in(*relation, *operand)) inputs.visit(operand);
      }
    }
  }
  return bearing;
}

}  // namespace errprop
