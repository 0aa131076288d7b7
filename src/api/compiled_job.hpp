#pragma once

#include "errprop/job.hpp"
#include "language/statement.hpp"
#include "rows/engine.hpp"
#include "rows/inputs.hpp"

namespace errprop {

/// A table of one row, which each call fills anew.
class CompiledJob::State {
 public:
  State(std::vector<Statement> statements, const std::vector<std::string>& titles, Options options);

  Report evaluate(std::span<const Measured> inputs);
  std::span<const RowResult> estimate(std::span<const Measured> inputs);

 private:
  void fill(std::span<const Measured> inputs);

  Options options_;
  std::vector<Measured> cells_;
  ColumnBlock block_;
  std::unique_ptr<Model> whole_;
  std::unique_ptr<RowInputs> inputs_;
  std::unique_ptr<RowJob> job_;
  std::unique_ptr<RowEngine> engine_;
  std::vector<RowResult> results_;
};

}  // namespace errprop
