#include "symbolic/algebra.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "errprop/error.hpp"
#include "errprop/limits.hpp"
#include "simd/kernels.hpp"

namespace errprop {
namespace {

using Kind = Tree::Kind;

/// Room for the longest formula that can be typed, and for a derivative of it.
constexpr std::size_t most_operations = 4 * limits::formula_tokens;
/// Powers of numbers beyond this read better as they stand.
constexpr double largest_worked_power = 4;

bool is_whole(double x) { return x == std::rint(x) && std::abs(x) < 0x1p53; }

Ratio reduced(double above, double below) {
  if (!is_whole(above) || !is_whole(below)) {
    // 9.81/3 stays a quotient.
    return below < 0 ? Ratio{-above, -below} : above == below ? Ratio{1} : Ratio{above, below};
  }
  const double common =
      std::copysign(static_cast<double>(std::gcd(std::llrint(above), std::llrint(below))), below);
  return {above / common, below / common};
}

/// Elsewhere than in a sum, the division is counted with the product.
bool is_reciprocal(const Expr& e) { return as_power(e).second.above < 0; }

Expr made(Tree tree) {
  const bool has_order = tree.kind != Kind::sum && tree.kind != Kind::product;
  std::uint64_t parts = 0;
  for (const Expr& part : tree.parts) {
    parts = has_order ? simd::splitmix(parts, part->hash) : parts + simd::splitmix(part->hash, 1);
    tree.operations += part->operations;
  }
  tree.hash = simd::splitmix(
      simd::splitmix(parts, std::hash<std::string>()(tree.name) + std::to_underlying(tree.kind)),
      std::bit_cast<std::uint64_t>(tree.number.value() + 0.0));
  tree.operations += tree.number.below != 1 ? 1 : 0;
  if (!has_order) {
    tree.operations += tree.parts.size() - (std::abs(tree.number.above) == 1 ? 1 : 0);
  } else if (!tree.parts.empty() && !(tree.kind == Kind::power && tree.parts[1]->is(-1))) {
    ++tree.operations;
  }
  if (tree.kind == Kind::sum) tree.operations += std::ranges::count_if(tree.parts, is_reciprocal);
  if (tree.operations > most_operations) refuse_long_working();
  return std::make_shared<const Tree>(std::move(tree));
}

Expr scaled(Ratio coefficient, std::vector<Expr> factors) {
  if (factors.empty() || coefficient.above == 0) return number(coefficient);
  if (factors.size() == 1 && coefficient.value() == 1) return factors[0];
  return made({Kind::product, coefficient, {}, std::move(factors)});
}

/// Add `amount` to the entry for `key`, or start one.
template <typename Amount>
void gather(std::vector<std::pair<Expr, Amount>>& entries, const Expr& key, const Amount& amount) {
  const auto like =
      std::ranges::find(entries, key->hash, [](const auto& entry) { return entry.first->hash; });
  if (like == entries.end()) {
    entries.emplace_back(key, amount);
  } else {
    like->second = like->second + amount;
  }
}

}  // namespace

bool Ratio::is_whole() const { return below == 1 && errprop::is_whole(above); }
Ratio operator+(Ratio a, Ratio b) {
  return reduced(a.above * b.below + b.above * a.below, a.below * b.below);
}
Ratio operator*(Ratio a, Ratio b) {
  const Ratio product{a.above * b.above, a.below * b.below};
  const bool is_lost = product.above == 0 ? a.above != 0 && b.above != 0
                                          : !std::isfinite(product.above + product.below);
  if (is_lost && std::isfinite(a.above + b.above))
    throw Error("the numbers in this formula are too large or too small to be written as one",
                "give them names");
  return reduced(product.above, product.below);
}

Expr number(Ratio value) { return made({Kind::number, value}); }
Expr symbol(std::string_view name) { return made({Kind::symbol, {1}, std::string(name)}); }
Expr call(std::string_view name, std::vector<Expr> arguments) {
  return made({Kind::call, {1}, std::string(name), std::move(arguments)});
}
Expr infix(std::string_view sign, std::vector<Expr> operands) {
  if (sign == "?" && operands[1]->hash == operands[2]->hash) return operands[1];
  return made({Kind::infix, {1}, std::string(sign), std::move(operands)});
}

Expr sum(const std::vector<Expr>& terms) {
  std::vector<std::pair<Expr, Ratio>> gathered;
  for (const Expr& some : terms) {
    for (const Expr& term : terms_of(some))
      gather(gathered, term->number.value() == 1 ? term : scaled({1}, factors_of(term)),
             term->number);
  }
  std::vector<Expr> parts;
  for (const auto& [term, coefficient] : gathered) {
    if (coefficient.above != 0) parts.append_range(terms_of(scaled(coefficient, factors_of(term))));
  }
  if (parts.size() < 2) return parts.empty() ? number(0) : parts[0];
  return made({Kind::sum, {1}, {}, std::move(parts)});
}

Expr product(const std::vector<Expr>& factors) {
  Ratio coefficient{1};
  std::vector<std::pair<Expr, Expr>> gathered;
  for (const Expr& some : factors) {
    coefficient = coefficient * some->number;
    for (const Expr& factor : factors_of(some)) {
      const bool is_power = factor->kind == Kind::power;
      gather(gathered, is_power ? factor->parts[0] : factor,
             is_power ? factor->parts[1] : number(1));
    }
  }
  std::vector<Expr> parts;
  bool has_come_apart = false;  // as √(ab)·√(ab) does
  for (const auto& [base, exponent] : gathered) {
    const Expr factor = power(base, exponent);
    has_come_apart |= factor->kind == Kind::product;
    coefficient = coefficient * factor->number;
    parts.append_range(factors_of(factor));
  }
  if (!has_come_apart) return scaled(coefficient, std::move(parts));
  parts.push_back(number(coefficient));
  return product(parts);
}

/// Only a whole power is taken inside, since √(x²) is not x.
Expr power(const Expr& base, const Expr& exponent) {
  if (exponent->is(0) || base->is(1)) return number(1);
  if (exponent->is(1)) return base;
  const double n = exponent->number.value();
  if (exponent->kind == Kind::number && exponent->number.is_whole()) {
    const auto [above, below] = base->number;
    if (base->kind == Kind::number && std::abs(n) <= largest_worked_power && above != 0)
      return number(n > 0 ? reduced(std::pow(above, n), std::pow(below, n))
                          : reduced(std::pow(below, -n), std::pow(above, -n)));
    if (base->name == imaginary_unit && n != -1)
      return number(std::fmod(std::floor(n / 2), 2) == 0 ? 1 : -1) *
             power(base, number(std::abs(std::fmod(n, 2))));
    if (base->kind == Kind::power) return power(base->parts[0], base->parts[1] * exponent);
    if (base->kind == Kind::product) {
      std::vector factors{power(number(base->number), exponent)};
      for (const Expr& factor : base->parts) factors.push_back(power(factor, exponent));
      return product(factors);
    }
  }
  return made({Kind::power, {1}, {}, {base, exponent}});
}

Expr with_parts(const Expr& whole, std::vector<Expr> parts) {
  switch (whole->kind) {
    case Kind::sum: return sum(parts);
    case Kind::product: return number(whole->number) * product(parts);
    case Kind::power: return power(parts[0], parts[1]);
    case Kind::call: return call(whole->name, std::move(parts));
    case Kind::infix: return infix(whole->name, std::move(parts));
    default: return whole;
  }
}

std::vector<Expr> terms_of(const Expr& e) {
  return e->kind == Kind::sum ? e->parts : std::vector{e};
}

std::vector<Expr> factors_of(const Expr& e) {
  return e->kind == Kind::product || e->kind == Kind::number ? e->parts : std::vector{e};
}

std::pair<Expr, Ratio> as_power(const Expr& factor) {
  if (factor->kind != Kind::power || factor->parts[1]->kind != Kind::number) return {factor, {1}};
  return {factor->parts[0], factor->parts[1]->number};
}

Expr substituted(const Expr& e, const Expr& from, const Expr& to) {
  if (e->hash == from->hash) return to;
  std::vector<Expr> parts = e->parts;
  for (Expr& part : parts) part = substituted(part, from, to);
  return with_parts(e, std::move(parts));
}

bool is_complex(const Expr& e) {
  const bool is_real = e->kind == Kind::call &&
                       (e->name == "re" || e->name == "im" || e->name == "abs" || e->name == "arg");
  return e->name == imaginary_unit || (!is_real && std::ranges::any_of(e->parts, is_complex));
}

bool mentions(const Expr& e, std::string_view name) {
  if (e->kind == Kind::symbol) return e->name == name;
  return std::ranges::any_of(e->parts, [&](const Expr& part) { return mentions(part, name); });
}

void refuse_long_working() {
  throw Error("the working would be too long to read",
              "do the job in stages, with the result of each as an input of the next");
}

}  // namespace errprop
