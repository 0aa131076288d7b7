#include "formula/slips.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/fix.hpp"
#include "base/text.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

using Kind = Token::Kind;

/// Up to the bracket that closes the one which starts `text`, or else to its end.
std::size_t group_length(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>("([{"sv.contains(text.substr(i, 1))) -
             static_cast<int>(")]}"sv.contains(text.substr(i, 1)));
    if (depth == 0) return i + 1;
  }
  return text.size();
}

/// Of the names, numbers, groups and powers that follow one another with no other sign.
std::size_t run_length(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    if (!take_superscript(rest).empty()) continue;
    const std::size_t length = rest[0] == '(' ? group_length(rest)
                               : rest.starts_with("^-") || rest.starts_with("**") ? 2
                               : rest[0] == '^'                                   ? 1
                               : rest.starts_with("°") || rest.starts_with("√")
                                   ? character_length(rest)
                                   : std::max(name_length(rest), number_length(rest));
    if (length == 0) break;
    rest.remove_prefix(length);
  }
  return text.size() - rest.size();
}

/// From the start of a spot to the end of the run that it starts.
Spot run_from(Spot spot) {
  const std::string_view rest = spot.text.substr(text_before(spot).size());
  return {spot.text, rest.substr(0, run_length(rest))};
}

/// The first token of the factor that ends the list, with its powers.
std::size_t start_of_factor(std::span<const Token> tokens) {
  std::size_t first = tokens.size();
  for (int depth = 0; first-- > 0;) {
    depth += static_cast<int>(tokens[first].kind == Kind::close) -
             static_cast<int>(tokens[first].kind == Kind::open);
    if (depth > 0 || (first > 0 && tokens[first - 1].kind == Kind::function)) continue;
    const std::size_t before = first - (first > 0 && tokens[first - 1].kind == Kind::sign ? 1 : 0);
    if (before == 0 || tokens[before - 1].spelling != "^") return first;
    first = before - 1;
  }
  return 0;
}

/// For `sin x`, `cos^2(x)` and `sin^-1(x)`. `power` is what stands between name and argument.
Fix call_fix(std::string_view name, std::string_view power, Spot next) {
  const Spot run = run_from(next);
  const std::string_view argument = run.part.substr(
      0, run.part.starts_with('(') ? group_length(run.part) : std::string_view::npos);
  const std::string call =
      argument.starts_with('(') ? std::string(argument) : fmt::format("({})", argument);
  const bool is_inverse = power == "^-1" || power == "⁻¹" || power == "^(-1)";
  return replacing(
      {next.text, spanning(name, argument)},
      is_inverse ? fmt::format("a{}{}", name, call) : fmt::format("{}{}{}", name, call, power));
}

}  // namespace

std::vector<Fix> product_fixes(Spot factors, const std::string& product, bool one_word) {
  const Fix plain = replacing(factors, product, "for a product");
  const std::string_view before = trim(text_before(factors));
  const bool is_exponent =
      before.ends_with('^') || before.ends_with("^-") || before.ends_with("**");
  if (!before.ends_with('/') && !before.ends_with("÷") && !is_exponent) return {plain};
  const std::string_view whole = run_from(factors).part;
  const std::string_view rest = whole.substr(std::min(factors.part.size(), whole.size()));
  const Fix grouped = replacing(
      {factors.text, spanning(factors.part, rest.empty() ? factors.part : rest)},
      fmt::format("({}{})", product, rest), is_exponent ? "for an exponent" : "to divide by all");
  if (one_word) return {grouped};
  const Fix apart{plain.edits, is_exponent ? "for a factor" : "to divide by the first"};
  const std::string_view above = before.substr(0, before.size() - 1);
  const bool has_pi = factors.part.contains("pi") || factors.part.contains("π");
  const bool is_fraction = !above.empty() && is_digit(above.back()) && is_digit(factors.part[0]) &&
                           !(has_pi && above.back() == '1');
  return is_fraction ? std::vector{apart, grouped} : std::vector{grouped, apart};
}

void refuse_plus_minus(Spot rest) {
  const Spot sign{rest.text, rest.part.substr(0, plus_minus_length(rest.part))};
  throw refusal(
      sign, fmt::format("'{}' gives an uncertainty, and isn't arithmetic", sign.part),
      sign.part == "+-" ? std::vector{replacing(sign, "-", "to subtract")} : std::vector<Fix>{},
      "put a quantity in its own parentheses, as in 1/(2±0.1), or name it, as in x=2±0.1");
}

