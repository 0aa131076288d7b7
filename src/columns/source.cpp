#include "columns/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace errprop {

std::vector<std::size_t> Source::columns_named(std::string_view name) const {
  for (std::size_t i = by_key_.size(); i < headings().size(); ++i)
    by_key_.emplace(key_of(headings()[i].name), i);
  std::vector<std::size_t> found;
  for (auto [entry, end] = by_key_.equal_range(key_of(name)); entry != end; ++entry)
    found.push_back(entry->second);
  return found;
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

Number Source::number_in(std::size_t column) {
  return {0, ColumnReference{headings()[column].name, column + 1}, slot_of(column)};
}

Note Source::incomplete_rows(std::size_t count, const std::string& first) const {
  return {NoteCode::incomplete_rows,
          fmt::format("{} incomplete row{} of {} left out ({})", count, count == 1 ? "" : "s",
                      name(), first),
          Severity::warning};
}

}  // namespace errprop
