#include "base/fix.hpp"

#include <fmt/format.h>

namespace errprop {

std::string_view text_before(Spot spot) {
  return spot.text.substr(0, static_cast<std::size_t>(spot.part.data() - spot.text.data()));
}

std::string_view text_after(Spot spot) {
  return spot.text.substr(text_before(spot).size() + spot.part.size());
}

Fix replacing(Spot spot, std::string_view replacement, std::string meaning) {
  return {{{std::string(spot.text),
            fmt::format("{}{}{}", text_before(spot), replacement, text_after(spot))}},
          std::move(meaning)};
}

Fix guessing(Spot spot, std::string_view word) {
  return {replacing(spot, word).edits, fmt::format("if {} is meant", word), true};
}

Error refusal(Spot spot, const std::string& cause, std::vector<Fix> fixes, std::string advice) {
  Error error(spot, cause, std::move(advice));
  error.offer(std::move(fixes));
  return error;
}

std::string as_factor(std::string_view formula) {
  int depth = 0;
  for (const char c : formula) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (depth == 0 && std::string_view("+-<>=?&|").contains(c)) return fmt::format("({})", formula);
  }
  return std::string(formula);
}

}  // namespace errprop
