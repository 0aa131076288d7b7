#include "symbolic/translate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "errprop/limits.hpp"
#include "language/relations.hpp"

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

/// Of anything but a name.
Expr of_term(const Term& term, const std::vector<Expr>& x) {
  if (term.op == Op::constant)
    return number(term.value.value) *
           (term.construct == Construct::imaginary ? symbol(imaginary_unit) : number(1));
  if (term.reduction != Reduction::none) return reduced(term.reduction, x);
  if (term.construct == Construct::equation) return infix("=", x);
  if (term.construct == Construct::none) return applied(term.op, x);
  const std::string_view name = construct_names.at(std::to_underlying(term.construct));
  return call(name, is_routine(term.construct) ? std::vector{x[3], x[2], x[0], x[1]} : x);
}

}  // namespace

SymbolicModel::SymbolicModel(const Definition& result, bool is_to_be_derived)
    : has_name(!result.statement.name.empty()), is_to_be_derived_(is_to_be_derived) {
  const std::string name(result.statement.name);
  if (result.statement.kind == Statement::Kind::input) {
    formulas.push_back(
        {.name = name, .typed = name, .shown = symbol(name), .expr = named(result, false)});
    return;
  }
  InputWalk walk;
  std::ranges::for_each(result.operands, [&](const Defined& used) { walk.visit(used); });
  for (const Definition* input : walk.found) taken_.emplace(input->statement.name);
  formula_of(result, name);
  if (!has_name) formulas[0].name = unique("f");
  for (Formula& formula : is_to_be_derived ? std::span(formulas) : std::span<Formula>()) {
    for (std::size_t i = 1; i < formulas.size() && formulas.size() <= limits::working_names; ++i) {
      if (&formula != &formulas[i] && formula.parameters.empty() &&
          mentions(formula.expr, formulas[i].name))
        formula.uses.push_back(i);
    }
  }
}

/// A later line of a batch file may give a name to something else.
std::string SymbolicModel::unique(std::string name) {
  while (!taken_.insert(name).second) name += '\'';
  return name;
}

std::size_t SymbolicModel::formula_of(const Definition& definition, std::string name) {
  const auto [known, is_new] = places_.try_emplace(&definition, formulas.size());
  const std::size_t index = known->second;
  if (!is_new) return index;
  const Statement& statement = definition.statement;
  formulas.push_back(
      {index == 0 ? std::move(name) : unique(std::move(name)), std::string(statement.body)});
  Bound bound;
  for (const std::string_view parameter : statement.parameters)
    formulas[index].parameters.push_back(bound.emplace_back(parameter, symbol(parameter)).second);
  Expr shown = translated(definition, bound, false);
  Expr expr = is_to_be_derived_ && bound.empty() ? translated(definition, {}, true) : shown;
  std::tie(formulas[index].shown, formulas[index].expr) = std::tie(shown, expr);
  return index;
}

Expr SymbolicModel::named(const Definition& definition, bool writes_out) {
  const Statement& statement = definition.statement;
  const std::string name(statement.name);
  if (statement.kind != Statement::Kind::input) {
    const Formula& formula = formulas[formula_of(definition, name)];
    return writes_out && is_complex(formula.expr) ? formula.expr : symbol(formula.name);
  }
  const bool is_exact = statement.quantity.is_exact();
  if ((is_name(name) || !is_exact) && places_.try_emplace(&definition, inputs.size()).second) {
    if (is_to_be_derived_ && std::ranges::contains(inputs, name, &Input::name))
      throw Error(statement.spot(statement.name),
                  fmt::format("the working would have two inputs called {}", name),
                  "give each a name of its own");
    inputs.push_back({name, is_exact});
  }
  return symbol(name);
}

Expr SymbolicModel::called(const Definition& function, const std::vector<Expr>& arguments,
                           bool writes_out) {
  const Statement& statement = function.statement;
  const std::size_t index = formula_of(function, std::string(statement.name));
  if (!writes_out) return call(formulas[index].name, arguments);
  called_terms_ += statement.expression.size();
  if (called_terms_ > limits::formula_tokens) refuse_long_working();
  return translated(
      function, std::views::zip(statement.parameters, arguments) | std::ranges::to<Bound>(), true);
}

Expr SymbolicModel::translated(const Definition& definition, Bound bound, bool writes_out) {
  const Expr euler = symbol("e");  // which is always the base of a power
  std::vector<Expr> stack;
  auto operand = definition.operands.begin();
  for (const Term& term : definition.statement.expression) {
    const std::vector<Expr> x(stack.end() - static_cast<std::ptrdiff_t>(term.operands()),
                              stack.end());
    stack.resize(stack.size() - x.size());
    if (term.construct == Construct::binding) {
      std::string name(term.text);
      while (writes_out && (taken_.contains(name) || std::ranges::contains(variables_, name)))
        name += '\'';
      bound.emplace_back(term.text, symbol(variables_.emplace_back(name)));
    }
    if (is_routine(term.construct)) {
      bound.pop_back();
      variables_.pop_back();
    }
    if (term.op == Op::variable) {
      stack.push_back(
          std::ranges::find(bound | std::views::reverse, term.text, &Bound::value_type::first)
              ->second);
    } else if (term.construct == Construct::call) {
      stack.push_back(called(**operand++, x, writes_out));
    } else if (term.op == Op::input) {
      const Definition& used = **operand++;
      const bool is_built_in = used.statement.name.empty();
      stack.push_back(!is_built_in       ? named(used, writes_out)
                      : term.text == "e" ? euler
                                         : symbol("pi"));
    } else {
      stack.push_back(term.op == Op::pow && x[0] == euler ? call("exp", {x[1]}) : of_term(term, x));
    }
  }
  return stack.back();
}

}  // namespace errprop
