#pragma once

// Sorting a job's statements into models, their parameters, the data and the rest.

#include <set>

#include "fit/prior.hpp"
#include "language/statement.hpp"
#include "model/model.hpp"
#include "table/table.hpp"

namespace errprop {

struct FitModel {
  struct Parameter {
    std::string name;
    Unit unit;
    std::size_t input;  ///< of `compiled`
    double start = 1;
    std::optional<Prior> prior;
  };
  struct Variable {
    std::size_t input;
    std::size_t series;
  };

  std::string text;
  Model compiled{{}};  ///< gives its one result in the unit of the response
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::size_t response;         ///< a series
  std::set<std::string> names;  ///< all that it draws on

  [[nodiscard]] const Program& program() const { return compiled.program; }
};

struct FitPlan {
  std::vector<Statement> data;  ///< an input for each series, bound to the table
  std::vector<FitModel> models;
  std::vector<Statement> rest;  ///< to propagate, once the parameters are known
};

FitPlan plan_fits(const std::vector<Statement>& statements, Table& table, const Notify& notify);

}  // namespace errprop
