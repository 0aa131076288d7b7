#pragma once

// Sorting a job's statements into models, their parameters, the data and the rest.

#include <set>

#include "columns/source.hpp"
#include "fit/fit_model.hpp"
#include "language/statement.hpp"
#include "model/labels.hpp"

namespace errprop {

struct FitPlan {
  std::vector<Statement> data;          ///< an input for each series, bound to the table
  std::vector<Statement> correlations;  ///< between those
  std::vector<FitModel> models;
  LabelCorrelations labels;
  std::vector<Statement> rest;  ///< to propagate, once the parameters are known
};

/// With a second table, the columns that no model uses are left for that.
FitPlan plan_fits(const std::vector<Statement>& statements, Source& table, const Notify& notify,
                  bool has_second_table);

}  // namespace errprop
