#include "symbolic/derive.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "symbolic/simplify.hpp"

namespace errprop {
namespace {

using Kind = Tree::Kind;
using X = const Expr&;

Expr one() { return number(1); }
Expr square(X x) { return power(x, Ratio{2}); }
Expr over_root(X x) { return power(x, Ratio{-1, 2}); }
Expr bell(X x) { return number(2) * call("exp", {-square(x)}) * over_root(symbol("pi")); }

/// Of the functions of one argument.
const std::map<std::string_view, Expr (*)(X)>& slopes() {
  static const std::map<std::string_view, Expr (*)(X)> table{
      {"exp", [](X x) { return call("exp", {x}); }},
      {"expm1", [](X x) { return call("exp", {x}); }},
      {"ln", [](X x) { return one() / x; }},
      {"log1p", [](X x) { return one() / (one() + x); }},
      {"log2", [](X x) { return one() / (x * call("ln", {number(2)})); }},
      {"log10", [](X x) { return one() / (x * call("ln", {number(10)})); }},
      {"cbrt", [](X x) { return call("cbrt", {x}) / (number(3) * x); }},
      {"abs", [](X x) { return call("sign", {x}); }},
      {"sin", [](X x) { return call("cos", {x}); }},
      {"cos", [](X x) { return -call("sin", {x}); }},
      {"tan", [](X x) { return one() / square(call("cos", {x})); }},
      {"asin", [](X x) { return over_root(one() - square(x)); }},
      {"acos", [](X x) { return -over_root(one() - square(x)); }},
      {"atan", [](X x) { return one() / (one() + square(x)); }},
      {"sinh", [](X x) { return call("cosh", {x}); }},
      {"cosh", [](X x) { return call("sinh", {x}); }},
      {"tanh", [](X x) { return one() / square(call("cosh", {x})); }},
      {"asinh", [](X x) { return over_root(square(x) + one()); }},
      {"acosh", [](X x) { return over_root(square(x) - one()); }},
      {"atanh", [](X x) { return one() / (one() - square(x)); }},
      {"erf", bell},
      {"erfc", [](X x) { return -bell(x); }},
      {"kelvin", [](X) { return one(); }},
      {"sign", [](X) { return number(0); }},
      {"floor", [](X) { return number(0); }},
      {"ceil", [](X) { return number(0); }},
      {"round", [](X) { return number(0); }}};
  return table;
}

/// re, im or conj, with real factors taken out of it.
Expr part_of(std::string_view part, X e) {
  std::vector real{number(e->number)};
  std::vector<Expr> rest;
  for (X factor : factors_of(e)) (is_complex(factor) ? rest : real).push_back(factor);
  const Expr inside = product(rest);
  if (part != "conj" && (rest.empty() || inside->name == imaginary_unit))
    return rest.empty() == (part == "re") ? product(real) : number(0);
  return rest.empty() ? e : product(real) * call(part, {inside});
}

class Deriver {
 public:
  explicit Deriver(std::string_view name) : name_(name) {}

  Expr operator()(X e) {
    if (!mentions(e, name_)) return number(0);
    const std::vector<Expr>& parts = e->parts;
    std::vector<Expr> terms;
    switch (e->kind) {
      case Kind::sum:
        for (X term : parts) terms.push_back((*this)(term));
        return sum(terms);
      case Kind::product:
        for (std::size_t i = 0; i < parts.size(); ++i) {
          if (!mentions(parts[i], name_)) continue;
          std::vector<Expr> factors = parts;
          factors[i] = (*this)(parts[i]);
          terms.push_back(with_parts(e, std::move(factors)));
        }
        return sum(terms);
      case Kind::power: return of_power(e, parts[0], parts[1]);
      case Kind::call: return of_call(e);
      case Kind::infix:
        if (e->name != "?") return number(0);
        return infix("?", {parts[0], (*this)(parts[1]), (*this)(parts[2])});
      default: return one();
    }
  }

  bool has_formula = true;

 private:
  Expr of_power(X e, X base, X exponent) {
    const Expr inner = (*this)(base);
    Expr in_base = exponent * power(base, exponent - one()) * inner;
    // √(L/g) gives √(L/g)/2L, in which more cancels.
    if (base->kind == Kind::product) in_base = shorter(in_base, exponent * e * (inner / base));
    return in_base + e * call("ln", {base}) * (*this)(exponent);
  }

  /// By the implicit function theorem.
  Expr of_root(X e) {
    X equation = e->parts[0];
    X variable = e->parts[1];
    const Expr zero = equation->name == "=" ? equation->parts[0] - equation->parts[1] : equation;
    const std::optional<Expr> slope = derivative(zero, variable->name);
    has_formula &= slope && !(*slope)->is(0);
    return has_formula ? substituted(simplified(-(*this)(zero) / slope.value()), variable, e)
                       : number(0);
  }

  /// By Leibniz's rule, which has no term for a step that moves.
  Expr of_integral(X e) {
    X formula = e->parts[0];
    X variable = e->parts[1];
    has_formula &= !has_moving_step(formula);
    std::vector<Expr> terms;
    if (const Expr inside = simplified((*this)(formula)); !inside->is(0)) {
      const Expr sign = number(inside->is_negative() ? -1 : 1);
      terms.push_back(sign * call("integral", {sign * inside, variable, e->parts[2], e->parts[3]}));
    }
    for (const auto& [limit, side] : {std::pair(e->parts[3], 1), std::pair(e->parts[2], -1)}) {
      if (mentions(limit, name_))
        terms.push_back(number(side) * substituted(formula, variable, limit) * (*this)(limit));
    }
    return sum(terms);
  }

  [[nodiscard]] bool has_moving_step(X e) const {
    const bool is_step =
        (e->kind == Kind::infix && e->name != "?" && e->name != "=") ||
        (e->kind == Kind::call &&
         std::ranges::contains(std::array{"floor"sv, "ceil"sv, "round"sv, "sign"sv}, e->name));
    return is_step ? mentions(e, name_)
                   : std::ranges::any_of(e->parts, [&](X part) { return has_moving_step(part); });
  }

  Expr of_call(X e) {
    X a = e->parts.front();
    X b = e->parts.back();
    if (e->name == "solve") return of_root(e);
    if (e->name == "integral") return of_integral(e);
    if (e->name == "re" || e->name == "im" || e->name == "conj")
      return part_of(e->name, (*this)(a));
    if (e->name == "arg") return part_of("im", (*this)(a) / a);
    if (e->name == "abs" && is_complex(a)) return e * part_of("re", (*this)(a) / a);
    if (const auto slope = slopes().find(e->name); slope != slopes().end())
      return slope->second(a) * (*this)(a);
    if (e->name == "hypot") return (a * (*this)(a) + b * (*this)(b)) / e;
    if (e->name == "atan2") return (b * (*this)(a)-a * (*this)(b)) / (square(a) + square(b));
    if (e->name == "min" || e->name == "max")
      return infix("?", {infix(e->name == "min" ? "<" : ">", {a, b}), (*this)(a), (*this)(b)});
    has_formula = false;
    return number(0);
  }

  std::string_view name_;
};

}  // namespace

std::optional<Expr> derivative(const Expr& e, std::string_view name) {
  Deriver derive(name);
  const Expr found = derive(e);
  return derive.has_formula ? std::optional(simplified(found)) : std::nullopt;
}

}  // namespace errprop
