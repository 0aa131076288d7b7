#pragma once

#include "errprop/options.hpp"
#include "errprop/report.hpp"
#include "language/statement.hpp"
#include "table/table.hpp"

namespace errprop {

struct FitRequest {
  std::string path;
  DialectHints dialect;
  std::vector<double> prior_odds;  ///< one a model; empty for even odds
  Notify notify;
};

/// Fit the job's models, compare those of one column, and propagate its other formulas.
Report fit_and_propagate(const std::vector<Statement>& statements, const FitRequest& request,
                         const Options& options);

}  // namespace errprop
