#include "reduce/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/number.hpp"
#include "model/labels.hpp"
#include "model/shared.hpp"
#include "propagation/linearity.hpp"
#include "reduce/shared_part.hpp"
#include "rows/inputs.hpp"

namespace errprop {
namespace {

using Plan = ReductionPlan;

/// Curvature that adds less than this share to the variance changes no quoted digit of u.
constexpr double notable_variance = 0.05;
/// It is stood in for by so many products of two normals, whose sum is normal and has no slope.
constexpr std::size_t curvature_terms = 32;
/// A correlation's factor has only half the digits of the matrix.
constexpr double least_factor = 3e-8;

/// The quantity with the numbers of one row in place of its columns.
Quantity in_row(const Plan& plan, Quantity quantity, MeasuredRow row) {
  for (const auto& cell : row.quantities) {
    if (quantity.value.is_column() && cell.slot == quantity.value.slot)
      quantity = with_cell(std::move(quantity), cell.quantity);
  }
  for (Number* number : quantity.columns()) *number = {row.numbers[plan.cells_at() + number->slot]};
  quantity.limit_flag.reset();
  return quantity;
}

/// One from which to read what all rows share. A row that has failed lacks that too.
MeasuredRow fullest_row(const Totals& totals) {
  const auto gaps = [](const WeightedRow& kept) {
    return std::ranges::count_if(kept.weights, [](double weight) { return std::isnan(weight); });
  };
  return std::ranges::min_element(totals.sample.empty() ? totals.apart : totals.sample, {}, gaps)
      ->row;
}

/// What the budget calls an error of a whole term: its columns; or scatter, if it `must_be_only`
/// one and isn't.
std::string column_of(const Plan& plan, std::size_t term, bool must_be_only) {
  std::vector<std::string> names;
  for (const std::size_t i : plan.terms.results[term].inputs) {
    if (i >= plan.shared() && !plan.whole.inputs[i].name.empty())
      names.push_back(plan.whole.inputs[i].name);
  }
  return names.empty() || (must_be_only && names.size() > 1) ? "scatter" : listed(names);
}

PooledError scatter_of(const Plan& plan, const Totals& totals) {
  const std::size_t m = plan.reductions.size();
  const auto has_scatter = [&](std::size_t r) {
    return plan.reductions[r].kind == Reduction::mean && totals.totals[r].unit_variance == 0;
  };
  PooledError scatter{.covariance = std::vector<double>(m * m)};
  for (std::size_t r = 0; r < m; ++r) {
    scatter.names.push_back(column_of(plan, plan.reductions[r].first, true));
    if (!has_scatter(r)) continue;
    scatter.dof = std::min(scatter.dof, static_cast<double>(totals.totals[r].rows - 1));
    for (std::size_t q = 0; q < m; ++q)
      scatter.covariance[r * m + q] = has_scatter(q) ? totals.scatter(r, q) : 0;
  }
  return scatter;
}

class Summariser {
 public:
  Summariser(const Plan& plan, const Reducer& reducer)
      : plan_(plan),
        reducer_(reducer),
        totals_(reducer.totals()),
        changes_(plan.reductions.size()) {}

  Summary run() {
    problem_.shared_inputs = plan_.shared();
    problem_.unused_inputs = plan_.whole.unused_inputs;
    for (std::size_t i = 0; i < plan_.shared(); ++i) {
      const auto& [name, quantity] = problem_.inputs.emplace_back(plan_.whole.inputs[i]);
      if (quantity->has_columns())
        problem_.inputs[i].quantity =
            std::make_shared<const Quantity>(in_row(plan_, *quantity, fullest_row(totals_)));
    }
    const SharedPart shared(plan_, totals_, problem_);
    for (const PooledError& error : pooled_errors(plan_, reducer_)) add_pooled(error);
    for (std::size_t r = 0; r < changes_.size(); ++r) {
      add_curvature(r);
      const auto moves = [&](const Problem::Output& term) {
        return !term.inputs.empty() && term.inputs[0] < plan_.shared();
      };
      const auto terms = std::span(plan_.terms.results)
                             .subspan(plan_.reductions[r].first, plan_.reductions[r].terms);
      if (totals_.sample.empty() || std::ranges::none_of(terms, moves)) continue;
      if (const auto growth = shared.growth_of_errors(r); growth && changes_[r])
        changes_[r] = graph_.apply(Op::multiply, {*changes_[r], *growth});
      add(r, scale_of(plan_, totals_, r), shared.change(r));
    }
    for (const WeightedRow& row : totals_.apart) add_apart(row);
    give_own_axes(problem_, new_readings_);
    add_formulas();
    return {Model(std::move(problem_)), std::move(nudges_), std::move(columns_),
            std::ranges::none_of(std::span(plan_.whole.inputs).subspan(plan_.shared()),
                                 has_several_labels)};
  }

