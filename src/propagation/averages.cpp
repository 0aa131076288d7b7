#include "propagation/averages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "derivative/derivatives.hpp"
#include "propagation/weighing.hpp"

namespace errprop {
namespace {

/// The terms less the first, with all the digits that they were typed to.
std::vector<double> differences_of(const Model& model, const Problem::Reduced& average,
                                   const Joint& joint) {
  Graph graph;
  const std::vector<NodeId> nodes = graph.rebuild(model.graph, [&](std::size_t i) {
    return graph.constant(Real::of(joint.inputs[i].origin + joint.inputs[i].summary.value));
  });
  const std::vector<Quad> values = precise_values(graph, graph.size() - 1, {});
  std::vector<double> differences;
  differences.reserve(average.terms.size());
  for (const NodeId term : average.terms)
    differences.push_back(
        static_cast<double>(values[nodes[term]] - values[nodes[average.terms[0]]]));
  return differences;
}

/// An input that moves every term is left out. In the weights it would pull the mean towards the
/// smaller terms, and even below them all (Peelle's puzzle).
std::vector<double> own_covariance(const Model& model, const Problem::Reduced& average,
                                   const Joint& joint) {
  const std::size_t n = average.terms.size();
  PointDifferentiator differentiator(model.graph, average.terms, joint.values, joint.sigmas);
  std::vector<std::vector<double>> slopes;
  std::vector<std::size_t> users(joint.inputs.size());
  for (const NodeId term : average.terms) {
    Derivatives found = differentiator.of(term, false);
    if (!std::isfinite(found.value)) throw no_value_error(model.graph, term, joint.values);
    if (!found.has_slopes)
      throw Error(average.spot,
                  "a term of this mean has no slope, and so no uncertainty to weigh it by", {},
                  Error::Kind::computation);
    slopes.push_back(std::move(found.slopes));
    for (const std::size_t i : inputs_of(model.graph, term)) ++users[i];
  }
  for (std::vector<double>& row : slopes) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = users[i] == n ? 0 : row[i];
  }
  std::vector<double> covariance(n * n);
  std::vector<double> variances(n);
  for (std::size_t a = 0; a < n; ++a) {
    const std::vector<double> mixed = joint.correlated(slopes[a]);
    for (std::size_t i = 0; i < mixed.size(); ++i) {
      for (std::size_t b = 0; b < n && mixed[i] != 0; ++b)
        covariance[a * n + b] += mixed[i] * slopes[b][i];
    }
    variances[a] = covariance[a * n + a];
  }
  const bool is_diagonal =
      std::ranges::count(covariance, 0.0) - std::ranges::count(variances, 0.0) ==
      std::ssize(covariance) - std::ssize(variances);
  return is_diagonal ? variances : covariance;
}

void set(Joint& joint, std::size_t index, const std::string& name, const Quantity& quantity,
         Frame frame) {
  const InputSummary& summary =
      (joint.inputs[index] = make_input(name, quantity, {}, false, frame)).summary;
  joint.values[index] = summary.value;
  joint.sigmas[index] = summary.u;
}

void fill(Joint& joint, const Problem::Reduced& average, const Weighing& weighing, Frame frame) {
  const Uncertainty spread{.plus = {weighing.added_u}, .dof = Number{weighing.added_dof}};
  set(joint, average.input,
      weighing.added_u == 0             ? ""
      : average.kind == Reduction::mean ? "scatter"
                                        : "τ",
      {.uncertainties = {spread}}, frame);
  joint.inputs[average.input].summary.reading.clear();
  for (std::size_t i = 1; i < weighing.weights.size(); ++i)
    set(joint, average.input + i, "", {.value = {weighing.weights[i]}}, frame);
}

void merge_rows(std::vector<BudgetRow>& budget, const std::vector<bool>& is_merged) {
  std::map<std::string, std::size_t> places;
  std::vector<BudgetRow> rows;
  for (BudgetRow& row : budget) {
    if (is_merged[row.input]) row.sensitivity = row.u = undefined;
    const auto [place, is_new] =
        places.try_emplace(is_merged[row.input] ? row.name : "", rows.size());
    if (is_new || !is_merged[row.input]) {
      rows.push_back(std::move(row));
      continue;
    }
    BudgetRow& sum = rows[place->second];
    const double contribution = std::hypot(sum.contribution, row.contribution);
    if (contribution > 0)
      sum.dof = 1 / (std::pow(sum.contribution / contribution, 4) / sum.dof +
                     std::pow(row.contribution / contribution, 4) / row.dof);
    sum.contribution = contribution;
    sum.share += row.share;
    sum.second_order_share += row.second_order_share;
    if (sum.distribution != row.distribution) sum.distribution = "sum";
  }
  std::ranges::stable_sort(rows, std::greater{}, &BudgetRow::contribution);
  budget = std::move(rows);
}

void merge_indices(std::vector<SobolIndex>& indices) {
  std::vector<SobolIndex> sums;
  for (SobolIndex& index : indices) {
    std::ranges::sort(index.inputs);
    index.inputs.erase(std::ranges::unique(index.inputs).begin(), index.inputs.end());
    const auto same = std::ranges::find(sums, index.inputs, &SobolIndex::inputs);
    if (same == sums.end()) {
      sums.push_back(std::move(index));
    } else {
      *same = {same->inputs, same->first + index.first, same->total + index.total,
               std::hypot(same->error, index.error)};
    }
  }
  indices = std::move(sums);
}

}  // namespace

