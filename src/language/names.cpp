#include "language/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/fix.hpp"
#include "base/text.hpp"
#include "formula/slips.hpp"
#include "language/constants.hpp"
#include "units/slips.hpp"

namespace errprop {
namespace {

/// Longer names are words, and no products of symbols.
constexpr std::size_t longest_product = 16;

/// The unit of a term such as `10cm`; empty for any other.
std::string_view unit_of_literal(const Term& term) {
  const std::size_t digits = term.op == Op::input ? number_length(term.text) : 0;
  if (digits == 0 || term.text.contains("±") || term.text.contains("+")) return {};
  return trim(term.text.substr(digits));
}

/// For a number and a unit whose symbols from `first` on could be names.
std::vector<Fix> as_product(Spot quantity, std::string_view unit, const Unit& read,
                            std::size_t first) {
  const std::string_view number = trim(quantity.part.substr(0, quantity.part.size() - unit.size()));
  if (first == 0) {
    const std::string& symbol = read.parts[0].symbol;
    return product_fixes({quantity.text, spanning(number, unit.substr(0, symbol.size()))},
                         fmt::format("{}*{}", number, symbol));
  }
  std::size_t cut = 0;
  for (std::size_t i = 0; i < first; ++i)
    cut = unit.find(read.parts[i].symbol, cut) + read.parts[i].symbol.size();
  const std::string_view before = unit.substr(0, unit.find(read.parts[first].symbol, cut));
  if (!before.ends_with('/') && !before.ends_with('*')) return {};
  const Spot kept{quantity.text, spanning(number, before.substr(0, before.size() - 1))};
  return {replacing(kept, fmt::format("({})", kept.part),
                    fmt::format("for the job's {}", read.parts[first].symbol))};
}

/// The first of the symbols that end a unit and are all names.
std::size_t first_name_in(const Unit& unit, const Statement& statement, const HasName& is_defined) {
  std::size_t first = unit.parts.size();
  while (first > 0 && unit.parts[first - 1].symbol != statement.name &&
         is_defined(unit.parts[first - 1].symbol))
    --first;
  return first;
}

std::string unit_or_name(const Unit& unit, std::size_t first) {
  return fmt::format("'{}' could be a unit, or a name in this job",
                     first == 0 ? unit.text : unit.parts[first].symbol);
}

void check_literal(const Statement& statement, std::size_t index, const HasName& is_defined) {
  const Expression& terms = statement.terms();
  const Spot spot = statement.spot(terms[index].text);
  const std::string_view text = unit_of_literal(terms[index]);
  const std::optional<Unit> unit = text.empty() ? std::nullopt : try_unit(text);
  if (!unit) return;
  const std::string_view number = spot.part.substr(0, number_length(spot.part));
  if (const std::size_t first = first_name_in(*unit, statement, is_defined);
      first < unit->parts.size()) {
    std::vector<Fix> fixes = as_product(spot, text, *unit, first);
    fixes.push_back(replacing(spot, fmt::format("({}±0{})", number, text), "for a unit"));
    throw refusal(spot, unit_or_name(*unit, first), std::move(fixes));
  }
  const std::size_t above =
      index > 1 && terms[index - 1].op == Op::multiply ? index - 2 : index - 1;
  if (index == 0 || terms[above].op != Op::constant || !trim(text_before(spot)).ends_with('/'))
    return;
  const Spot fraction = statement.spot(spanning(terms[above].text, spot.part));
  if (fraction.part.contains(")")) return;
  throw refusal(fraction, "this unit could belong to the fraction, or to its denominator",
                {replacing(fraction, fmt::format("({}{})/{}", terms[above].text, text, number),
                           "for the fraction"),
                 replacing(spot, fmt::format("({})", spot.part), "for the denominator")});
}

/// g=9.81m/s^2 is no product beside a distance s, unless nothing else uses that.
void check_input(const Statement& input, const HasName& is_defined, const HasName& is_used) {
  const Unit& unit = input.quantity.unit;
  if (!input.quantity.is_bare() || unit.parts.empty() || !input.body.ends_with(unit.text) ||
      input.body == unit.text)
    return;
  const std::size_t first = first_name_in(unit, input, is_defined);
  if (first == unit.parts.size() ||
      (first > 0 && (is_used(unit.parts.back().symbol) || is_used(input.name))))
    return;
  const Spot body = input.spot(input.body);
  const std::string_view text = input.body.substr(input.body.size() - unit.text.size());
  std::vector<Fix> fixes = as_product(body, text, unit, first);
  fixes.insert(
      is_used(input.name) && is_used(unit.parts.back().symbol) ? fixes.begin() : fixes.end(),
      replacing(input.spot(text), fmt::format("±0{}{}", is_digit(text[0]) ? " " : "", text),
                "for a unit"));
  throw refusal(body, unit_or_name(unit, first), std::move(fixes));
}

/// Where a name ends a definition such as c=4.18J/g*K, the ways to make all that one unit.
std::vector<Fix> as_unit_after_slash(Spot name) {
  const std::string_view body = trim(name.text.substr(name.text.find('=') + 1));
  const std::string_view unit = trim(body.substr(number_length(body)));
  if (!try_unit(name.part) || literal_length(body) == 0 || !try_unit(replaced(unit, "/", "*")))
    return {};
  return unit_fixes({name.text, unit}, unit, Slip::product_after_slash);
}

bool split_into(std::string_view rest, const std::vector<std::string>& known,
                std::vector<std::string_view>& factors) {
  for (std::size_t length = rest.size(); length > 0; --length) {
    if (!std::ranges::contains(known, rest.substr(0, length))) continue;
    factors.push_back(rest.substr(0, length));
    if (split_into(rest.substr(length), known, factors)) return true;
    factors.pop_back();
  }
  return rest.empty();
}

}  // namespace

void refuse_units_like_names(const Statement& statement, const HasName& is_defined,
                             const HasName& is_used) {
  if (statement.kind == Statement::Kind::input) check_input(statement, is_defined, is_used);
  for (std::size_t i = 0; i < statement.terms().size(); ++i) {
    if (!unit_of_literal(statement.terms()[i]).empty()) check_literal(statement, i, is_defined);
  }
}

void refuse_units_like_names(const std::vector<Statement>& statements, const HasName& is_column) {
  const bool has_formula = std::ranges::count(statements, Statement::Kind::input,
                                              &Statement::kind) != std::ssize(statements);
  for (const Statement& statement : statements) {
    if (statement.kind != Statement::Kind::input || !has_formula)
      refuse_units_like_names(statement, is_column, [](std::string_view) { return false; });
  }
}

std::vector<Fix> split_name(Spot name, std::vector<std::string> known) {
  if (name.part.size() > longest_product) return {};
  known.insert(known.end(), {"pi", "π"});
  for (auto i = static_cast<std::size_t>(first_function); i < functions_end; ++i) {
    const std::string_view function = operations[i].name;
    const std::string_view argument = name.part.substr(std::min(function.size(), name.part.size()));
    if (name.part.starts_with(function) &&
        (read_number(argument) || std::ranges::contains(known, argument)) && !argument.empty())
      return {replacing(name, fmt::format("{}({})", function, argument), "for a function")};
  }
  std::vector<std::string_view> factors;
  if (!split_into(name.part, known, factors) || factors.size() < 2) return {};
  return product_fixes(name, fmt::to_string(fmt::join(factors, "*")), true);
}

void refuse_undefined(Spot name, std::vector<std::string> known, const HasName& is_used) {
  const std::string cause = fmt::format("'{}' is not defined", name.part);
  const auto as_constant = [&](const ConstantName& constant) {
    return Fix{replacing(name, constant.name).edits, fmt::format("for {}", constant.title), true};
  };
  if (is_constant_of_nature(name.part)) {
    const auto usual = usual_constant(name.part.substr(constant_prefix.size()));
    throw refusal(name, cause, usual ? std::vector{as_constant(*usual)} : std::vector<Fix>{},
                  usual ? "" : "man errprop lists the constants");
  }
  std::vector<Fix> fixes = as_unit_after_slash(name);
  if (!fixes.empty()) throw refusal(name, "this unit could be read two ways", std::move(fixes));
  fixes = split_name(name, known);
  known.emplace_back("pi");
  const std::string near = nearest(name.part, known);
  if (const auto constant = usual_constant(name.part); constant && fixes.empty())
    fixes.push_back(as_constant(*constant));
  if (name.part == "e") fixes.push_back(replacing(name, "exp(1)", "for Euler's number"));
  if (!near.empty())
    fixes.insert(is_used(near) ? fixes.end() : fixes.begin(), guessing(name, near));
  if (fixes.empty()) {  // nRT and hc
    known.insert(known.end(), {"c", "h", "e", "k", "R", "F", "G", "g"});
    fixes = split_name(name, known);
  }
  const std::string_view before = text_before(name);
  if (before.size() > 1 && before.ends_with('/') && is_digit(before[before.size() - 2]) &&
      try_unit(name.part))
    fixes.insert(fixes.begin(), replacing(name, fmt::format("(1{})", name.part), "for a unit"));
  const std::string advice =
      fmt::format("{}give it a value, as in {}=1±0.1{}", fixes.empty() ? "" : "or ", name.part,
                  find_function(name.part) != Op::constant
                      ? fmt::format(", or call the function as {}(…)", name.part)
                      : "");
  throw refusal(name, cause, std::move(fixes), advice);
}

}  // namespace errprop
