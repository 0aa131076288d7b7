#pragma once

#include "derivative/partials.hpp"
#include "formula/program.hpp"
#include "model/problem.hpp"

namespace errprop {

/// A problem with its formulas compiled.
struct Model : Problem {
  struct Output : Problem::Output {
    Program program;
    Pairs pairs;
  };

  explicit Model(Problem problem);

  std::vector<Output> results;
  /// The results, the probabilities' conditions, and last, if there are any, all conditions as one.
  Program sampled;
};

}  // namespace errprop
