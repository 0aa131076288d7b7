#pragma once

#include <string>
#include <unordered_map>

#include "columns/source.hpp"
#include "errprop/rows.hpp"

namespace errprop {

/// The columns that rows are grouped by. Throws where one is missing.
std::vector<std::size_t> key_columns(const Source& table, const std::vector<std::string>& names);

/// A group's results as a table's row: a column of one row for each.
struct GroupRow {
  Group group;  ///< whose answer is an empty report, or why it has none
  std::vector<ResultColumn> columns;
};

/// What becomes of each group. One of the two is set.
struct GroupUse {
  std::function<void(Group&)> report;
  std::function<void(GroupRow&)> row;
};

/// For the name of an error that the rows of each group share; empty without groups.
std::string groups_suffix(const Source& table, const std::vector<std::size_t>& key_columns);

/// For a job that combines rows. Throws where a shared error of theirs isn't one for all of a
/// group's.
void require_common_errors(const Problem& problem, const Source& table,
                           const std::vector<std::size_t>& key_columns);

/// For a table that is one group: keep its report, or throw why it has none.
GroupUse keeping(Report& report);

/// Answer some groups on all cores, and use them in order.
void answer_groups(std::size_t count, const Options& options,
                   const std::function<GroupRow(std::size_t)>& answer, const GroupUse& use);

/// Numbers the groups in order of first appearance.
class GroupIndex {
 public:
  /// Of a row among `keys`. Where there are none, all rows are one group.
  std::size_t of(const std::vector<std::string>& keys, std::size_t row);

  /// With no rows or answer yet.
  [[nodiscard]] Group described(std::size_t group, const Source& table,
                                const std::vector<std::size_t>& columns) const;

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<const std::string*> keys_;
  std::size_t last_ = 0;
};

}  // namespace errprop
