#include "symbolic/notation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "base/number.hpp"
#include "base/tex.hpp"
#include "base/text.hpp"
#include "formula/tokens.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

using Kind = Tree::Kind;

/// Characters that fit across an article's page, with room for what stands beside them.
constexpr std::size_t widest_piece = 52;

bool is_wide(const Notation& piece) { return display_width(piece.text) > widest_piece; }

/// How tightly a thing holds together.
enum class Bond { choice, sum, product, power, atom };

Bond bond_of(const Expr& e) {
  switch (e->kind) {
    case Kind::number:
      return e->is_negative()                                                        ? Bond::sum
             : e->number.below != 1 || fmt::to_string(e->number.above).contains('e') ? Bond::product
                                                                                     : Bond::atom;
    case Kind::symbol:
      return is_name(e->name) || e->name == imaginary_unit || e->name[0] == '(' ? Bond::atom
                                                                                : Bond::sum;
    case Kind::sum: return Bond::sum;
    case Kind::product: return e->is_negative() ? Bond::sum : Bond::product;
    case Kind::power: return as_power(e).second.above < 0 ? Bond::product : Bond::power;
    case Kind::infix: return Bond::choice;
    case Kind::call: return e->name == "integral" ? Bond::product : Bond::atom;
    default: return Bond::atom;
  }
}

Notation held(const Expr& e, const Notation& bare, Bond least) {
  return bond_of(e) < least ? bracketed(bare) : bare;
}
Notation held(const Expr& e, Bond least) { return held(e, notation_of(e), least); }

Notation of_number(double x) {
  return std::isinf(x) ? Notation{"inf", "∞", "\\infty"}
                       : notation_of_figure(fmt::format("{:.15g}", x));
}

Notation of_sum(std::vector<Expr> terms) {
  const auto positive = std::ranges::find(terms, false, &Tree::is_negative);
  if (positive != terms.end()) std::rotate(terms.begin(), positive, positive + 1);
  Notation whole = held(terms[0], Bond::sum);
  for (const Expr& term : terms | std::views::drop(1)) {
    whole = std::move(whole) + (term->is_negative()
                                    ? Notation{"-", " − ", " - "} + held(-term, Bond::product)
                                    : Notation{"+", " + ", " + "} + held(term, Bond::product));
  }
  return whole;
}

/// π, then letters, then brackets, then roots and functions.
int rank_of(const Expr& factor) {
  const auto [base, exponent] = as_power(factor);
  if (!exponent.is_whole()) return 3;
  return base->kind == Kind::symbol ? (base->name == "pi" ? 0 : 1)
         : base->kind == Kind::sum  ? 2
                                    : 4;
}

/// What stands above or below the bar of a fraction; and that as LaTeX has it there.
std::pair<Notation, std::string> row_of(double coefficient, std::vector<Expr> factors) {
  std::ranges::stable_sort(factors, {}, rank_of);
  const bool has_number = coefficient != 1 || factors.empty();
  Notation row = has_number ? of_number(coefficient) : Notation{};
  Notation alone;
  bool follows_number = has_number && !row.plain.contains('e');
  for (const Expr& factor : factors) {
    alone = notation_of(factor);
    const Notation next = held(factor, alone, Bond::power);
    const bool is_digits = is_digit(next.latex[0]);
    const bool joins = follows_number && !is_digit(next.text[0]);
    const Notation sign{"*", joins ? "" : "·",
                        is_digits || is_wide(row) ? " \\cdot "
                        : joins                   ? " "
                                                  : "\\,"};
    if (!row.plain.empty()) row = std::move(row) + sign;
    row = std::move(row) + next;
    follows_number = rank_of(factor) == 0;
  }
  return {row, !has_number && factors.size() == 1 ? alone.latex : row.latex};
}

