#include "reduce/within_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/shared.hpp"
#include "reduce/answer.hpp"
#include "reduce/reduce.hpp"

namespace errprop {
namespace {

using Plan = ReductionPlan;

/// The numbers that tell each row of the reductions, as columns after the table's own.
struct Supplied {
  std::vector<std::string> names;  ///< of all slots
  Matrix columns;
  std::map<std::size_t, std::size_t> first_rows;

  // Places among `columns`:
  struct Places {
    std::size_t value;                                        ///< and after it, what that lacks
    std::vector<std::pair<std::size_t, std::size_t>> slopes;  ///< by input
    std::size_t factor;  ///< of the other rows' errors, on each axis up to its own
  };
  std::vector<Places> places;  ///< by reduction
  std::optional<std::size_t> dof;
  std::vector<bool> is_split;  ///< by input: a row's own part in the sums is told from the others'

  [[nodiscard]] Number number(std::size_t column) const {
    const std::size_t slot = names.size() - columns.size() + column;
    return {0, ColumnReference{names[slot]}, slot};
  }
};

/// The shared inputs, and those own ones that the rows use themselves or are correlated with.
std::vector<bool> split_inputs(const Problem& problem, const Options& options) {
  std::vector<bool> is_split(problem.inputs.size(),
                             options.budget || !problem.correlations.empty());
  std::fill_n(is_split.begin(), problem.shared_inputs, true);
  const auto add = [&](NodeId node) {
    for (const std::size_t i : inputs_of(problem.graph, node)) is_split[i] = true;
  };
  for (const auto* outputs : {&problem.results, &problem.probabilities}) {
    for (const Problem::Output& output : *outputs) add(output.node);
  }
  if (problem.all_conditions) add(*problem.all_conditions);
  return is_split;
}

Supplied lay_out(const Plan& plan, std::size_t rows, std::vector<bool> is_split) {
  Supplied supplied{.names = plan.names, .is_split = std::move(is_split)};
  bool may_have_dof = false;
  for (const Plan::Entry& reduction : plan.reductions) {
    const auto add = [&](std::size_t count) {
      supplied.names.resize(supplied.names.size() + count, std::string(reduction.spot.part));
      supplied.columns.resize(supplied.columns.size() + count, std::vector(rows, undefined));
      return supplied.columns.size() - count;
    };
    Supplied::Places& places = supplied.places.emplace_back(add(2));
    bool has_own_errors = false;
    for (std::size_t i = 0; i < plan.inputs(); ++i) {
      const Quantity& quantity = *plan.whole.inputs[i].quantity;
      const auto uses = [&](const Problem::Output& term) {
        return std::ranges::binary_search(term.inputs, i);
      };
      if (quantity.aspect != Aspect::whole ||
          (quantity.is_bare() && !quantity.has_uncertain_cells) ||
          std::ranges::none_of(
              std::span(plan.terms.results).subspan(reduction.first, reduction.terms), uses))
        continue;
      if (supplied.is_split[i]) places.slopes.emplace_back(i, add(1));
      has_own_errors |= i >= plan.shared();
      may_have_dof |= i >= plan.shared() && quantity.may_have_dof();
    }
    places.factor = add(supplied.places.size());
    may_have_dof |= reduction.kind == Reduction::mean && !has_own_errors;
    if (may_have_dof && &reduction == &plan.reductions.back()) supplied.dof = add(1);
  }
  return supplied;
}

void fill(Supplied& supplied, const Plan& plan, const Reducer& reducer,
          const std::vector<std::size_t>& rows) {
  const Totals& totals = reducer.totals();
  const std::size_t m = plan.reductions.size();
  std::vector<double> covariance(m * m);
  std::vector<double> fourth_powers(m);
  for (const PooledError& error : pooled_errors(plan, reducer)) {
    for (std::size_t i = 0; i < m * m; ++i) covariance[i] += error.covariance[i];
    for (std::size_t r = 0; r < m; ++r)
      fourth_powers[r] += std::pow(error.covariance[r * m + r], 2) / error.dof;
  }
  double dof = infinity;
  for (std::size_t r = 0; r < m; ++r)
    dof = std::fmin(dof, std::pow(covariance[r * m + r], 2) / fourth_powers[r]);
  std::vector<std::pair<double, double>> values;
  for (std::size_t r = 0; r < m; ++r) {
    const Quad value = value_of(plan, totals, r);
    values.emplace_back(value, value - Real{static_cast<double>(value)}.precise());
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto& [row, weights, influence] = reducer.held()[k];
    const auto own = [&](std::size_t r, auto at) {
      return scale_of(plan, totals, r) * weighted(plan.reductions[r], row, weights, at);
    };
    const auto cell = [&](std::size_t column) -> double& {
      return supplied.columns[column][rows[k]];
    };
    std::vector<double> others = covariance;
    for (std::size_t i = plan.shared(); i < plan.inputs(); ++i) {
      if (!supplied.is_split[i]) continue;
      const auto axis = [&](std::size_t term) { return plan.gradient_at(term) + i; };
      for (std::size_t r = 0; r < m * m; ++r)
        others[r] -= r % m <= r / m ? own(r / m, axis) * own(r % m, axis) : 0;
    }
    const std::vector<double> factor = covariance_factor(others, m);
    for (std::size_t r = 0; r < m; ++r) {
      const auto& [value, slopes, first_factor] = supplied.places[r];
      std::tie(cell(value), cell(value + 1)) = values[r];
      for (const auto& [i, column] : slopes) {
        cell(column) = i < plan.shared()
                           ? 0
                           : own(r, [&](std::size_t term) { return plan.slopes_at(term) + i; });
        const Plan::Entry& reduction = plan.reductions[r];
        for (std::size_t term = reduction.first;
             i < plan.shared() && term < reduction.first + reduction.terms; ++term)
          cell(column) +=
              scale_of(plan, totals, r) * totals.shared_sums[term * (2 + plan.shared()) + 2 + i];
      }
      for (std::size_t q = 0; q <= r; ++q) cell(first_factor + q) = factor[r * m + q];
    }
    if (supplied.dof) cell(*supplied.dof) = dof < infinity ? std::max(dof, 1.0) : undefined;
  }
}

/// The same, with each reduction as a result in place of its own.
Problem reductions_alone(Problem problem) {
  problem.results.clear();
  problem.probabilities.clear();
  problem.conditions.clear();
  problem.all_conditions.reset();
  problem.unused_inputs.clear();
  std::erase_if(problem.reductions,
                [](const Problem::Reduced& reduced) { return !reduced.is_over_rows(); });
  for (const Problem::Reduced& reduced : problem.reductions)
    problem.results.push_back({.name = std::string(reduced.spot.part),
                               .node = problem.graph.input(reduced.input),
                               .inputs = {reduced.input}});
  return problem;
}

/// A row takes each reduction as linear, and has no room for its warnings.
void check(const Plan& plan, const Reducer& reducer, const Options& options,
           std::set<WarningCode>& given) {
  const Report report = report_of(plan, reducer, summary_of(plan, reducer),
                                  {.method = Method::linear, .details = false}, Detail::full);
  for (std::size_t r = 0; r < report.results.size(); ++r) {
    for (const auto& [code, message] : report.results[r].warnings) {
      if (code == WarningCode::nonlinear || code == WarningCode::zero_slope)
        throw Error(plan.reductions[r].spot,
                    "this is too far from linear to stand in a row's formula",
                    "take it in a job of its own, and give its result to this one with --load",
                    Error::Kind::computation);
      if (given.insert(code).second)
        options.notify(
            {NoteCode::doubtful_reduction,
             fmt::format("{}: {} [{}]", report.results[r].name, message, errprop::code(code)),
             Severity::warning});
    }
  }
}

Problem with_supplied(const Problem& whole, const Plan& plan, const Supplied& supplied,
                      const std::string& by) {
  const auto is_own = [&](const auto& slope) { return slope.first >= plan.shared(); };
  const bool is_tied = std::ranges::any_of(supplied.places, [&](const Supplied::Places& p) {
    return std::ranges::any_of(p.slopes, is_own);
  });
  const std::string& first = (whole.results.empty() ? whole.probabilities : whole.results)[0].name;
  Problem problem;
  Graph& graph = problem.graph;
  std::vector<std::optional<std::size_t>> places(whole.inputs.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (std::ranges::contains(plan.reductions, i, &Plan::Entry::input)) continue;
    places[i] = problem.inputs.size();
    problem.inputs.push_back(whole.inputs[i]);
  }
  std::vector<NodeId> axes;
  std::map<std::size_t, NodeId> nodes;
  const auto block = supplied.dof ? independent_block(plan.reductions.size()) : nullptr;
  for (const auto& [value, slopes, factor] : supplied.places) {
    NodeId change = add_column(problem, supplied.number(value + 1));
    const auto add = [&](std::size_t column, NodeId node) {
      change = graph.apply(
          Op::add, {change, graph.apply(Op::multiply,
                                        {add_column(problem, supplied.number(column)), node})});
    };
    for (const auto& [i, column] : slopes) add(column, standardised(problem, places[i].value()));
    const Uncertainty unit{.plus = {1}, .dof = supplied.dof.transform([&](std::size_t column) {
                             return supplied.number(column);
                           })};
    const std::size_t input = plan.reductions[axes.size()].input;
    const std::string name =
        fmt::format("{}__sum{}{}{}", first, axes.size() + 1, is_tied ? tied_mark : "", by);
    axes.push_back(add_input(
        problem, name,
        {.uncertainties = {unit}, .block = block, .row_in_block = axes.size(), .is_common = true}));
    for (std::size_t q = 0; q < axes.size(); ++q) add(factor + q, axes[q]);
    nodes[input] = graph.apply(Op::add, {add_column(problem, supplied.number(value)), change});
  }
  carry_formulas(whole, problem, places, [&](std::size_t i) {
    return places[i] ? graph.input(places[i].value()) : nodes.at(i);
  });
  return with_shared_first(problem);
}

}  // namespace

RowJob row_job(Source& table, const Problem& problem, const std::vector<std::size_t>& key_columns,
               const Options& options) {
  if (!has_row_reductions(problem)) {
    if (key_columns.empty()) return {problem, table.slot_names(), options};
    throw Error("there is nothing to do for each group",
                "write a sum or a mean over its rows, as in mean(x)");
  }
  ReducedTable reduced(table, reductions_alone(problem),
                       {.key_columns = key_columns, .holds_rows = true}, options);
  const auto supplied = std::make_shared<Supplied>(
      lay_out(reduced.plan, reduced.rows, split_inputs(problem, options)));
  supplied->first_rows = std::move(reduced.first_rows);
  std::set<WarningCode> given;
  bool has_failed = false;
  for (std::size_t group = 0; group < reduced.groups.size(); ++group) {
    Reducer reducer = std::move(reduced.groups[group]);
    try {
      reducer.finish();
      check(reduced.plan, reducer, options, given);
      fill(*supplied, reduced.plan, reducer, reduced.rows_of_groups[group]);
    } catch (const Error& error) {
      if (key_columns.empty()) throw;
      if (std::exchange(has_failed, true)) continue;
      options.notify({NoteCode::doubtful_reduction,
                      fmt::format("the rows of {} fail: {}",
                                  reduced.index.described(group, table, key_columns).key[0].second,
                                  error.what()),
                      Severity::warning});
    }
  }
  RowJob job(with_supplied(problem, reduced.plan, *supplied, groups_suffix(table, key_columns)),
             supplied->names, options);
  job.supply = [supplied](ColumnBlock& block) {
    const auto& [position, first] = *std::prev(supplied->first_rows.upper_bound(block.position));
    for (const std::vector<double>& column : supplied->columns)
      block.append(column.data() + first + (block.position - position));
  };
  return job;
}

}  // namespace errprop