double slope_in(const Model& model, const Problem::Output& result, simd::Array values,
                std::size_t input, double step) {
  const Quad before = precise_values(model.graph, result.node, values)[result.node];
  values[input] += step;
  return static_cast<double>(
      (precise_values(model.graph, result.node, values)[result.node] - before) / step);
}

void tidy_inputs(Report& report, const std::set<std::string>& merged) {
  std::vector<InputSummary> kept;
  std::vector<bool> is_merged;
  std::vector<std::size_t> places;
  std::map<std::string, std::size_t> first_places;
  for (InputSummary& input : report.inputs) {
    const bool may_merge = merged.contains(input.name);
    places.push_back(may_merge ? first_places.try_emplace(input.name, kept.size()).first->second
                               : kept.size());
    if (input.name.empty() || places.back() < kept.size()) continue;
    is_merged.push_back(may_merge);
    kept.push_back(std::move(input));
  }
  report.inputs = std::move(kept);
  for (Result& whole : report.results) {
    change_result(whole, [&](Result& result) {
      for (BudgetRow& row : result.budget) row.input = places[row.input];
      for (SobolIndex& index : result.sobol) {
        for (std::size_t& input : index.inputs) input = places[input];
      }
      merge_rows(result.budget, is_merged);
      merge_indices(result.sobol);
    });
  }
}

std::vector<Weighing> fill_averages(const Model& model, Joint& plain, Joint& precise) {
  std::vector<Weighing> weighings;
  for (const Problem::Reduced& average : model.reductions) {
    if (average.is_over_rows()) {
      throw Error(average.spot,
                  fmt::format("this {} is over the rows of a table, and there is none",
                              name_of(average.kind)),
                  "give one with --csv FILE, or several values, as in wmean(a,b,c)");
    }
    weighings.push_back(weigh(average.kind, average.spot, differences_of(model, average, precise),
                              own_covariance(model, average, plain)));
    fill(plain, average, weighings.back(), Frame::plain);
    fill(precise, average, weighings.back(), Frame::centred);
  }
  return weighings;
}

Report propagate_averages(const Model& model, const JointMaker& make_joint, const Options& options,
                          Detail detail) {
  Joint plain = make_joint(Frame::plain);
  Joint precise = make_joint(Frame::centred);
  const std::vector<Weighing> weighings = fill_averages(model, plain, precise);
  Report report = propagate_explicit(
      model, [&](Frame frame) { return frame == Frame::plain ? plain : precise; }, options, detail);
  for (std::size_t r = 0; r < report.results.size(); ++r) {
    const Problem::Output& output = model.results[r];
    const auto is_used = [&](const Problem::Reduced& average) {
      return std::ranges::binary_search(output.inputs, average.input);
    };
    const bool is_only = std::ranges::count_if(model.reductions, is_used) == 1;
    for (std::size_t i = 0; i < weighings.size(); ++i) {
      const Problem::Reduced& average = model.reductions[i];
      if (!is_used(average)) continue;
      const double slope =
          slope_in(model, output, plain.values, average.input, weighings[i].scatter_u);
      change_result(report.results[r], [&](Result& result) {
        add_average(result, weighings[i], average.spot, slope, is_only);
      });
    }
  }
  tidy_inputs(report);
  return report;
}

}  // namespace errprop
