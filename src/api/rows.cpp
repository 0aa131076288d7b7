#include "api/rows.hpp"
#include <algorithm>
#include <ranges>
#include "base/pipeline.hpp"
#include "columns/memory_source.hpp"
#include "columns/row_problem.hpp"
#include "reduce/within_rows.hpp"
#include "rows/engine.hpp"

namespace errprop {

std::vector<ResultColumn> answer_rows(std::vector<Statement> statements, const Columns& columns,
                                      const Options& options) {
  MemorySource table(columns);
  std::vector<Note> notes;
  const Problem problem = row_problem(table, std::move(statements), notes, carried_for(options));
  const RowJob job = row_job(table, problem, {}, options);
  std::ranges::for_each(notes, options.notify);

  std::vector<ResultColumn> all = job.empty_columns();
  for (ResultColumn& column : all) column.rows.reserve(table.rows());
  const std::size_t step = job.rows_a_task();
  const std::size_t tasks = (table.rows() + step - 1) / step;
  const auto make_worker = [&] {
    return [&, engine = std::make_unique<RowEngine>(job, std::min(step, table.rows()))](
               std::size_t task) { return engine->answer(table.block(task * step, step)); };
  };
  const auto append = [&](std::vector<ResultColumn> more) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (auto& [row, cause] : more[i].failures)
        all[i].failures.push_back({all[i].rows.size() + row, std::move(cause)});
      all[i].rows.insert(all[i].rows.end(), more[i].rows.begin(), more[i].rows.end());
      all[i].methods.insert(all[i].methods.end(), more[i].methods.begin(), more[i].methods.end());
      for (auto [part, added] : std::views::zip(all[i].parts, more[i].parts))
        part.rows.append_range(added.rows);
    }
    if (options.progress) options.progress(all[0].rows.size(), table.rows());
  };
  if (tasks != 0)
    run_in_order(std::min<std::size_t>(thread_count(options.threads), tasks), counting_to(tasks),
                 make_worker, append);
  return all;
}

}  // namespace errprop