Notation of_product(const Expr& e) {
  std::vector<Expr> above;
  std::vector<Expr> below;
  for (const Expr& factor : factors_of(e)) {
    const auto [base, exponent] = as_power(factor);
    exponent.above < 0 ? below.push_back(power(base, exponent * Ratio{-1}))
                       : above.push_back(factor);
  }
  const Notation sign = e->is_negative() ? Notation{"-", "−", "-"} : Notation{};
  const auto [top, bare_top] = row_of(std::abs(e->number.above), above);
  const std::size_t divisors = below.size() + (e->number.below != 1 ? 1 : 0);
  if (divisors == 0) return sign + top;
  const auto [bottom, bare_bottom] = row_of(e->number.below, below);
  Notation whole = top + verbatim("/") + (divisors > 1 ? bracketed(bottom) : bottom);
  if (!is_wide(top) && !is_wide(bottom))
    whole.latex = fmt::format("\\frac{{{}}}{{{}}}", bare_top, bare_bottom);
  return sign + whole;
}

std::string raised(std::string_view digits) {
  constexpr std::array signs{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text;
  for (const char digit : digits) text += signs[digit - '0'];
  return text;
}

Notation of_power(const Expr& base, const Expr& exponent) {
  if (exponent->is(0.5)) {
    Notation root = root_of(notation_of(base));
    if (bond_of(base) == Bond::atom && base->parts.empty())
      root.text = "√" + notation_of(base).text;
    return root;
  }
  const Notation low = held(base, Bond::atom);
  const Notation bare = notation_of(exponent);
  const Notation high = held(exponent, bare, Bond::atom);
  Notation whole = low + verbatim("^") + high;
  if (std::ranges::all_of(high.plain, is_digit)) whole.text = low.text + raised(high.plain);
  const bool is_trigonometric = base->name == "sin" || base->name == "cos" || base->name == "tan";
  if (base->kind == Kind::call && is_trigonometric && std::ranges::all_of(high.plain, is_digit)) {
    whole.text = base->name + raised(high.plain) + low.text.substr(base->name.size());
    whole.latex = fmt::format("\\{}^{{{}}}{}", base->name, high.plain,
                              low.latex.substr(low.latex.find("}}") + 2));
    return whole;
  }
  if (is_wide(bare)) {
    whole.latex = fmt::format("{} \\uparrow {}", low.latex, high.latex);
  } else {
    whole.latex = fmt::format("{}^{{{}}}", low.latex,
                              exponent->kind == Kind::number ? bare.plain : bare.latex);
  }
  return whole;
}

Notation of_call(const Expr& e) {
  const auto parts = e->parts | std::views::transform(notation_of) | std::ranges::to<std::vector>();
  Notation arguments;
  for (const Notation& argument : parts) {
    if (!arguments.plain.empty()) arguments = arguments + Notation{",", ", ", ",\\allowbreak "};
    arguments = std::move(arguments) + argument;
  }
  const std::string name =
      e->name == "log10" || e->name == "log2" ? fmt::format("\\log_{{{}}}", e->name.substr(3))
      : !is_built_in(e->name) ? tex_name(e->name)
                              : fmt::format("\\mathop{{\\mathrm{{{}}}}}", tex_text(e->name));
  Notation whole = Notation{e->name, e->name, name} + bracketed(arguments);
  if (e->name == "kelvin") {
    const Notation reading = held(e->parts[0], parts[0], Bond::atom);
    return {whole.plain, reading.text, reading.latex};
  }
  if (e->name == "integral") {
    whole.latex =
        fmt::format(R"(\int_{{{}}}^{{{}}} {}\,\mathrm{{d}}{})", parts[2].latex, parts[3].latex,
                    held(e->parts[0], parts[0], Bond::product).latex, parts[1].latex);
  }
  if (e->name == "abs" && !is_wide(arguments))
    whole = {whole.plain, fmt::format("|{}|", arguments.text),
             fmt::format("\\left|{}\\right|", arguments.latex)};
  return whole;
}

Notation of_infix(const Expr& e) {
  const auto side = [&](std::size_t i) { return held(e->parts[i], Bond::sum); };
  if (e->name == "?")
    return side(0) + Notation{"?", " ? ", " \\mathbin{?} "} + side(1) +
           Notation{":", " : ", " : "} + side(2);
  static const std::map<std::string_view, std::string_view> commands{
      {"<=", "\\le"}, {">=", "\\ge"},   {"==", "="},
      {"!=", "\\ne"}, {"&&", "\\land"}, {"||", "\\lor"}};
  const std::string_view command = commands.contains(e->name) ? commands.at(e->name) : e->name;
  return side(0) + Notation{e->name, fmt::format(" {} ", e->name), fmt::format(" {} ", command)} +
         side(1);
}

}  // namespace

