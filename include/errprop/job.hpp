#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "errprop/rows.hpp"
#include "errprop/table.hpp"

namespace errprop {

/// What a job draws on besides its statements.
struct Sources {
  std::optional<std::string> model_file;  ///< more statements; the job's own override its inputs
  std::optional<Table> readings;          ///< columns of simultaneous, repeated readings
  std::optional<Table> draws;  ///< each row is one joint draw, weighted by any column `weight`
  /// A square matrix: with a header, that of the inputs that it names; else that of the rows of the
  /// column that is reduced.
  std::optional<TableFile> covariance;
  std::vector<std::string> saved;  ///< files of errprop's JSON, whose results become inputs

  /// The table to which the job's models are fitted. Its other formulas are then left, for the rows
  /// of another.
  std::optional<Table> calibration;

  /// Whether any of them supplies inputs.
  [[nodiscard]] bool has_inputs() const {
    return readings || draws || covariance || !saved.empty();
  }
};

struct Measured {
  double value;
  double u = 0;
};

/// A job compiled for inputs whose numbers come with each call. Each thread needs its own.
class CompiledJob {
 public:
  CompiledJob(CompiledJob&&) noexcept;
  CompiledJob& operator=(CompiledJob&&) noexcept;
  ~CompiledJob();

  /// The whole report, as if the inputs had been typed.
  Report evaluate(const std::vector<Measured>& inputs);

  /// Only the figures to quote, as a table's row has them, and so far sooner: one for each result,
  /// then for each probability. They are good until the next call.
  std::span<const RowResult> estimate(std::span<const Measured> inputs);

 private:
  friend class Job;
  class State;
  explicit CompiledJob(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Statements, written as on the command line, and read once. Bad input throws `Error`, here or
/// when the job is run. Threads can share a job.
class Job {
 public:
  explicit Job(const std::vector<std::string>& statements, Options options = {},
               const Sources& sources = {});

  /// Answer it as it stands. A formula that is named after a typed list is fitted to that.
  [[nodiscard]] Report evaluate() const;

  /// `titles` name the inputs that each call gives, as a header would: "x", or "L (cm)".
  [[nodiscard]] CompiledJob compile(const std::vector<std::string>& titles) const;

  /// Answer it for each row. There is a column for each result, then for each probability.
  [[nodiscard]] std::vector<ResultColumn> rows(const Columns& columns) const;
  /// Likewise, as plain arrays with the titles that a file would get. Rows that fail or warn get a
  /// note. Any sums and means are taken within each group `by` those columns.
  [[nodiscard]] std::vector<AddedColumn> rows(const Columns& columns, const MakeColumn& make,
                                              const std::vector<std::string>& by = {}) const;
  /// Likewise, in constant memory: the file is written out with the results added to each row.
  RowCounts rows(const TableFile& file, const TableOutput& output) const;  // NOLINT(*-nodiscard)

  /// Whether all its results are reductions over rows, such as mean(x), or formulas of them.
  [[nodiscard]] bool is_reduction() const;
  /// Answer such a job, in memory that doesn't grow with the rows.
  [[nodiscard]] Report reduce(const Table& table) const;

  /// Reduce or fit each group, and give `use` the answers in order of first appearance.
  void groups(const Table& table, const Grouping& by, const std::function<void(Group&)>& use) const;
  /// Likewise, as a table with a row for each group.
  // NOLINTNEXTLINE(*-nodiscard)
  RowCounts groups(const TableFile& file, const Grouping& by, const TableOutput& output) const;

  /// Fit the formulas that are named after a column, and answer the others from the parameters.
  [[nodiscard]] Report fit(const Table& table) const;

 private:
  struct Statements;
  std::shared_ptr<const Statements> statements_;
  Options options_;
};

}  // namespace errprop
