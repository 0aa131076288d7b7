#include "propagation/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "distribution/tails.hpp"

namespace errprop {

double p_value_of(const Result& difference, const Model& model, const Problem::Output& output,
                  const JointMaker& make_joint, const Options& options) {
  const Best& best = difference.best;
  if (best.u == 0) return best.value == 0 ? 1 : 0;
  const bool is_normal = best.method == Method::linear || !options.samples_wanted();
  if (is_normal) return 2 * student_tail(std::abs(best.value) / best.u, best.dof);

  Problem problem = model;  // NOLINT(cppcoreguidelines-slicing)
  Graph& graph = problem.graph;
  problem.results.clear();
  const double median = difference.monte_carlo.value().median;
  problem.probabilities = {{.node = graph.apply(median > 0 ? Op::less_equal : Op::greater_equal,
                                                {output.node, graph.constant({0})}),
                            .inputs = output.inputs}};
  const double tail = propagate(Model(std::move(problem)), make_joint, plain_options(options))
                          .probabilities[0]
                          .value;
  return std::min(2 * tail, 1.0);
}

}  // namespace errprop
