#include "api/arguments.hpp"
#include "api/compiled_job.hpp"
#include "api/fixes.hpp"
#include "columns/answer.hpp"
#include "errprop/errprop.hpp"
#include "fit/fitting.hpp"
#include "lowering/make_problem.hpp"
#include "propagation/propagate.hpp"
#include "table/apply.hpp"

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

}  // namespace

struct Job::Statements {
  std::vector<Statement> list;
  std::vector<std::string> words;  ///< empty unless they are all that the job draws on
};

Job::Job(const std::vector<std::string>& statements, Options options, const Sources& sources)
    : options_(std::move(options)) {
  check(options_);
  Statements gathered;
  if (!sources.model_file && !sources.readings) gathered.words = statements;
  gathered.list = with_whole_fixes(gathered.words, Checked::spelling, [&] {
    return gather_statements(statements, sources, options_);
  });
  statements_ = std::make_shared<const Statements>(std::move(gathered));
}

Report Job::evaluate() const {
  return with_whole_fixes(statements_->words, Checked::whole, [&] {
    return propagate(make_problem(bind_job(statements_->list)), options_);
  });
}

CompiledJob Job::compile(const std::vector<std::string>& titles) const {
  return CompiledJob(std::make_unique<CompiledJob::State>(statements_->list, titles, options_));
}

std::vector<ResultColumn> Job::rows(const Columns& columns) const {
  return answer_rows(statements_->list, columns, options_);
}

RowCounts Job::rows(const TableFile& file, const TableOutput& output) const {
  return apply_to_table(statements_->list, file, output, options_);
}

Report Job::fit(const Table& table) const {
  return fit_and_propagate(statements_->list, *open(table, fit_column_names(statements_->list)),
                           options_);
}

Report evaluate(const std::vector<std::string>& statements, const Options& options) {
  check(options);
  return with_whole_fixes(statements, Checked::whole, [&] {
    return propagate(make_problem(bind_job(gather_statements(statements, {}, options))), options);
  });
}

}  // namespace errprop
