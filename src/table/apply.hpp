#pragma once

#include "errprop/options.hpp"
#include "language/statement.hpp"
#include "table/table.hpp"

namespace errprop {

struct TableRequest {
  std::string path;
  DialectHints dialect;

  bool write_header = true;
  Notify notify;
  /// Takes each piece of the output, with the rows so far and the share of the file that is read.
  std::function<void(std::string_view text, std::size_t rows, double fraction)> write;
};

struct RowCounts {
  std::size_t linear = 0;
  std::size_t other_method = 0;
  std::size_t failed = 0;
  std::size_t warned = 0;
  std::size_t comments = 0;
  /// Of the first row that failed.
  std::size_t failed_line = 0;
  std::string cause;

  [[nodiscard]] std::size_t rows() const { return linear + other_method + failed; }
};

/// Apply a job to each row of a table: on all cores, in order, and in constant memory.
RowCounts apply_to_table(std::vector<Statement> statements, const TableRequest& request,
                         const Options& options);

}  // namespace errprop
