#pragma once

#include "columns/groups.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// Writes a table with a row for each group, in the dialect of the one that was read.
class GroupTable {
 public:
  GroupTable(const Dialect& dialect, const TableOutput& output, const Options& options)
      : dialect_(&dialect), output_(&output), options_(&options) {}

  void add(GroupRow& row);
  RowCounts finish();

 private:
  void write_header(const Group& group);
  void write(const GroupRow& row);

  const Dialect* dialect_;
  const TableOutput* output_;
  const Options* options_;
  std::vector<GroupRow> waiting_;    ///< failures that came before any columns were known
  std::vector<ResultColumn> blank_;  ///< the columns, as a group that has failed has them
  bool has_header_ = false;
  std::string text_;
  RowCounts counts_;
};

}  // namespace errprop
