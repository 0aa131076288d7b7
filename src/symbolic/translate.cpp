#include "symbolic/translate.hpp"
#include <algorithm>
#include <array>
#include <span>

namespace errprop {
namespace {

Expr reduced(Reduction kind, const std::vector<Expr>& terms) {
  if (is_over_rows(kind, terms.size()) || kind > Reduction::mean) return call(name_of(kind), terms);
  return sum(terms) / number(kind == Reduction::sum ? 1 : static_cast<double>(terms.size()));
}

Expr applied(Op op, const std::vector<Expr>& x) {
  constexpr std::array signs{"<", "<=", ">", ">=", "==", "!=", "&&", "||", "?"};
  switch (op) {
    case Op::add: return x[0] + x[1];
    case Op::subtract: return x[0] - x[1];
    case Op::negate: return -x[0];
    case Op::multiply: return x[0] * x[1];
    case Op::divide: return x[0] / x[1];
    case Op::pow: return power(x[0], x[1]);
    case Op::sqrt: return power(x[0], Ratio{1, 2});
    case Op::log: return call("ln", x);
    default:
      return op >= first_function
                 ? call(about(op).name, x)
                 : infix(signs.at(std::to_underlying(op) - std::to_underlying(Op::less)), x);
  }
}

}  // namespace

SymbolicModel::SymbolicModel(const Definition& result) {
  const Statement& statement = result.statement;
  if (statement.kind == Statement::Kind::input) {
    formulas.push_back({std::string(statement.name), std::string(statement.name)});
    formulas[0].expr = named(result, 0);
    return;
  }
  add_formula(result, std::string(statement.name));
  if (formulas[0].name.empty()) formulas[0].name = unique("f");
}

/// A later line of a batch file may give a name to something else.
std::string SymbolicModel::unique(std::string name) {
  while (!taken_.insert(name).second) name += '\'';
  return name;
}

void SymbolicModel::add_formula(const Definition& definition, std::string name) {
  const std::size_t index = formulas.size();
  formulas.push_back({std::move(name), std::string(definition.statement.body)});
  Expr expr = translated(definition, index);
  formulas[index].expr = std::move(expr);
}

Expr SymbolicModel::named(const Definition& definition, std::size_t user) {
  const Statement& statement = definition.statement;
  const bool is_input = statement.kind == Statement::Kind::input;
  if (is_input && !is_name(statement.name) && statement.quantity.is_exact())
    return symbol(statement.name);
  const auto [known, is_new] = names_.try_emplace(&definition);
  if (is_new) known->second = unique(std::string(statement.name));
  const std::string& name = known->second;
  if (is_input) {
    if (is_new) inputs.push_back({name, statement.quantity.is_exact()});
    return symbol(name);
  }
  if (is_new) add_formula(definition, name);
  const std::size_t index =
      std::ranges::find(formulas.begin() + 1, formulas.end(), name, &Formula::name) -
      formulas.begin();
  if (!std::ranges::contains(formulas[user].uses, index)) formulas[user].uses.push_back(index);
  return symbol(name);
}

Expr SymbolicModel::translated(const Definition& definition, std::size_t user) {
  const Expr euler = symbol("e");  // which is always the base of a power
  std::vector<Expr> stack;
  auto operand = definition.operands.begin();
  for (const Term& term : definition.statement.expression) {
    const std::vector<Expr> x(stack.end() - static_cast<std::ptrdiff_t>(term.operands()),
                              stack.end());
    stack.resize(stack.size() - x.size());
    if (term.op == Op::input) {
      const Definition& used = **operand++;
      const bool is_built_in = used.statement.name.empty();
      stack.push_back(!is_built_in ? named(used, user) : term.text == "e" ? euler : symbol("pi"));
    } else if (term.op == Op::constant) {
      stack.push_back(number(term.value.value));
    } else if (term.reduction != Reduction::none) {
      stack.push_back(reduced(term.reduction, x));
    } else {
      stack.push_back(x[0] == euler ? call("exp", {x[1]}) : applied(term.op, x));
    }
  }
  return stack.back();
}

}  // namespace errprop
