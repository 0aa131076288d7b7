#include "symbolic/simplify.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace errprop {
namespace {

using Kind = Tree::Kind;

/// A sum that multiplies out to more terms than this is unlikely to come out shorter.
constexpr std::size_t most_terms = 48;
constexpr double largest_expanded_power = 3;

Expr expanded(const Expr& e) {
  std::vector<Expr> terms;
  if (e->kind == Kind::sum) {
    for (const Expr& term : e->parts) terms.push_back(expanded(term));
    return sum(terms);
  }
  terms = {number(e->number)};
  for (const Expr& factor : factors_of(e)) {
    const auto [base, exponent] = as_power(factor);
    const bool opens = base->kind == Kind::sum && exponent.is_whole() && exponent.above > 0 &&
                       exponent.above <= largest_expanded_power;
    const std::vector<Expr> others = opens ? terms_of(expanded(base)) : std::vector{factor};
    for (int i = 0; i < (opens ? static_cast<int>(exponent.above) : 1); ++i) {
      if (terms.size() * others.size() > most_terms) return e;
      std::vector<Expr> products;
      for (const auto& [a, b] : std::views::cartesian_product(terms, others))
        products.push_back(a * b);
      terms = std::move(products);
    }
  }
  return sum(terms);
}

Ratio exponent_in(const Expr& term, const Expr& base) {
  for (const Expr& factor : factors_of(term)) {
    if (const auto [own, exponent] = as_power(factor); own->hash == base->hash) return exponent;
  }
  return {0};
}

Ratio common_coefficient(const std::vector<Expr>& terms) {
  const Ratio first{std::abs(terms[0]->number.above), terms[0]->number.below};
  bool are_alike = true;
  bool are_whole = true;
  for (const Expr& term : terms) {
    are_alike &= std::abs(term->number.value()) == first.value();
    are_whole &= Ratio{term->number.above}.is_whole() && Ratio{term->number.below}.is_whole();
  }
  if (are_alike || !are_whole) return are_alike ? first : Ratio{1};
  long long above = 0;
  double below = 1;
  for (const Expr& term : terms) {
    above = std::gcd(above, std::llrint(term->number.above));
    below = std::max(below, term->number.below);
  }
  return {static_cast<double>(above), below};
}

enum class Denominators { apart, joined };

Expr common_factor(const std::vector<Expr>& terms, Denominators denominators) {
  const bool are_negative = std::ranges::all_of(terms, &Tree::is_negative);
  std::vector factors{number(common_coefficient(terms)), number(are_negative ? -1 : 1)};
  std::vector<std::uint64_t> seen;
  for (const Expr& term : terms) {
    for (const Expr& factor : factors_of(term)) {
      const Expr base = as_power(factor).first;
      if (std::ranges::contains(seen, base->hash)) continue;
      seen.push_back(base->hash);
      const auto [least, most] = std::ranges::minmax(
          terms | std::views::transform([&](const Expr& t) { return exponent_in(t, base); }), {},
          &Ratio::value);
      if (least.above > 0 || denominators == Denominators::joined) {
        factors.push_back(power(base, least));
      } else if (most.above < 0) {
        factors.push_back(power(base, most));
      }
    }
  }
  return product(factors);
}

/// A sum as its common factor, and the sum that is left.
std::pair<Expr, Expr> split(const Expr& e, Denominators denominators) {
  if (e->kind != Kind::sum || e->parts.size() > most_terms) return {number(1), e};
  const Expr common = common_factor(e->parts, denominators);
  std::vector<Expr> rest;
  rest.reserve(e->parts.size());
  for (const Expr& term : e->parts) rest.push_back(term / common);
  return {common, sum(rest)};
}

/// What is left may cancel once it is multiplied out.
Expr factored(const Expr& e, Denominators denominators) {
  const auto [common, rest] = split(e, denominators);
  const auto [more, least] = split(expanded(rest), denominators);
  return shorter(common * rest, product({common, more, least}));
}

Expr factored_throughout(const Expr& e, Denominators denominators) {
  const bool is_root =
      e->kind == Kind::power && as_power(e).first == e->parts[0] && !as_power(e).second.is_whole();
  if (e->parts.empty() || e->kind >= Kind::call || is_root) return e;
  std::vector<Expr> parts;
  parts.reserve(e->parts.size());
  for (const Expr& part : e->parts) parts.push_back(factored_throughout(part, denominators));
  const Expr whole = with_parts(e, std::move(parts));
  return whole->kind == Kind::sum ? factored(whole, denominators) : whole;
}

/// −a(b − c) as a(c − b).
Expr without_sign(const Expr& e) {
  if (e->kind != Kind::product || !e->is_negative()) return e;
  std::vector<Expr> factors = e->parts;
  for (Expr& factor : factors) {
    if (factor->kind != Kind::sum || std::ranges::none_of(factor->parts, &Tree::is_negative))
      continue;
    std::vector<Expr> terms = factor->parts;
    for (Expr& term : terms) term = -term;
    factor = sum(terms);
    return number(e->number * Ratio{-1}) * product(factors);
  }
  return e;
}

}  // namespace

Expr simplified(const Expr& e) {
  // Beyond this, no form is pleasant, and a common denominator grows as the square.
  constexpr std::size_t most_operations = 150;
  if (e->operations > most_operations) return e;
  Expr best = e;
  for (const Denominators denominators : {Denominators::apart, Denominators::joined}) {
    best = shorter(best, factored(e, denominators));
    best = shorter(best, factored_throughout(e, denominators));
  }
  return without_sign(best);
}

}  // namespace errprop
