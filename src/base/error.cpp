#include "errprop/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace errprop {
namespace {

/// As a shell needs it. Of a long statement, only what changes is shown.
std::string shown(const Fix::Edit& edit) {
  constexpr std::size_t longest = 100;
  const auto& [before, after] = edit;
  if (after.size() > longest) {
    constexpr std::size_t context = 20;
    const std::size_t same = std::ranges::mismatch(after, before).in1 - after.begin();
    std::size_t first = 0;
    while (first + context < same) first += character_length(std::string_view(after).substr(first));
    std::size_t end = first;
    while (end < std::min(first + longest, after.size()))
      end += character_length(std::string_view(after).substr(end));
    return fmt::format("{}{}{}", first > 0 ? "…" : "", after.substr(first, end - first),
                       end < after.size() ? "…" : "");
  }
  if (after.find_first_of(" ()[]{}<>*?;&|!'\"") == std::string::npos) return after;
  if (!after.contains("'")) return fmt::format("'{}'", after);
  return fmt::format("\"{}\"", replaced(after, "\"", "''"));  // which is arcseconds too
}

}  // namespace

void Fix::apply(std::vector<std::string>& statements) const {
  for (const auto& [statement, replacement] : edits)
    std::ranges::replace(statements, statement, replacement);
}

void Error::offer(std::vector<Fix> fixes) {
  const std::string advice = hint.substr(std::min(offered_, hint.size()));
  hint.clear();
  for (const Fix& fix : fixes) {
    hint += hint.empty() ? "write" : ", or";
    for (const Fix::Edit& edit : fix.edits) hint += " " + shown(edit);
    if (!fix.meaning.empty()) hint += " " + fix.meaning;
  }
  if (!hint.empty() && !advice.empty()) hint += "; ";
  offered_ = hint.size();
  hint += advice;
  fixes_ = std::move(fixes);
}

Error::Error(const std::string& cause, std::string hint, Kind kind)
    : std::runtime_error(cause), kind(kind), hint(std::move(hint)) {}

Error::Error(Spot spot, const std::string& cause, std::string hint, Kind kind)
    : Error(cause, std::move(hint), kind) {
  text = spot.text;
  if (spot.part.data() != nullptr) {
    offset = static_cast<std::size_t>(spot.part.data() - spot.text.data());
    length = spot.part.size();
  }
}

}  // namespace errprop