void refuse_character(Spot rest) {
  const std::string_view character = rest.part.substr(0, character_length(rest.part));
  const std::string_view after = rest.part.substr(character.size());
  const auto enclosing = [&](std::size_t length, std::string_view function) {
    return std::vector{replacing({rest.text, rest.part.substr(0, length)},
                                 fmt::format("{}({})", function, after.substr(0, length - 2)))};
  };
  std::vector<Fix> fixes;
  if (character == "|" && after.contains("|")) fixes = enclosing(after.find('|') + 2, "abs");
  if ("[{"sv.contains(character) && group_length(rest.part) > 2)
    fixes = enclosing(group_length(rest.part), "");
  if (const std::string_view root = after.substr(0, run_length(after));
      character == "√" && !root.empty())
    fixes = {replacing({rest.text, spanning(character, root)}, fmt::format("sqrt({})", root))};
  if (const std::size_t end = after.find("]=");
      character == "[" && end != std::string_view::npos && try_unit(after.substr(0, end)))
    fixes = {replacing(
        rest, fmt::format("{} to {}", after.substr(end + 1), after.substr(0, end)))};  // E[eV]=…
  const std::string_view before = text_before(rest);
  if (character == "°" && before.size() > 1 && before.ends_with('/') &&
      is_digit(before[before.size() - 2]))
    fixes = {replacing({rest.text, before.substr(before.size() - 1)}, " 1/")};
  const std::string equation = fmt::format(
      "to find an unknown x, write solve({}, x, LOW, HIGH); to compare, write ==; a definition, or "
      "a model to fit, is name=formula",
      count_of(before, '(') != count_of(before, ')') ? "LEFT=RIGHT" : trim(rest.text));
  const char* advice = !fixes.empty()     ? ""
                       : character == "=" ? equation.c_str()
                       : character == "@" ? "give the column a name first, as in x=@1±@2"
                       : character == "°" ? "only a number or an input can have a unit, as in t=30°"
                       : "&|"sv.contains(character) ? "write && for and, and || for or"
                                                    : "";
  throw refusal({rest.text, character}, fmt::format("'{}' can't stand in a formula", character),
                std::move(fixes), advice);
}

void refuse_function(Spot name) {
  const std::string cause = fmt::format("there is no function '{}'", name.part);
  if (name.part == "compare")
    throw Error(name, "compare(…) is a whole statement", "as in compare(g,9.81)");
  if (name.part == "cov") throw Error(name, cause, "give a correlation, as in corr(x,y)=0.5");
  const std::string folded = fold_case(name.part);
  if (folded == "log")
    throw refusal(name, cause,
                  {replacing(name, "log10", "for base 10"), replacing(name, "ln", "for base e")});
  std::vector<std::string> names;
  for (auto i = static_cast<std::size_t>(first_function); i < functions_end; ++i)
    names.emplace_back(operations[i].name);
  names.insert(names.end(), reduction_names.begin() + 1, reduction_names.end());
  names.insert(names.end(), {"solve", "integral", "conj", "compare"});
  const std::string near = folded == "avg" || folded == "average" || folded == "mittelwert" ? "mean"
                           : find_function(folded) != Op::constant                          ? folded
                           : folded.starts_with("integr") || folded == "int" ? "integral"
                           : folded == "wurzel" || folded == "root" ? "sqrt"
                                                                    : nearest(name.part, names);
  if (!near.empty()) throw refusal(name, cause, {guessing(name, near)});
  throw refusal(
      name, cause, product_fixes(name, fmt::format("{}*", name.part)),
      "a distribution or prob(…) needs its own statement; man errprop lists the functions");
}

void refuse_comma(Spot comma, Op function) {
  const std::string_view before = text_before(comma);
  const std::string_view after = text_after(comma);
  const bool is_decimal = !after.empty() && is_digit(before.back()) && is_digit(after[0]);
  throw refusal(
      comma,
      function == Op::constant ? "a comma only separates a function's arguments"
                               : fmt::format("{} takes one argument", about(function).name),
      is_decimal ? std::vector{replacing(comma, ".", "for decimals")} : std::vector<Fix>{},
      function == Op::log ? "log is natural; there are also log2 and log10"
      : is_decimal        ? ""
                          : "give each formula as its own statement");
}

void refuse_juxtaposition(Spot next, std::span<const Token> before) {
  const Token& first = before[start_of_factor(before)];
  const std::string_view last = before.back().text;
  const std::string_view left = spanning(first.text, last);
  const std::string_view rest = next.text.substr(text_before(next).size());
  const std::string_view after = trim(text_after(next));
  const Spot both{next.text, spanning(left, next.part)};
  const auto fail = [&](std::vector<Fix> fixes, const char* advice = "") {
    return refusal({next.text, spanning(last, next.part)},
                   fmt::format("an operator is missing between '{}' and '{}'", last, next.part),
                   std::move(fixes), advice);
  };
  if (after.starts_with('=') && !after.starts_with("=="))
    throw fail({}, "give each statement as its own argument, or put ; between them");
  if (next.part == "and" || next.part == "or")
    throw fail({replacing(next, next.part == "and" ? "&&" : "||")});
  if (next.part == "in" && try_unit(after)) throw fail({replacing(next, "to")});
  if (first.kind == Kind::name && find_function(first.text) != Op::constant)
    throw fail({call_fix(first.text, left.substr(first.text.size()), next)});
  if (before.back().kind == Kind::number && is_digit(next.part[0]))
    throw fail({}, "write a number without spaces");

  const bool is_exponent = first.text == "e" && left != first.text;
  std::vector<Fix> fixes = is_exponent ? product_fixes({next.text, spanning(last, next.part)},
                                                       fmt::format("{}*{}", last, next.part))
                                       : product_fixes(both, fmt::format("{}*{}", left, next.part));
  if (unit_length(rest) != 0 && before.back().kind != Kind::name)
    fixes.push_back(
        {product_fixes(both, fmt::format("{}*1{}", left, next.part), true)[0].edits, "for a unit"});
  throw fail(std::move(fixes));
}

}  // namespace errprop
