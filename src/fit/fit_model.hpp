#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fit/prior.hpp"
#include "model/model.hpp"

namespace errprop {

/// A model of one series of data, in parameters and other series.
struct FitModel {
  struct Parameter {
    std::string name;
    Unit unit;
    std::size_t input;  ///< of `compiled`
    double start = 1;
    bool has_start = false;
    std::optional<Prior> prior;
  };
  struct Variable {
    std::size_t input;
    std::size_t series;
    std::string label;                       ///< its name and unit
    std::optional<std::size_t> correlation;  ///< the series of its r with the response
  };

  /// An error that all the rows share.
  struct SharedError {
    std::size_t contributions;  ///< the first of as many series as there are of data, one for each
    std::size_t data_series;
    std::size_t dof;  ///< a series
  };

  std::string text;
  Model compiled{{}};  ///< gives its one result in the unit of the response
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::size_t response;  ///< a series
  std::string column;    ///< the name of that
  std::string label;     ///< with its unit
  Unit unit;
  bool has_error_column = false;
  bool is_of_counts = false;
  std::vector<SharedError> shared_errors;
  /// Lower triangular, by rows: that of the correlation of the response's rows, if they have one.
  std::shared_ptr<const std::vector<double>> row_factor;
  std::set<std::string> names;  ///< all that it draws on

  [[nodiscard]] const Program& program() const { return compiled.program; }
};

}  // namespace errprop
