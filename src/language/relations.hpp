#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "language/definition.hpp"

namespace errprop {

/// The inputs that some definitions draw on, in the order found.
struct InputWalk {
  void visit(const Defined& definition) {
    if (!definition || !seen.insert(definition.get()).second) return;
    if (definition->statement.kind == Statement::Kind::input) found.push_back(definition.get());
    for (const Defined& operand : definition->operands) visit(operand);
    for (const Defined& carried : definition->relations ? *definition->relations : Relations{})
      visit(carried);
  }
  std::unordered_set<const Definition*> seen;
  std::vector<const Definition*> found;
};

/// The correlations and conditions that a batch file's lines have shared, found by the inputs that
/// they bear on, so that a line pays only for its own.
class SharedRelations {
 public:
  /// Those that mention a name now, which a new definition of it must be given anew.
  [[nodiscard]] Relations mentioning(std::string_view name) const;

  /// It takes the place of an earlier one of the same text, or of the same two names.
  void add(const Defined& relation);

  /// Those that bear on what `definitions` draw on, but for the conditions that they renew.
  [[nodiscard]] Relations bearing_on(const std::vector<Defined>& definitions) const;

  /// Whether enough have been added since the last `collect` to pay for another.
  [[nodiscard]] bool is_due(std::size_t names) const { return added_ > names + kept_; }
  /// Drop those that bear on no input which the `live` definitions can reach.
  void collect(const std::vector<Defined>& live);

 private:
  std::size_t added_ = 0;
  std::size_t kept_ = 0;  ///< the definitions that the last `collect` reached
  std::map<std::string, Relations, std::less<>> by_name_;
  std::unordered_map<const Definition*, Relations> by_input_;
};

/// The names in a correlation or a condition.
std::vector<std::string_view> names_in(const Statement& relation);

}  // namespace errprop
