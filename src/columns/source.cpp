#include "columns/source.hpp"
#include <fmt/format.h>
#include <algorithm>
#include "base/text.hpp"

namespace errprop {

Heading heading_of(const std::string& title) {
  if (title.ends_with(')') || title.ends_with(']')) {
    int depth = 0;
    for (std::size_t i = title.size(); i-- > 1;) {
      depth += static_cast<int>(title[i] == ')' || title[i] == ']') -
               static_cast<int>(title[i] == '(' || title[i] == '[');
      if (depth != 0) continue;
      if (fold_case(title.substr(0, i + 1)) == "u(") break;
      return {std::string(trim(title.substr(0, i))),
              std::string(trim(title.substr(i + 1, title.size() - i - 2)))};
    }
  }
  return {title};
}

std::size_t Source::slot_of(std::size_t column) {
  const auto slot = static_cast<std::size_t>(std::ranges::find(used_, column) - used_.begin());
  if (slot == used_.size()) used_.push_back(column);
  return slot;
}

std::vector<std::string> Source::slot_names() const {
  std::vector<std::string> names;
  names.reserve(used_.size());
  for (const std::size_t column : used_) names.push_back(headings()[column].name);
  return names;
}

Note Source::incomplete_rows(std::size_t count, const std::string& first) const {
  return {NoteCode::incomplete_rows,
          fmt::format("{} incomplete row{} of {} left out ({})", count, count == 1 ? "" : "s",
                      name(), first),
          Severity::warning};
}

}  // namespace errprop