 private:
  void add(std::size_t reduction, double factor, NodeId node) {
    std::optional<NodeId>& change = changes_[reduction];
    const NodeId term = graph_.apply(Op::multiply, {graph_.constant({factor}), node});
    change = change ? graph_.apply(Op::add, {*change, term}) : term;
  }

  [[nodiscard]] std::string label_of(const std::string& name) const {
    const auto input = std::ranges::find(plan_.whole.inputs, name, &NamedQuantity::name);
    return input == plan_.whole.inputs.end() || input->quantity->uncertainties.empty()
               ? ""
               : input->quantity->uncertainties[0].label;
  }

  NodeId add_normal(const std::string& name, double dof = infinity,
                    std::shared_ptr<const CorrelatedBlock> block = {}, std::size_t row = 0) {
    columns_.insert(name);
    return add_input(
        problem_, name,
        {.uncertainties = {{.plus = {1},
                            .dof = dof < infinity ? std::optional(Number{std::max(dof, 1.0)})
                                                  : std::nullopt,
                            .label = label_of(name)}},
         .block = std::move(block),
         .row_in_block = row});
  }

  /// On independent axes, so that their rows in the budget add up.
  void add_pooled(const PooledError& error) {
    const std::size_t m = changes_.size();
    const std::vector<double> factor = covariance_factor(error.covariance, m);
    const auto block = error.dof < infinity && m > 1 ? independent_block(m) : nullptr;
    const Quantity* of_fit = error.of_fit;
    for (std::size_t axis = 0; axis < m; ++axis) {
      std::optional<NodeId> normal;
      for (std::size_t r = axis; r < m; ++r) {
        if (factor[r * m + axis] == 0) continue;
        if (const Quantity* reading = normal ? nullptr : std::exchange(of_fit, nullptr))
          normal = add_normal(error.names[axis], error.dof, reading->block, reading->row_in_block);
        if (!normal) normal = add_normal(error.names[axis], error.dof, block, axis);
        add(r, factor[r * m + axis], *normal);
      }
    }
  }

  void add_curvature(std::size_t reduction) {
    const Totals::Total& total = totals_.totals[reduction];
    if (!(total.added_variance > notable_variance * total.variance)) return;
    const std::string name = column_of(plan_, plan_.reductions[reduction].first, false);
    const double size =
        scale_of(plan_, totals_, reduction) * std::sqrt(total.added_variance / curvature_terms);
    for (std::size_t i = 0; i < curvature_terms; ++i)
      add(reduction, size, graph_.apply(Op::multiply, {add_normal(name), add_normal(name)}));
  }

