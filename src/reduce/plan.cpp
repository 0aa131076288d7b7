#include "reduce/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "errprop/limits.hpp"

namespace errprop {
namespace {

void check(const Problem& problem) {
  if (std::ranges::count_if(problem.reductions, &Problem::Reduced::is_over_rows) >
      std::ptrdiff_t{limits::reductions})
    throw Error(fmt::format("the job has too many sums and means over rows: the limit is {}",
                            limits::reductions));
  for (const Problem::Correlation& pair : problem.correlations) {
    if ((pair.a < problem.shared_inputs) != (pair.b < problem.shared_inputs))
      throw Error(pair.spot,
                  "errors of single rows that are correlated with one shared error aren't "
                  "independent of one another",
                  "write the part that they have in common in the formula");
    if (pair.a < problem.shared_inputs && pair.r.is_column())
      throw Error(pair.spot,
                  "errors that all rows share have one correlation, and not a column of them");
  }
}

Problem terms_of(const Problem& problem) {
  check(problem);
  Problem terms{.inputs = problem.inputs,
                .correlations = problem.correlations,
                .shared_inputs = problem.shared_inputs,
                .source = problem.source};
  std::vector<std::size_t> places(problem.inputs.size());
  std::ranges::iota(places, 0);
  for (const Problem::Reduced& reduced : problem.reductions) {
    for (const NodeId term : reduced.is_over_rows() ? reduced.terms : std::vector<NodeId>()) {
      Problem::Output& output = terms.results.emplace_back(
          Problem::Output{.node = terms.graph.copy(problem.graph, term, places)});
      output.inputs = inputs_of(terms.graph, output.node);
      if (std::ranges::any_of(output.inputs,
                              [&](std::size_t i) { return problem.inputs[i].quantity->is_free; }))
        throw Error(
            reduced.spot,
            fmt::format("a {} over rows can't hold another mean or sum over rows",
                        name_of(reduced.kind)),
            "write the inner formula to a column first, and pipe the table into a second job");
    }
  }
  return terms;
}

}  // namespace

ReductionPlan::ReductionPlan(Problem problem, std::vector<std::string> names)
    : whole(std::move(problem)), names(std::move(names)), terms(terms_of(whole)) {
  std::size_t first = 0;
  for (const Problem::Reduced& reduced : whole.reductions) {
    if (!reduced.is_over_rows()) continue;
    reductions.push_back({reduced.kind, reduced.input, reduced.spot, first, reduced.terms.size()});
    first += reduced.terms.size();
  }
}

bool ReductionPlan::has(Reduction kind) const {
  return std::ranges::contains(reductions, kind, &Entry::kind);
}

bool has_row_reductions(const Problem& problem) {
  return std::ranges::any_of(problem.reductions, &Problem::Reduced::is_over_rows);
}

}  // namespace errprop
