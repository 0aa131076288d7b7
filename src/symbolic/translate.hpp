#pragma once

#include <map>
#include <set>
#include "language/definition.hpp"
#include "symbolic/algebra.hpp"

namespace errprop {

/// A result and all that it draws on, as they were typed. Each name is a symbol.
class SymbolicModel {
 public:
  explicit SymbolicModel(const Definition& result);

  struct Formula {
    std::string name;
    std::string typed;
    Expr expr;
    std::vector<std::size_t> uses;  ///< the formulas that it names
  };
  struct Input {
    std::string name;
    bool is_exact;
  };
  std::vector<Formula> formulas;  ///< the result's first
  std::vector<Input> inputs;

 private:
  void add_formula(const Definition& definition, std::string name);
  Expr named(const Definition& definition, std::size_t user);
  Expr translated(const Definition& definition, std::size_t user);
  std::string unique(std::string name);

  std::map<const Definition*, std::string> names_;
  std::set<std::string> taken_;
};

}  // namespace errprop