  void add_apart(const WeightedRow& apart) {
    const MeasuredRow row = apart.row;
    std::vector<std::optional<std::size_t>> places(plan_.inputs());
    const std::vector<NodeId> nodes = graph_.rebuild(plan_.terms.graph, [&](std::size_t i) {
      const double value = row.numbers[plan_.at(Plan::values) + i];
      if (i < plan_.shared()) return graph_.input(i);
      if (std::isnan(value) || !(row.numbers[plan_.at(Plan::sigmas) + i] > 0))
        return graph_.constant({std::isnan(value) ? 1 : value});
      const auto& [name, quantity] = plan_.whole.inputs[i];
      columns_.insert(name);
      places[i] = problem_.inputs.size();
      if (quantity->block) new_readings_.push_back(problem_.inputs.size());
      return add_input(problem_, name, in_row(plan_, *quantity, row));
    });
    for (const auto& [a, b, r, rounding, spot] : plan_.whole.correlations) {
      const auto [first, second] = std::minmax(places[a], places[b]);
      if (first && second)
        problem_.correlations.push_back(
            {*first, *second, r.is_column() ? Number{row.numbers[plan_.cells_at() + r.slot]} : r,
             rounding, spot});
    }
    for (std::size_t r = 0; r < changes_.size(); ++r) {
      const Plan::Entry& reduction = plan_.reductions[r];
      for (std::size_t term = reduction.first;
           term < reduction.first + reduction.terms && !std::isnan(apart.weights[term]); ++term) {
        const NodeId stated = graph_.constant({row.numbers[plan_.at(term, Plan::value)]});
        add(r, scale_of(plan_, totals_, r) * apart.weights[term],
            graph_.apply(Op::subtract, {nodes[plan_.terms.results[term].node], stated}));
      }
    }
  }

  [[nodiscard]] std::vector<Warning> warnings_of(std::size_t reduction) const {
    const Plan::Entry& entry = plan_.reductions[reduction];
    const Totals::Total& total = totals_.totals[reduction];
    std::vector<Warning> warnings;
    const bool is_of_exact_columns =
        std::ranges::all_of(plan_.terms.results[entry.first].inputs, [&](std::size_t i) {
          return i < plan_.shared() || plan_.whole.inputs[i].quantity->is_bare();
        });
    if (entry.kind == Reduction::mean && is_of_exact_columns && total.unit_variance == 0 &&
        !(totals_.scatter(reduction, reduction) > 0))
      warnings.push_back(
          {WarningCode::precision_limit,
           fmt::format("The terms of {} are all equal, so they show no uncertainty. Add the "
                       "instrument's resolution, as an input such as d=0±0.05,rect.",
                       entry.spot.part)});
    if (reducer_.turns_back(reduction))
      warnings.push_back(
          {WarningCode::inconsistent,
           fmt::format("The second argument of {} both rises and falls, and where it falls the "
                       "area counts as negative. Sort the rows, unless they trace a loop.",
                       entry.spot.part)});
    if (total.outside_domain > 0)
      warnings.push_back({WarningCode::outside_domain,
                          fmt::format("Within their errors, some terms of {} have no real value. "
                                      "The result rests on their slopes, which may not hold there.",
                                      entry.spot.part)});
    if (total.added_variance < -2 * linearity_tolerance * total.variance)
      warnings.push_back(
          {WarningCode::nonlinear,
           fmt::format(
               "The terms of {} level off within their errors, so those move it by only {} of what "
               "their slopes give. Take u as an upper limit.",
               entry.spot.part,
               percent(std::sqrt(std::max(0.0, 1 + total.added_variance / total.variance))))});
    return warnings;
  }

  void add_formulas() {
    std::vector<std::optional<NodeId>> nodes(plan_.inputs());
    for (std::size_t r = 0; r < changes_.size(); ++r) {
      nudges_.push_back(problem_.inputs.size());
      add(r, 1, add_input(problem_, "", {.warnings = warnings_of(r)}));
      nodes[plan_.reductions[r].input] = graph_.apply(
          Op::add, {graph_.constant(Real::of(value_of(plan_, totals_, r))), changes_[r].value()},
          plan_.reductions[r].spot);
    }
    std::vector<std::optional<std::size_t>> places(plan_.inputs());
    for (std::size_t i = 0; i < plan_.inputs(); ++i) {
      const Quantity& quantity = *plan_.whole.inputs[i].quantity;
      if (i >= plan_.shared() && (nodes[i] || quantity.has_columns())) continue;
      places[i] = i < plan_.shared() ? i : problem_.inputs.size();
      if (i >= plan_.shared()) problem_.inputs.push_back(plan_.whole.inputs[i]);
      nodes[i] = graph_.input(places[i].value());
    }
    // What is left are the rows' own inputs, which only the terms use.
    carry_formulas(plan_.whole, problem_, places,
                   [&](std::size_t i) { return nodes[i].value_or(graph_.constant({1})); });
  }

