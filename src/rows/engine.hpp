#pragma once

#include <memory>
#include <span>
#include <vector>

#include "errprop/rows.hpp"
#include "model/model.hpp"
#include "rows/columns.hpp"
#include "rows/parts.hpp"
#include "rows/plain_rows.hpp"

namespace errprop {

/// A problem, compiled to be answered row by row. Threads can share it.
struct RowJob {
  /// `names` has that of each slot's column. Throws what every row would.
  RowJob(const Problem& problem, std::vector<std::string> names, const Options& options);

  /// Slow rows are shared out a few at a time, so that even a short table keeps every core busy.
  [[nodiscard]] std::size_t rows_a_task() const;
  /// One for each model, with no rows yet.
  [[nodiscard]] std::vector<ResultColumn> empty_columns() const;

  /// One for each result and probability, so that a row which lacks what one needs still gives the
  /// others.
  std::vector<Model> models;
  std::vector<std::string> names;
  Options options;
  std::vector<Parts> parts;    ///< of each result
  std::optional<Model> whole;  ///< where any has some, since all results must have the same axes
  /// Adds the columns that the table itself lacks. May be unset.
  std::function<void(ColumnBlock&)> supply;
};

class RowSlopes;

/// Answers a job for blocks of rows. Each thread needs its own.
///
/// All the rows of a block are differentiated and screened together. A row that doesn't pass is
/// answered as the same one-liner would be, though from fewer draws.
class RowEngine {
 public:
  /// `most_rows` is the size of the largest block to come.
  RowEngine(const RowJob& job, std::size_t most_rows);
  RowEngine(const RowEngine&) = delete;
  RowEngine& operator=(const RowEngine&) = delete;
  ~RowEngine();

  /// A column for each of the job's models, which is good until the next call.
  /// If `plain` has a place for each, plainly linear rows may be put there instead. The column then
  /// has only the other rows, and it and its failures count those from 0.
  const std::vector<ResultColumn>& answer(const ColumnBlock& given,
                                          std::span<PlainRows> plain = {});

 private:
  class Output;

  void add_parts(const ColumnBlock& block);

  const RowJob* job_;
  std::vector<std::unique_ptr<Output>> outputs_;
  std::unique_ptr<RowSlopes> slopes_;
  ColumnBlock supplied_;
  std::vector<ResultColumn> columns_;
};

}  // namespace errprop
