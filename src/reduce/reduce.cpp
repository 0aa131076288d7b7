#include "reduce/reduce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "columns/row_problem.hpp"
#include "derivative/derivatives.hpp"
#include "reduce/answer.hpp"
#include "reduce/meter.hpp"
#include "rows/parts.hpp"
#include "rows/row_result.hpp"

namespace errprop {
namespace {

/// The one column that is reduced takes its uncertainties from the matrix, in a slot after the
/// table's.
ReductionPlan plan_of(const Source& table, Problem problem, const Covariance* covariance) {
  ReductionPlan plan(problem, table.slot_names());
  if (covariance == nullptr) return plan;
  std::set<std::size_t> columns;
  for (const ReductionPlan::Entry& reduction : plan.reductions) {
    for (const std::size_t i : plan.terms.results[reduction.first].inputs) {
      if (i >= plan.shared() && !problem.inputs[i].name.empty()) columns.insert(i);
    }
  }
  if (columns.size() != 1)
    throw Error(fmt::format("{} is the covariance of one column's rows, but the terms use {} "
                            "columns, and it could be of any",
                            covariance->file, columns.size()),
                "for that of several inputs, give it a header with their names");
  for (const auto& [name, quantity] : std::span(problem.inputs).subspan(plan.shared())) {
    if (!quantity->is_bare() || quantity->has_uncertain_cells)
      throw Error(
          fmt::format("{} has uncertainties of its own, beside those in {}", name,
                      covariance->file),
          fmt::format("write {0}=@{0} if the matrix holds them all; else add them to its diagonal",
                      name));
  }
  NamedQuantity& input = problem.inputs[*columns.begin()];
  Quantity quantity = *input.quantity;
  quantity.uncertainties = {{{0, ColumnReference{covariance->file}, plan.names.size()}}};
  input.quantity = std::make_shared<const Quantity>(std::move(quantity));
  plan.names.push_back(covariance->file);
  return {std::move(problem), std::move(plan.names)};
}

void add_parts(std::vector<ResultColumn>& columns, const std::vector<Parts>& parts,
               const Summary& summary) {
  const Model& model = summary.model;
  if (std::ranges::all_of(parts, [](const Parts& some) { return some.empty(); })) return;
  const Joint joint = weighed_joint(model);
  std::vector<double> dofs;
  dofs.reserve(joint.inputs.size());
  for (const Input& input : joint.inputs) dofs.push_back(input.summary.dof);
  PointDifferentiator differentiator(model.graph, model.result_nodes(), joint.values, joint.sigmas);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Derivatives found = differentiator.of(model.results[i].node, false);
    if (!found.has_slopes) found.slopes = found.errors = std::vector<double>(dofs.size());
    Tangent tangent = Tangent::of(found.value, found.slopes, found.errors);
    tangent.combine(joint);
    columns[i].parts = parts[i].columns();
    parts[i].add_row(
        {.tangent = tangent,
         .stated = joint,
         .dofs = dofs,
         .inputs = std::span(joint.inputs).first(summary.keeps_labels ? dofs.size() : 0)},
        columns[i].rows[0], columns[i].parts);
  }
}

void require_no_rows(const Problem& problem) {
  const auto check = [&](NodeId node) {
    for (const std::size_t i : inputs_of(problem.graph, node)) {
      const auto& [name, quantity] = problem.inputs[i];
      if (i < problem.shared_inputs || !quantity->has_columns()) continue;
      throw Error(fmt::format("{} differs from row to row, but stands outside a sum or a mean",
                              name.empty() ? "a column" : name));
    }
  };
  for (const auto* outputs : {&problem.results, &problem.probabilities}) {
    for (const Problem::Output& output : *outputs) check(output.node);
  }
  if (problem.all_conditions) check(*problem.all_conditions);
  if (!has_row_reductions(problem))
    throw Error("the job has no sum or mean over rows", "write one, as in mean(x)");
}

}  // namespace