  const Plan& plan_;
  const Reducer& reducer_;
  const Totals& totals_;
  Problem problem_;
  std::vector<std::size_t> nudges_;
  std::set<std::string> columns_;
  std::vector<std::size_t> new_readings_;  ///< of a fit, in the rows that are kept apart
  Graph& graph_ = problem_.graph;
  std::vector<std::optional<NodeId>> changes_;  ///< of each reduction, from its value
};

}  // namespace

double scale_of(const Plan& plan, const Totals& totals, std::size_t reduction) {
  return is_average(plan.reductions[reduction].kind)
             ? static_cast<double>(1 / totals.totals[reduction].weight)
             : 1;
}

Quad value_of(const Plan& plan, const Totals& totals, std::size_t reduction) {
  const Totals::Total& total = totals.totals[reduction];
  const Quad first = Quad{total.first} + total.first_remainder;
  const Quad weight = total.weight;
  const Quad value = is_average(plan.reductions[reduction].kind)
                         ? first + static_cast<Quad>(total.sum) / weight
                         : first * weight + static_cast<Quad>(total.sum);
  // No error hides the rounding of an exact sum, so it keeps only its sound digits: 0.1 + 0.2 − 0.3
  // is 0.
  const double rounding = total.rounding * scale_of(plan, totals, reduction);
  if (total.unit_variance > 0 || !(rounding > 0) ||
      (plan.reductions[reduction].kind == Reduction::mean &&
       totals.scatter(reduction, reduction) > 0))
    return value;
  const Quad place = quad::pow(10, std::ceil(std::log10(2 * rounding)));
  return quad::round(value / place) * place;
}

std::vector<double> covariance_factor(const std::vector<double>& covariance, std::size_t n) {
  std::vector<double> factor(n * n);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = j; i < n; ++i) {
      const double rest =
          covariance[i * n + j] -
          std::inner_product(&factor[i * n], &factor[i * n + j], &factor[j * n], 0.0);
      if (i == j && !(rest > least_factor * least_factor * covariance[j * n + j])) break;
      factor[i * n + j] = i == j ? std::sqrt(rest) : rest / factor[j * n + j];
    }
  }
  return factor;
}

std::vector<PooledError> pooled_errors(const Plan& plan, const Reducer& reducer) {
  const Totals& totals = reducer.totals();
  const std::size_t m = plan.reductions.size();
  std::vector<PooledError> errors;
  for (std::size_t axis = 0; axis < plan.inputs() - plan.shared(); ++axis) {
    const auto sums = std::span(totals.covariances).subspan(axis * m * m, m * m);
    if (std::ranges::count(sums, 0.0) == std::ssize(sums)) continue;
    PooledError& error = errors.emplace_back(
        std::vector(m, plan.whole.inputs[plan.shared() + axis].name), std::vector<double>(m * m));
    for (std::size_t r = 0; r < m; ++r) {
      for (std::size_t q = 0; q <= r; ++q)
        error.covariance[r * m + q] =
            sums[r * m + q] * scale_of(plan, totals, r) * scale_of(plan, totals, q);
      if (const double fourth = totals.fourth_powers[axis * m + r]; fourth > 0)
        error.dof = std::min(error.dof, std::pow(sums[r * m + r], 2) / fourth);
    }
    if (const Quantity& quantity = *plan.whole.inputs[plan.shared() + axis].quantity;
        quantity.block) {
      error.of_fit = &quantity;
      error.dof = quantity.uncertainties[0].dof.value_or(Number{infinity}).value;
    }
  }
  if (plan.has(Reduction::mean)) errors.push_back(scatter_of(plan, totals));
  for (std::size_t r = 0; r < m; ++r) {
    const double u = reducer.weighings()[r].added_u;
    if (plan.reductions[r].kind == Reduction::consensus)
      errors.emplace_back(std::vector<std::string>(m, "τ"), std::vector<double>(m * m))
          .covariance[r * m + r] = u * u;
  }
  return errors;
}

Summary summary_of(const Plan& plan, const Reducer& reducer) {
  return Summariser(plan, reducer).run();
}

}  // namespace errprop
