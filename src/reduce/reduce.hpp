#pragma once

#include <deque>

#include "columns/groups.hpp"
#include "language/statement.hpp"
#include "reduce/reducer.hpp"

namespace errprop {

/// The rows of a table, added up by group.
class ReducedTable {
 public:
  struct Request {
    std::vector<std::size_t> key_columns;
    const Covariance* covariance = nullptr;  ///< of the rows
    bool holds_rows = false;
  };
  /// Reads the whole table. Without key columns, its first failure is thrown at once.
  ReducedTable(Source& table, const Problem& problem, const Request& request,
               const Options& options);
  ReducedTable(const ReducedTable&) = delete;
  ReducedTable& operator=(const ReducedTable&) = delete;
  ~ReducedTable() = default;

  ReductionPlan plan;
  GroupIndex index;
  std::deque<Reducer> groups;  ///< yet to be finished

  // Where rows are held:
  std::vector<std::vector<std::size_t>> rows_of_groups;  ///< counted through the whole table
  std::map<std::size_t, std::size_t> first_rows;         ///< by the position of each block
  std::size_t rows = 0;
};

/// Answer a job of reductions for each group, in order; without key columns, for the whole table.
void reduce_groups(std::vector<Statement> statements, Source& table,
                   const std::vector<std::size_t>& key_columns, const Covariance* covariance,
                   const Options& options, const GroupUse& use);

}  // namespace errprop
