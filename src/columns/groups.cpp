#include "columns/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/pipeline.hpp"
#include "base/text.hpp"
#include "columns/pairing.hpp"
#include "model/shared.hpp"

namespace errprop {

std::vector<std::size_t> key_columns(const Source& table, const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& typed : names) {
    const std::string name = as_typed(typed);
    const auto titled = std::ranges::find(table.headings(), name, &Heading::title);
    const auto position = name.starts_with('@') ? read_number(name.substr(1)) : std::nullopt;
    const auto column = titled != table.headings().end()
                            ? std::optional<std::size_t>(titled - table.headings().begin())
                        : position >= 1 && position <= table.headings().size()
                            ? std::optional(static_cast<std::size_t>(position.value()) - 1)
                            : find_column(table, name.substr(name.starts_with('@') ? 1 : 0), {});
    if (!column) refuse_missing_column(table, name);
    if (!std::ranges::contains(columns, *column)) columns.push_back(*column);
  }
  return columns;
}

std::string groups_suffix(const Source& table, const std::vector<std::size_t>& key_columns) {
  std::string suffix;
  for (const std::size_t column : key_columns)
    suffix += fmt::format("{}{}", group_mark, key_of(table.headings()[column].name));
  return suffix;
}

void require_common_errors(const Problem& problem, const Source& table,
                           const std::vector<std::size_t>& key_columns) {
  const std::string own = groups_suffix(table, key_columns);
  for (const auto& [name, quantity] : std::span(problem.inputs).first(problem.shared_inputs)) {
    const std::string result = name.substr(0, name.find("__"));
    if (name.contains(tied_mark))
      throw Error(fmt::format("{} was written with a sum of its own rows, which ties their errors "
                              "in a way that a table can't carry",
                              result),
                  "write this result in sums of the first table's columns; or to take many rows as "
                  "independent, give that job --omit-shared");
    const std::size_t mark = name.find(group_mark);
    if (mark == std::string::npos || own.contains(name.substr(mark))) continue;
    const std::string columns = replaced(name.substr(mark + group_mark.size()), group_mark, ",");
    throw Error(
        fmt::format("{} has an error that rows share only within each {}", result, columns),
        fmt::format(
            "give --by {}; to combine the groups, take their means with --by in the first job",
            columns));
  }
}

GroupUse keeping(Report& report) {
  return {.report = [&report](Group& all) {
    if (const Error* error = std::get_if<Error>(&all.answer)) throw Error(*error);
    report = std::get<Report>(std::move(all.answer));
  }};
}

void answer_groups(std::size_t count, const Options& options,
                   const std::function<GroupRow(std::size_t)>& answer, const GroupUse& use) {
  // Enough that handing them out costs nothing, unless that would leave cores idle.
  const std::size_t step = std::clamp(count / (8UZ * thread_count(options.threads)), 1UZ, 64UZ);
  const std::size_t tasks = (count + step - 1) / step;
  const auto answer_task = [&](std::size_t task) {
    return std::views::iota(task * step, std::min((task + 1) * step, count)) |
           std::views::transform(answer) | std::ranges::to<std::vector>();
  };
  run_in_order(
      std::min<std::size_t>(thread_count(options.threads), tasks), counting_to(tasks),
      [&] { return answer_task; },
      [&](std::vector<GroupRow> rows) {
        for (GroupRow& row : rows) use.row ? use.row(row) : use.report(row.group);
      });
}

std::size_t GroupIndex::of(const std::vector<std::string>& keys, std::size_t row) {
  if (keys.empty() || (!keys_.empty() && *keys_[last_] == keys[row])) return last_;
  const auto [entry, is_new] = numbers_.try_emplace(keys[row], keys_.size());
  if (is_new) keys_.push_back(&entry->first);
  return last_ = entry->second;
}

Group GroupIndex::described(std::size_t group, const Source& table,
                            const std::vector<std::size_t>& columns) const {
  Group found;
  if (columns.empty()) return found;
  for (const auto& [column, text] :
       std::views::zip(columns, std::views::split(*keys_[group], key_separator)))
    found.key.emplace_back(table.headings()[column].name, std::string_view(text));
  return found;
}

}  // namespace errprop
