#include "api/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/pipeline.hpp"
#include "columns/groups.hpp"
#include "columns/memory_source.hpp"
#include "columns/row_problem.hpp"
#include "reduce/within_rows.hpp"
#include "rows/engine.hpp"
#include "table/cells.hpp"

namespace errprop {
namespace {

RowJob job_for(MemorySource& table, std::vector<Statement> statements,
               const std::vector<std::string>& by, const Options& options) {
  std::vector<Note> notes;
  const Problem problem = row_problem(table, std::move(statements), notes, carried_for(options));
  RowJob job = row_job(table, problem, key_columns(table, by), options);
  std::ranges::for_each(notes, options.notify);
  return job;
}

/// Each thread calls its own copy of `take(engine, block)`, and `use` gets what that returns, in
/// order.
template <typename Take, typename Use>
void answer_blocks(const MemorySource& table, const RowJob& job, const Options& options, Take take,
                   Use use) {
  const std::size_t step = job.rows_a_task();
  const std::size_t tasks = (table.rows() + step - 1) / step;
  if (tasks == 0) return;
  (void)table.block(0, 0);  // so that deferred cells are fetched here, before any thread waits
  const auto make_worker = [&] {
    return [&, take, engine = std::make_unique<RowEngine>(job, std::min(step, table.rows()))](
               std::size_t task) mutable { return take(*engine, table.block(task * step, step)); };
  };
  std::size_t done = 0;
  run_in_order(std::min<std::size_t>(thread_count(options.threads), tasks), counting_to(tasks),
               make_worker, [&](auto taken) {
                 use(std::move(taken));
                 done = std::min(done + step, table.rows());
                 if (options.progress) options.progress(done, table.rows());
               });
}

/// The rows of one result that need a look, since a caller may never read their flags.
class Doubts {
 public:
  void add(const ResultColumn& column) {
    if (failed_ == 0 && !column.failures.empty()) cause_ = column.failures[0].cause;
    failed_ += column.failures.size();
    for (const RowResult& row : column.rows) {
      if (!row.warnings.empty() && warned_++ == 0) codes_ = row.warnings;
    }
  }

  void add(const Doubts& later) {
    if (failed_ == 0) cause_ = later.cause_;
    if (warned_ == 0) codes_ = later.codes_;
    failed_ += later.failed_;
    warned_ += later.warned_;
  }

  void tell(const std::string& result, std::size_t rows, const Notify& notify) const {
    const auto warn = [&](std::size_t count, std::string_view what, const std::string& first) {
      if (count == 0) return;
      notify({NoteCode::row_counts,
              fmt::format("{0} {1} in {2} of {3} rows (the first: {4}); see {0}_flag", result, what,
                          count, rows, first),
              Severity::warning});
    };
    warn(failed_, "failed", cause_);
    warn(warned_, "has a warning", codes_.text());
  }

 private:
  std::size_t failed_ = 0;
  std::size_t warned_ = 0;
  std::string cause_;
  WarningCodes codes_;
};

/// In the order of a file: each result's own columns, and then the parts of each.
std::vector<AddedColumn> blank_columns(const std::vector<ResultColumn>& results,
                                       const std::vector<ResultCells>& cells, std::size_t rows,
                                       const MakeColumn& make) {
  std::vector<AddedColumn> all;
  const auto add = [&](const std::string& name, const std::string& unit) {
    const std::string title = unit.empty() ? name : fmt::format("{} ({})", name, unit);
    all.push_back({.title = title, .numbers = make(title, rows)});
  };
  for (const auto& [result, own] : std::views::zip(results, cells)) {
    for (const std::string& name : own.names(result.name))
      name == result.name + "_flag" ? all.push_back({name, true}) : add(name, result.unit);
  }
  for (const ResultColumn& result : results) {
    for (const PartColumn& part : result.parts) add(part.name, part.has_unit ? result.unit : "");
  }
  return all;
}

}  // namespace

std::vector<ResultColumn> answer_rows(std::vector<Statement> statements, const Columns& columns,
                                      const Options& options) {
  MemorySource table(columns);
  const RowJob job = job_for(table, std::move(statements), {}, options);
  std::vector<ResultColumn> all = job.empty_columns();
  for (ResultColumn& column : all) column.rows.reserve(table.rows());
  const auto copy = [](RowEngine& engine, const ColumnBlock& block) {
    return engine.answer(block);
  };
  answer_blocks(table, job, options, copy, [&](std::vector<ResultColumn> more) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (auto& [row, cause] : more[i].failures)
        all[i].failures.push_back({all[i].rows.size() + row, std::move(cause)});
      all[i].rows.insert(all[i].rows.end(), more[i].rows.begin(), more[i].rows.end());
      all[i].methods.insert(all[i].methods.end(), more[i].methods.begin(), more[i].methods.end());
      for (auto [part, added] : std::views::zip(all[i].parts, more[i].parts))
        part.rows.append_range(added.rows);
    }
  });
  return all;
}

std::vector<AddedColumn> added_columns(std::vector<Statement> statements, const Columns& columns,
                                       const std::vector<std::string>& by, const MakeColumn& make,
                                       const Options& options) {
  MemorySource table(columns);
  const RowJob job = job_for(table, std::move(statements), by, options);
  const std::vector<ResultColumn> results = job.empty_columns();
  // It refuses a name that two columns would have.
  (void)titles_of(results,
                  {std::from_range, table.headings() | std::views::transform(&Heading::name)},
                  job.options, {}, false);
  std::vector<ResultCells> cells;
  std::vector<std::size_t> starts{0};  // of each result's columns, and then of the parts
  for (const ResultColumn& result : results) {
    cells.emplace_back(job.options, result.is_probability, Dialect{});
    starts.push_back(starts.back() + cells.back().names(result.name).size());
  }
  const std::vector<AddedColumn> blank = blank_columns(results, cells, table.rows(), make);

  // Each thread writes its numbers in place. Only the flags wait for their turn.
  struct Piece {
    std::vector<AddedColumn> columns;
    std::vector<Doubts> doubts;
  };
  auto store = [&, plain = std::vector<PlainRows>(results.size())](
                   RowEngine& engine, const ColumnBlock& block) mutable {
    const std::vector<ResultColumn>& answers = engine.answer(block, plain);
    const std::size_t first = block.position;
    Piece piece{blank, std::vector<Doubts>(answers.size())};
    std::size_t next_part = starts.back();
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const auto own = std::span(piece.columns).subspan(starts[i], starts[i + 1] - starts[i]);
      cells[i].store(plain[i], answers[i], own, first);
      if (!std::ranges::all_of(own, [](const AddedColumn& column) { return column.flags.empty(); }))
        piece.doubts[i].add(answers[i]);
      for (const PartColumn& part : answers[i].parts)
        std::ranges::copy(part.rows, blank[next_part++].numbers.data() + first);
    }
    return piece;
  };
  Piece all{blank, std::vector<Doubts>(results.size())};
  answer_blocks(table, job, options, store, [&](Piece piece) {
    for (auto [column, more] : std::views::zip(all.columns, piece.columns))
      column.flags.append_range(std::views::as_rvalue(more.flags));
    for (auto [doubts, more] : std::views::zip(all.doubts, piece.doubts)) doubts.add(more);
  });
  for (const auto& [result, doubts] : std::views::zip(results, all.doubts))
    doubts.tell(result.name, table.rows(), options.notify);
  return std::move(all.columns);
}

}  // namespace errprop
