#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "derivative/partials.hpp"
#include "formula/graph.hpp"
#include "formula/program.hpp"
#include "language/job.hpp"

namespace errprop {

/// A job's formulas, compiled. It holds no uncertain input's numbers, so one model serves every row
/// of a table.
struct Model {
  struct Output {
    std::string name;
    std::string formula;
    std::string unit;
    NodeId node;
    Program program;
    Pairs pairs;
  };
  struct Correlation {
    std::size_t a;
    std::size_t b;
    Defined definition;
  };

  Job job;  ///< owns the texts that the graph refers to
  Graph graph;
  std::vector<Defined> inputs;  ///< in the order in which they were first written
  std::vector<Correlation> correlations;
  std::vector<Output> results;
  std::vector<Output> probabilities;
  std::vector<std::string> conditions;
  /// The results, the probabilities' conditions, and last, if there are any, all conditions as one.
  Program sampled;
  std::vector<std::string> unused_inputs;
};

Model make_model(Job job);

/// For each input, whether it is correlated with another that isn't exact.
std::vector<bool> find_correlated(const Model& model);

/// Whether an input is one number, known now.
bool is_exact(const Quantity& quantity);

}  // namespace errprop
