#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/graph.hpp"
#include "formula/reduction.hpp"
#include "model/quantity.hpp"

namespace errprop {

/// All that the engines know of a job: its inputs, how they are correlated, and its formulas as a
/// graph in which units have been checked and converted. Its texts are only labels for the report.
///
/// A number in it may stand for a column, so one problem serves every row of a table.
struct Problem {
  struct Output {
    std::string name;
    std::string formula;
    std::string unit;
    NodeId node = 0;
    std::vector<std::size_t> inputs;  ///< those that it uses, ascending
    Quad origin = 0;                  ///< which its node leaves out; see model/centred.hpp
    std::optional<OtherUnit> typed_unit;
    std::optional<Comparison> comparison;
    /// Its formulas for the report; unset where it has none.
    std::function<Working(bool with_derivatives)> working;
  };
  /// Of two inputs. Those that were found together have a `CorrelatedBlock` instead.
  struct Correlation {
    std::size_t a;  ///< below b
    std::size_t b;
    Number r;
    double rounding;  ///< how far r may be off, for the digits that it was given to
    Spot spot;
  };

  /// A reduction whose value is known only with the numbers. One over rows is its `input`, which is
  /// free. An average of several terms is in the graph, with free inputs for what it lacks: `input`
  /// is the spread between the terms, and those after it are the weights of all but the first.
  struct Reduced {
    Reduction kind;
    std::vector<NodeId> terms;
    std::size_t input;
    Spot spot;

    [[nodiscard]] bool is_over_rows() const { return errprop::is_over_rows(kind, terms.size()); }
  };

  Graph graph;  ///< whose input i is `inputs[i]`, in that input's own unit
  std::vector<NamedQuantity> inputs;
  std::vector<Correlation> correlations;
  std::vector<Reduced> reductions;  ///< each after those that it uses
  std::vector<Output> results;
  std::vector<Output> probabilities;  ///< each node is a condition
  std::vector<std::string> conditions;
  std::optional<NodeId> all_conditions;  ///< Monte Carlo keeps the draws for which this is true
  std::vector<std::string> unused_inputs;
  std::size_t shared_inputs = 0;  ///< in a problem of rows, those come first; see model/shared.hpp
  bool has_natural_log = false;   ///< written as log
  std::vector<std::string> bare_angles;  ///< see `Report`
  std::shared_ptr<const void> source;    ///< keeps alive the texts that its spots refer to
};

/// The problem of one of its results or probabilities alone, with the inputs that bear on that.
Problem part_for(const Problem& problem, const Problem::Output& output, bool is_probability);

/// Give `to`, which has its inputs, all the formulas of `from`, with `input_node(i)` for input i.
/// `places` has the index in `to` of each input that is still one, and keeps its correlations.
void carry_formulas(const Problem& from, Problem& to,
                    const std::vector<std::optional<std::size_t>>& places,
                    const std::function<NodeId(std::size_t)>& input_node);

/// Returns the new input's node.
NodeId add_input(Problem& problem, std::string name, Quantity quantity);

/// For each input, whether it is correlated with another that isn't exact.
std::vector<bool> find_correlated(const Problem& problem);

/// Calls `link(a, b)` for enough pairs of inputs to join each to all that it is correlated with.
/// Inputs for which `varies` is false are left out.
template <typename Varies, typename Link>
void for_each_link(const Problem& problem, Varies varies, Link link) {
  for (const Problem::Correlation& pair : problem.correlations) {
    if (varies(pair.a) && varies(pair.b)) link(pair.a, pair.b);
  }
  std::map<const CorrelatedBlock*, std::size_t> first_members;
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    const CorrelatedBlock* block = problem.inputs[i].quantity->block.get();
    if (block == nullptr || !varies(i)) continue;
    if (const auto [first, is_new] = first_members.emplace(block, i); !is_new)
      link(first->second, i);
  }
}

}  // namespace errprop
