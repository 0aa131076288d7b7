#include "reduce/shared_part.hpp"

#include <algorithm>
#include <numeric>

#include "model/input.hpp"
#include "model/shared.hpp"

namespace errprop {
namespace {

using Plan = ReductionPlan;

/// A total that the earlier ones all but decide would take huge weights to meet.
constexpr double least_new_part = 1e-5;
constexpr std::size_t rows_for_growth = 4;
/// Errors below this share of their value are too blurred to compare.
constexpr double least_error = 1e-6;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Change the weights by the least that gives each of `variables` its total.
void calibrate(std::vector<double>& weights, const Matrix& variables,
               std::span<const double> totals) {
  Matrix directions;
  for (std::size_t v = 0; v < variables.size(); ++v) {
    std::vector<double> direction = variables[v];
    for (const std::vector<double>& known : directions) {
      const double along = dot(direction, known) / dot(known, known);
      for (std::size_t j = 0; j < known.size(); ++j) direction[j] -= along * known[j];
    }
    if (!(dot(direction, direction) >
          least_new_part * least_new_part * dot(variables[v], variables[v])))
      continue;
    const double step = (totals[v] - dot(weights, variables[v])) / dot(direction, variables[v]);
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] += step * direction[j];
    directions.push_back(std::move(direction));
  }
}

}  // namespace

SharedPart::SharedPart(const Plan& plan, const Totals& totals, Problem& problem)
    : plan_(&plan), totals_(&totals), problem_(&problem) {
  if (totals.sample.empty()) return;
  for (std::size_t i = 0; i < plan.shared(); ++i) {
    const Input input = make_input("", *problem.inputs[i].quantity, {}, true, Frame::centred);
    shared_values_.push_back(Real::of(input.origin + input.summary.value));
  }
  for (const WeightedRow& sampled : totals.sample) nodes_.push_back(terms_in(sampled.row));
}

std::vector<SharedPart::Term> SharedPart::terms_in(MeasuredRow row,
                                                   std::optional<std::size_t> moved) const {
  Graph& graph = problem_->graph;
  const auto own = [&](std::size_t i) {
    double value = row.numbers[plan_->at(Plan::values) + i];
    if (moved)
      value += row.numbers[plan_->at(Plan::sigmas) + i] *
               row.numbers[plan_->slopes_at(*moved) + i] /
               std::sqrt(row.numbers[plan_->at(*moved, Plan::variance)]);
    return graph.constant({std::isnan(value) ? 1 : value});
  };
  const std::vector<NodeId> moving = graph.rebuild(plan_->terms.graph, [&](std::size_t i) {
    return i < plan_->shared() ? graph.input(i) : own(i);
  });
  const std::vector<NodeId> stated = graph.rebuild(plan_->terms.graph, [&](std::size_t i) {
    return i < plan_->shared() ? graph.constant(shared_values_[i]) : own(i);
  });
  std::vector<Term> terms;
  terms.reserve(plan_->terms.results.size());
  for (const Problem::Output& term : plan_->terms.results)
    terms.push_back({moving[term.node], stated[term.node]});
  return terms;
}

NodeId SharedPart::change_of_term(std::size_t term) const {
  const std::size_t shared = plan_->shared();
  const auto totals = std::span(totals_->shared_sums).subspan(term * (2 + shared), 2 + shared);
  std::vector<Term> nodes;
  std::vector<double> weights;
  Matrix variables(2 + shared);
  for (std::size_t j = 0; j < nodes_.size(); ++j) {
    const auto& [row, own_weights, influence] = totals_->sample[j];
    if (std::isnan(own_weights[term])) continue;
    nodes.push_back(nodes_[j][term]);
    weights.push_back(own_weights[term] * static_cast<double>(totals_->pooled) /
                      static_cast<double>(nodes_.size()));
    variables[0].push_back(1);
    variables[1].push_back(row.numbers[plan_->at(term, Plan::value)]);
    for (std::size_t i = 0; i < shared; ++i)
      variables[2 + i].push_back(row.numbers[plan_->slopes_at(term) + i]);
  }
  calibrate(weights, variables, totals);
  Graph& graph = problem_->graph;
  NodeId sum = graph.constant({0});
  const auto add = [&](double factor, NodeId node) {
    sum = graph.apply(Op::add, {sum, graph.apply(Op::multiply, {graph.constant({factor}), node})});
  };
  for (std::size_t j = 0; j < nodes.size(); ++j)
    add(weights[j], graph.apply(Op::subtract, {nodes[j].moving, nodes[j].stated}));
  for (const std::size_t i : plan_->terms.results[term].inputs) {
    if (i < shared) add(totals[2 + i] - dot(weights, variables[2 + i]), standardised(*problem_, i));
  }
  return sum;
}

NodeId SharedPart::change(std::size_t reduction) const {
  const Plan::Entry& entry = plan_->reductions[reduction];
  const NodeId first = change_of_term(entry.first);
  return entry.terms == 1
             ? first
             : problem_->graph.apply(Op::add, {first, change_of_term(entry.first + 1)});
}

std::optional<NodeId> SharedPart::growth_of_errors(std::size_t reduction) const {
  const std::size_t term = plan_->reductions[reduction].first;
  const bool is_scatter = totals_->totals[reduction].unit_variance == 0;
  Graph& graph = problem_->graph;
  Term squares{graph.constant({0}), graph.constant({0})};
  double size = 0;
  const std::size_t step = std::max(nodes_.size() / rows_for_growth, 1UZ);
  for (std::size_t j = 0; j < nodes_.size(); j += step) {
    const MeasuredRow row = totals_->sample[j].row;
    if (!is_scatter && !(row.numbers[plan_->at(term, Plan::variance)] > 0)) continue;
    const Term other = is_scatter ? nodes_[0][term] : terms_in(row, term)[term];
    for (const auto which : {&Term::moving, &Term::stated}) {
      const NodeId error = graph.apply(Op::subtract, {other.*which, nodes_[j][term].*which});
      squares.*which =
          graph.apply(Op::add, {squares.*which, graph.apply(Op::multiply, {error, error})});
    }
    size = std::max(size, std::abs(row.numbers[plan_->at(term, Plan::value)]));
  }
  if (!(graph.constant_value(squares.stated) > std::pow(least_error * size, 2)))
    return std::nullopt;
  return graph.apply(Op::sqrt, {graph.apply(Op::divide, {squares.moving, squares.stated})});
}

}  // namespace errprop
