#include <utility>

#include "api/arguments.hpp"
#include "api/compiled_job.hpp"
#include "api/fixes.hpp"
#include "api/formulas_alone.hpp"
#include "api/rows.hpp"
#include "columns/pairing.hpp"
#include "columns/row_problem.hpp"
#include "errprop/errprop.hpp"
#include "fit/fitting.hpp"
#include "fit/typed_lists.hpp"
#include "lowering/make_problem.hpp"
#include "propagation/propagate.hpp"
#include "reduce/reduce.hpp"
#include "table/apply.hpp"
#include "table/file_source.hpp"
#include "table/group_table.hpp"

namespace errprop {

namespace {

template <typename Run>
auto with_whole_fixes(const std::vector<std::string>& words, Checked checked, Run run) {
  try {
    return run();
  } catch (Error& error) {
    complete_fixes(error, words, checked);
    throw;
  }
}

Report answer(std::vector<Statement> statements, const Options& options) {
  if (has_typed_model(statements)) return fit_typed_lists(std::move(statements), options);
  if (options.scales_errors || !options.prior_odds.empty())
    throw Error(options.scales_errors ? "--scale-errors is for a fit"
                                      : "--prior-odds is for the models of --fit");
  if (options.steps && lacks_values(statements)) return formulas_alone(std::move(statements));
  return propagate(make_problem(bind_job(std::move(statements))), options);
}

Report whole_table(const Job& job, const Table& table, const Grouping& none) {
  Report report;
  job.groups(table, none, keeping(report).report);
  return report;
}

}  // namespace

struct Job::Statements {
  std::vector<Statement> list;
  std::vector<std::string> words;  ///< empty unless they are all that the job draws on
  std::optional<Covariance> row_covariance;

  /// For any job but a reduction or a fit.
  [[nodiscard]] const std::vector<Statement>& plain() const {
    refuse_row_covariance(row_covariance);
    return list;
  }

  void for_groups(Source& table, const Grouping& by, const Options& options,
                  const GroupUse& use) const {
    const std::vector<std::size_t> keys = key_columns(table, by.columns);
    const Covariance* covariance = row_covariance ? &*row_covariance : nullptr;
    by.fits ? fit_groups(list, table, keys, covariance, options, use)
            : reduce_groups(list, table, keys, covariance, options, use);
  }

  [[nodiscard]] std::vector<std::string> column_names(const Grouping& by) const {
    std::vector<std::string> names = by.fits ? fit_column_names(list) : errprop::column_names(list);
    names.append_range(by.columns);
    return names;
  }
};

Job::Job(const std::vector<std::string>& statements, Options options, const Sources& sources)
    : options_(std::move(options)) {
  check(options_);
  Statements gathered;
  if (!sources.model_file && !sources.has_inputs()) gathered.words = statements;
  gathered.list = with_whole_fixes(gathered.words, Checked::spelling, [&] {
    return typed_statements(statements, sources.model_file);
  });
  if (sources.has_inputs())
    gathered.row_covariance =
        add_supplied(gathered.list, sources, free_names(gathered.list), options_);
  if (sources.calibration) {
    const std::optional<Covariance> covariance =
        std::exchange(gathered.row_covariance, std::nullopt);
    gathered.list =
        after_fits(gathered.list, *open(*sources.calibration, fit_column_names(gathered.list)),
                   covariance ? &*covariance : nullptr, options_);
    gathered.words.clear();
  }
  statements_ = std::make_shared<const Statements>(std::move(gathered));
}

Report Job::evaluate() const {
  return with_whole_fixes(statements_->words, Checked::whole,
                          [&] { return answer(statements_->plain(), options_); });
}

CompiledJob Job::compile(const std::vector<std::string>& titles) const {
  return CompiledJob(std::make_unique<CompiledJob::State>(statements_->plain(), titles, options_));
}

std::vector<ResultColumn> Job::rows(const Columns& columns) const {
  return answer_rows(statements_->plain(), columns, options_);
}

std::vector<AddedColumn> Job::rows(const Columns& columns, const MakeColumn& make,
                                   const std::vector<std::string>& by) const {
  return added_columns(statements_->plain(), columns, by, make, options_);
}

RowCounts Job::rows(const TableFile& file, const TableOutput& output) const {
  return apply_to_table(statements_->plain(), file, {}, output, options_);
}

bool Job::is_reduction() const { return errprop::is_reduction(statements_->list); }

Report Job::reduce(const Table& table) const { return whole_table(*this, table, {}); }

Report Job::fit(const Table& table) const { return whole_table(*this, table, {.fits = true}); }

void Job::groups(const Table& table, const Grouping& by,
                 const std::function<void(Group&)>& use) const {
  statements_->for_groups(*open(table, statements_->column_names(by)), by, options_,
                          {.report = use});
}

RowCounts Job::groups(const TableFile& file, const Grouping& by, const TableOutput& output) const {
  if (!by.fits && !is_reduction())
    return apply_to_table(statements_->plain(), file, by.columns, output, options_);
  if (by.columns.empty()) throw Error("there is no column to group the rows by");
  FileSource table(file, statements_->column_names(by));
  GroupTable written(table.layout().dialect, output, options_);
  statements_->for_groups(table, by, options_, {.row = [&](GroupRow& row) { written.add(row); }});
  return written.finish();
}

Report evaluate(const std::vector<std::string>& statements, const Options& options) {
  check(options);
  return with_whole_fixes(statements, Checked::whole,
                          [&] { return answer(typed_statements(statements), options); });
}

}  // namespace errprop
