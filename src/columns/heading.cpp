#include "columns/heading.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

/// Where the bracket that ends a title opens; 0 where there is none.
std::size_t last_bracket(std::string_view title) {
  if (!title.ends_with(')') && !title.ends_with(']')) return 0;
  int depth = 0;
  for (std::size_t i = title.size(); i-- > 1;) {
    depth += static_cast<int>(title[i] == ')' || title[i] == ']') -
             static_cast<int>(title[i] == '(' || title[i] == '[');
    if (depth == 0) return i;
  }
  return 0;
}

Heading name_and_unit(const std::string& title) {
  const std::string_view text = title;
  const auto parted = [&](std::string_view name, std::string_view unit, bool is_slash) {
    if (name = trim(name); name.ends_with('/')) name = trim(name.substr(0, name.size() - 1));
    return Heading{std::string(name), std::string(trim(unit)), title, {}, is_slash};
  };
  const std::size_t open = last_bracket(text);
  for (const std::string_view mark : {"/", " in "}) {
    const std::size_t at = text.find(mark);
    if (at != 0 && at != std::string_view::npos && (open == 0 || at + mark.size() < open) &&
        try_unit(text.substr(at + mark.size())))
      return parted(text.substr(0, at), text.substr(at + mark.size()), true);
  }
  if (open != 0)
    return parted(text.substr(0, open), text.substr(open + 1, text.size() - open - 2), false);
  // PASCO's `Position (m) Run #1`.
  const std::size_t run = text.find(") Run ");
  if (run == std::string_view::npos) return {title, {}, title};
  const Heading first = name_and_unit(title.substr(0, run + 1));
  return {first.name + title.substr(run + 1), first.unit, title, first.name};
}

}  // namespace

Heading heading_of(const std::string& title) {
  Heading heading = name_and_unit(title);
  // Logger Pro's `Latest: Time`.
  if (const std::size_t colon = heading.name.rfind(": "); colon != std::string::npos)
    heading.short_name = heading.name.substr(colon + 2);
  // CASSY's `"Spannung" U`.
  if (const std::size_t quote = heading.name.rfind("\" "); quote != std::string::npos)
    heading.short_name = heading.name.substr(quote + 2);
  return heading;
}

std::vector<Heading> headings_of(const std::vector<std::string>& titles) {
  std::vector<Heading> headings;
  std::multiset<std::string> names;
  for (const std::string& title : titles)
    names.insert(headings.emplace_back(heading_of(title)).name);
  for (Heading& heading : headings) {
    const std::string& title = heading.title;
    const bool is_attached = !heading.unit.empty() && !heading.has_slash_unit &&
                             "(["sv.contains(title.substr(heading.name.size(), 1));
    const std::string word = " " + fold_case(heading.name) + " ";
    const bool is_of_column =
        is_attached && (" corr rho cov "sv.contains(word)
                            ? heading.unit.contains(",")
                            : " u err error unc σ sigma δ se sd "sv.contains(word) &&
                                  (names.contains(heading.unit) || !try_unit(heading.unit)));
    const bool is_ratio = heading.has_slash_unit && !title.contains(" ") && is_name(heading.unit) &&
                          heading.unit.size() == 1 && std::ranges::contains(titles, heading.name);
    const bool is_complex_part =
        is_attached && " re im "sv.contains(word) && std::ranges::contains(titles, title + "_err");
    if (is_of_column || is_ratio || is_complex_part) heading = {title, {}, title};
  }
  return headings;
}

std::string key_of(std::string_view name) {
  std::string key;
  for (const char c : fold_case(name)) {
    const bool is_gap = c == ' ' || c == '_' || c == '.' || c == ':' || c == '-';
    if (!is_gap || !key.ends_with('_')) key += is_gap ? '_' : c;
  }
  return key;
}

}  // namespace errprop
