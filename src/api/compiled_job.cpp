#include "api/compiled_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "columns/memory_source.hpp"
#include "columns/row_problem.hpp"
#include "propagation/propagate.hpp"

namespace errprop {

CompiledJob::State::State(std::vector<Statement> statements, const std::vector<std::string>& titles,
                          Options options)
    : options_(std::move(options)), cells_(titles.size()) {
  Columns columns;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    columns.push_back({titles[i], {&cells_[i].value, 1}});
    columns.push_back({heading_of(titles[i]).name + "_err", {&cells_[i].u, 1}});
  }
  MemorySource table(columns);
  std::vector<Note> notes;
  whole_ = std::make_unique<Model>(row_problem(table, std::move(statements), notes, Carried::none));
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (!std::ranges::contains(table.used_columns(), column))
      throw Error(fmt::format("the job doesn't take '{}' from its caller", titles[column / 2]),
                  "use it in a formula, and don't define it among the statements");
  }
  for (const Note& note : notes) {
    if (note.severity == Severity::warning) options_.notify(note);
  }
  block_ = table.block(0, 1);
  block_.size = 1;  // even where there are no columns
  inputs_ = std::make_unique<RowInputs>(*whole_, table.slot_names(), 1);
  Options for_rows = options_;
  for_rows.omits_shared = true;
  for_rows.budget = false;
  job_ = std::make_unique<RowJob>(*whole_, table.slot_names(), for_rows);
  engine_ = std::make_unique<RowEngine>(*job_, 1);
}

void CompiledJob::State::fill(std::span<const Measured> inputs) {
  if (inputs.size() != cells_.size())
    throw Error(
        fmt::format("the job takes {} inputs, but was given {}", cells_.size(), inputs.size()));
  std::ranges::copy(inputs, cells_.begin());
}

Report CompiledJob::State::evaluate(std::span<const Measured> inputs) {
  fill(inputs);
  inputs_->load(block_, 0);
  if (const auto fault = inputs_->fault(0)) throw Error(fault->cause);
  return propagate(*whole_, [&](Frame frame) { return inputs_->joint(0, frame); }, options_);
}

std::span<const RowResult> CompiledJob::State::estimate(std::span<const Measured> inputs) {
  fill(inputs);
  results_.clear();
  for (const ResultColumn& column : engine_->answer(block_)) {
    if (!column.failures.empty())
      throw Error(column.failures[0].cause, {}, Error::Kind::computation);
    results_.push_back(column.rows[0]);
  }
  return results_;
}

CompiledJob::CompiledJob(std::unique_ptr<State> state) : state_(std::move(state)) {}
CompiledJob::CompiledJob(CompiledJob&&) noexcept = default;
CompiledJob& CompiledJob::operator=(CompiledJob&&) noexcept = default;
CompiledJob::~CompiledJob() = default;

Report CompiledJob::evaluate(const std::vector<Measured>& inputs) {
  return state_->evaluate(inputs);
}

std::span<const RowResult> CompiledJob::estimate(std::span<const Measured> inputs) {
  return state_->estimate(inputs);
}

}  // namespace errprop
