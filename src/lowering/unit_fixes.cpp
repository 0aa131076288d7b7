#include "lowering/unit_fixes.hpp"

#include <fmt/format.h>

#include "base/fix.hpp"

namespace errprop {
namespace {

/// A file has supplied it, so that it has no text to mend.
bool is_supplied(const Definition& input) { return input.statement.body.empty(); }

std::string literal(std::string_view number, std::string_view unit) {
  return fmt::format(fmt::runtime(unit_length(unit) == unit.size() ? "{}{}" : "({}±0 {})"), number,
                     unit);
}

}  // namespace

std::vector<Fix> with_unit(const Definition& input, std::string_view unit,
                           const std::string& meaning) {
  if (is_supplied(input)) return {};
  const Statement& statement = input.statement;
  std::string_view body = statement.body;
  if (!is_name(statement.name) && body.starts_with('(')) body = body.substr(1, body.size() - 2);
  const bool is_plain = (is_digit(body.back()) || ")]"sv.contains(body.substr(body.size() - 1))) &&
                        body.find_first_of("=@") == std::string_view::npos && !is_digit(unit[0]);
  return {replacing(statement.spot(body), fmt::format("{}{}{}", body, is_plain ? "" : " ", unit),
                    meaning)};
}

std::vector<Fix> with_unit(std::string_view text, const Lowered& part, std::string_view unit,
                           const std::string& meaning) {
  const Definition* input = part.units.bare.input;
  if (input != nullptr && input->statement.name == part.text && !is_supplied(*input))
    return with_unit(*input, unit, meaning);
  const bool is_number = read_number(part.text).has_value();
  return {replacing({text, part.text},
                    is_number ? literal(part.text, unit)
                              : fmt::format("({}*{})", as_factor(part.text), literal("1", unit)),
                    meaning)};
}

Fix as_number_in(Spot part, std::string_view unit, std::string meaning) {
  const std::string_view before = text_before(part);
  const std::string_view after = text_after(part);
  const bool is_enclosed = !before.ends_with('/') && !before.ends_with('^') &&
                           (after.empty() || ")+-,"sv.contains(after.substr(0, 1)));
  return replacing(part,
                   fmt::format(fmt::runtime(is_enclosed ? "{}/{}" : "({}/{})"),
                               as_factor(part.part), literal("1", unit)),
                   std::move(meaning));
}

Fix with_target(const Statement& formula, std::string_view unit, std::string meaning) {
  return replacing(formula.spot(text_after(formula.spot(formula.body))),
                   unit.empty() ? "" : fmt::format(" to {}", unit), std::move(meaning));
}

std::string advice_on_column(const Definition* input, std::string_view unit) {
  if (input == nullptr || !is_supplied(*input)) return {};
  return fmt::format(
      "give the column its unit in the header, as in '{0} ({1})', or here, as in '{0}=@{0}±@… {1}'",
      input->statement.name, unit);
}

}  // namespace errprop