ReducedTable::ReducedTable(Source& table, const Problem& problem, const Request& request,
                           const Options& options)
    : plan(plan_of(table, problem, request.covariance)) {
  require_common_errors(problem, table, request.key_columns);
  const Covariance* covariance = request.covariance;
  if (covariance != nullptr && !request.key_columns.empty())
    throw Error("a covariance of rows can't be split into groups");
  const auto add_group = [&] {
    groups.emplace_back(plan, covariance, request.holds_rows);
    if (request.holds_rows) rows_of_groups.emplace_back();
  };
  if (request.key_columns.empty()) add_group();
  const auto add = [&](const MeasuredBlock& block, const std::vector<std::string>& keys,
                       std::size_t position) {
    if (request.key_columns.empty() && !block.failures.empty())
      throw Error(block.failures[0].second);
    if (request.holds_rows) first_rows[position] = rows;
    auto failure = block.failures.begin();
    for (std::size_t row = 0; row < block.size; ++row, ++rows) {
      const std::size_t group = index.of(keys, row);
      if (group == groups.size()) add_group();
      if (failure != block.failures.end() && failure->first == row)
        groups[group].fail(failure++->second);
      groups[group].add(block.row(row));
      if (request.holds_rows) rows_of_groups[group].push_back(rows);
    }
    if (options.progress && table.fraction_read() > 0)
      options.progress(
          rows, static_cast<std::uint64_t>(static_cast<double>(rows) / table.fraction_read()));
  };
  Options scanning = options;
  if (covariance != nullptr) scanning.threads = 1;  // so that the rows are counted in order
  table.scan(problem, request.key_columns, scanning, [&]() -> Scanner {
    return [&, meter = std::make_unique<Meter>(plan, options.seed),
            seen = 0UZ](ScannedRows scanned) mutable {
      ColumnBlock with_sigmas;
      std::vector<double> sigmas;
      if (covariance != nullptr) {
        sigmas.assign_range(covariance->sigmas | std::views::drop(seen) |
                            std::views::take(scanned.block.size));
        sigmas.resize(scanned.block.size);  // the count of rows is checked at the end
        seen += scanned.block.size;
        (with_sigmas = scanned.block).append(sigmas.data());
      }
      ScanOutcome outcome;
      outcome.use = [&add, keys = std::move(scanned.keys), position = scanned.block.position,
                     block = meter->measure(covariance != nullptr ? with_sigmas : scanned.block,
                                            scanned.place, outcome.faults)] {
        add(block, keys, position);
      };
      return outcome;
    };
  });
}

void reduce_groups(std::vector<Statement> statements, Source& table,
                   const std::vector<std::size_t>& key_columns, const Covariance* covariance,
                   const Options& options, const GroupUse& use) {
  std::vector<Note> notes;
  const Problem problem = row_problem(table, std::move(statements), notes, Carried::read);
  require_no_rows(problem);
  if (use.row && options.budget)
    throw Error("a table of groups has no room for their budgets", "add --json");
  std::vector<Parts> parts;
  for (std::size_t i = 0; use.row && i < problem.results.size(); ++i)
    parts.emplace_back(problem, i, table.slot_names(), options);
  Options own = use.row ? options_for_rows(options) : options;
  if (!key_columns.empty()) std::tie(own.threads, own.progress) = std::pair(1, nullptr);
  // A report has a warning for that.
  std::erase_if(
      notes, [&](const Note& note) { return use.report && note.code == NoteCode::unused_input; });
  std::ranges::for_each(notes, options.notify);
  ReducedTable reduced(table, problem, {key_columns, covariance}, options);

  if (reduced.groups.empty()) throw Error(fmt::format("{} has no row of data", table.name()));

  const auto answer = [&](std::size_t group) {
    Reducer reducer = std::move(reduced.groups[group]);
    GroupRow row{reduced.index.described(group, table, key_columns)};
    row.group.rows = reducer.rows();
    try {
      reducer.finish();
      const Summary summary = summary_of(reduced.plan, reducer);
      Report report =
          report_of(reduced.plan, reducer, summary, own, use.row ? Detail::row : Detail::full);
      if (use.report) {
        row.group.answer = std::move(report);
        return row;
      }
      row.columns = columns_of(summary.model, report, own);
      add_parts(row.columns, parts, summary);
    } catch (const Error& error) {
      row.group.answer = error;
    }
    return row;
  };
  answer_groups(reduced.groups.size(), options, answer, use);
}

}  // namespace errprop
