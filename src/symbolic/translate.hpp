#pragma once

#include <map>
#include <set>

#include "language/definition.hpp"
#include "symbolic/algebra.hpp"

namespace errprop {

/// A result and all that it draws on, as they were typed. Each name is a symbol.
class SymbolicModel {
 public:
  SymbolicModel(const Definition& result, bool is_to_be_derived);

  struct Formula {
    std::string name;
    std::string typed;
    std::vector<Expr> parameters;  ///< of a function
    Expr shown;
    /// To be derived: with functions written out, and complex names too, since abs(Z) has no
    /// derivative in Z.
    Expr expr;
    std::vector<std::size_t> uses;  ///< the formulas that `expr` names
  };
  struct Input {
    std::string name;
    bool is_exact;
  };
  std::vector<Formula> formulas;  ///< the result's first
  std::vector<Input> inputs;
  bool has_name;  ///< else it is called f

 private:
  using Bound = std::vector<std::pair<std::string_view, Expr>>;

  std::size_t formula_of(const Definition& definition, std::string name);
  Expr named(const Definition& definition, bool writes_out);
  Expr called(const Definition& function, const std::vector<Expr>& arguments, bool writes_out);
  Expr translated(const Definition& definition, Bound bound, bool writes_out);
  std::string unique(std::string name);

  bool is_to_be_derived_;
  std::map<const Definition*, std::size_t> places_;  ///< among the formulas or the inputs
  std::set<std::string> taken_;
  std::vector<std::string> variables_;  ///< of the roots and integrals that are being translated
  std::size_t called_terms_ = 0;
};

}  // namespace errprop
