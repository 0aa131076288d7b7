#pragma once

// The working of the linear method, before any format lays it out.

#include "errprop/format.hpp"

namespace errprop {

/// Things that are equal to one another, or else a remark.
struct StepLine {
  std::vector<Notation> sides;
  bool continues = false;  ///< the line above, and so has no left side of its own
  std::string remark;
};
using Paragraph = std::vector<StepLine>;

/// The model's equations.
Paragraph model_lines(const Working& working);

/// All the working of a result that has one.
std::vector<Paragraph> steps_of(const Report& report, const Result& result, const Style& style);

/// One line in math mode.
std::string latex_of(const StepLine& line);

}  // namespace errprop