Notation operator+(Notation a, const Notation& b) {
  a.plain += b.plain;
  a.text += b.text;
  a.latex += b.latex;
  return a;
}

Notation bracketed(const Notation& inside) {
  const bool is_tall = inside.latex.contains("\\frac");
  return Notation{"(", "(",
                  !is_tall          ? "("
                  : is_wide(inside) ? "\\Biggl("
                                    : "\\left("} +
         inside +
         Notation{")", ")",
                  !is_tall          ? ")"
                  : is_wide(inside) ? "\\Biggr)"
                                    : "\\right)"};
}

Notation root_of(const Notation& inside) {
  return {fmt::format("sqrt({})", inside.plain), fmt::format("√({})", inside.text),
          is_wide(inside)
              ? fmt::format("\\{0}l[{1}\\{0}r]^{{1/2}}",
                            inside.latex.contains("\\frac") ? "Bigg" : "big", inside.latex)
              : fmt::format("\\sqrt{{{}}}", inside.latex)};
}

Notation quotient_of(const Notation& above, const Notation& below) {
  Notation whole = above + verbatim("/") + below;
  if (!is_wide(above) && !is_wide(below))
    whole.latex = fmt::format("\\frac{{{}}}{{{}}}", above.latex, below.latex);
  return whole;
}

Notation notation_of(const Expr& e) {
  switch (e->kind) {
    case Kind::symbol: return notation_of_name(e->name);
    case Kind::sum: return of_sum(e->parts);
    case Kind::power:
      return as_power(e).second.above < 0 ? of_product(e) : of_power(e->parts[0], e->parts[1]);
    case Kind::call: return of_call(e);
    case Kind::infix: return of_infix(e);
    default: return of_product(e);
  }
}

Notation notation_of_factor(const Expr& e) { return held(e, Bond::product); }

Notation notation_of_name(std::string_view name) {
  if (name == imaginary_unit) return {std::string(name), "j", "\\mathrm{j}"};
  const std::size_t digits = number_length(name);
  if (const std::string_view unit = trim(name.substr(digits)); digits != 0 && try_unit(unit)) {
    Notation literal = notation_of_figure(name.substr(0, digits), unit);
    literal.plain = name;
    return literal;
  }
  return {std::string(name), typeset_name(name), tex_name(name)};
}

Notation notation_of_partial(const Notation& of, std::string_view in) {
  const Notation sign{"d", "∂", "\\partial "};
  return quotient_of(sign + of, sign + notation_of_name(in));
}

Notation notation_of_figure(std::string_view digits, std::string_view unit) {
  Notation figure = verbatim(digits);
  if (digits.starts_with('-')) figure.text.replace(0, 1, "−");
  if (const std::size_t e = digits.find('e'); e != std::string_view::npos)
    figure.latex = fmt::format("{} \\times 10^{{{}}}", digits.substr(0, e),
                               read_number(digits.substr(e + 1)).value_or(0));
  if (unit.empty()) return figure;
  figure = figure + Notation{" ", " ", ""} + Notation{std::string(unit), std::string(unit)};
  for (const Unit::Part& part : try_unit(unit).value_or(Unit{}).parts) {
    const std::string symbol = replaced(replaced(part.symbol, "deg", "°"), "ohm", "Ω");
    figure.latex += fmt::format("\\,\\textrm{{{}}}", tex_text(symbol));
    if (part.power != 1) figure.latex += fmt::format("^{{{:.4g}}}", part.power);
  }
  return figure;
}

}  // namespace errprop
