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
    std::optional<Prior> prior;
  };
  struct Variable {
    std::size_t input;
    std::size_t series;
    std::string label;  ///< its name and unit
  };

  std::string text;
  Model compiled{{}};  ///< gives its one result in the unit of the response
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::size_t response;  ///< a series
  std::string column;    ///< the name of that
  std::string label;     ///< with its unit
  bool has_error_column = false;
  std::set<std::string> names;  ///< all that it draws on

  [[nodiscard]] const Program& program() const { return compiled.program; }
};

}  // namespace errprop
