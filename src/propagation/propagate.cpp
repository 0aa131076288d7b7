#include "propagation/propagate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "propagation/blame.hpp"
#include "propagation/budget.hpp"
#include "propagation/warnings.hpp"

namespace errprop {
namespace {

/// Throws unless the method that is asked for can answer.
void require_answer(const Model& model, const Model::Output& output, const Joint& joint,
                    const Taylor& taylor, const Options& options, Detail detail) {
  if (!std::isfinite(taylor.partials.value)) {
    const bool is_constrained =
        !model.conditions.empty() ||
        std::ranges::any_of(output.program.used_inputs, [&](std::size_t i) {
          const Input& input = joint.inputs[i];
          return input.is_bounded || (input.summary.u == 0 && !input.components.empty());
        });
    if (is_constrained && options.samples_wanted()) return;
    Error error = no_value_error(model.graph, output.node, joint.values);
    if (is_constrained) {
      error.hint = "only Monte Carlo keeps to bounds and conditions: leave out --method";
    } else if (const auto edge = detail == Detail::full ? nearest_domain_edge(model, output, joint)
                                                        : std::nullopt) {
      error.hint = fmt::format(
          "if the true {0} is known to keep within the formula's domain, say so: add ,{1} to {0}",
          edge->input, edge->bound);
    }
    throw Error(error);
  }
  if (options.method == Method::linear
          ? !taylor.linear
          : options.method == Method::second_order && !taylor.second_order) {
    throw Error(fmt::format("{} has no {}derivative at the stated inputs", output.name,
                            taylor.linear ? "second " : ""),
                "Monte Carlo needs none: leave out --method", Error::Kind::computation);
  }
}

Matrix linear_correlations(const std::vector<Taylor>& expansions, const Joint& joint) {
  const std::size_t n = expansions.size();
  const auto varies = [&](std::size_t i) {
    return expansions[i].linear && expansions[i].linear->u > 0;
  };
  Matrix matrix(n, std::vector<double>(n, undefined));
  for (std::size_t i = 0; i < n; ++i) {
    const std::vector<double> mixed = joint.correlated(expansions[i].slopes);
    for (std::size_t j = 0; j <= i && varies(i); ++j) {
      const double r =
          std::inner_product(mixed.begin(), mixed.end(), expansions[j].slopes.begin(), 0.0);
      if (varies(j)) matrix[i][j] = matrix[j][i] = i == j ? 1 : std::clamp(r, -1.0, 1.0);
    }
  }
  return matrix;
}

Result result_of(const Findings& findings, const Options& options, Detail detail) {
  const auto& [model, output, joint, taylor, sampled, quoted] = findings;
  Result result{.linear = taylor.linear, .second_order = taylor.second_order};
  if (sampled != nullptr) {
    result.monte_carlo = sampled->figures;
    result.linear_holds = sampled->verdict.method == Method::linear;
  }
  result.best = best_of(result, quoted);
  for (const WarningCode code : find_warnings(findings)) {
    result.warnings.push_back(
        {code, detail == Detail::full ? explain(code, findings) : std::string()});
  }
  for (const std::size_t i : output.program.used_inputs) {
    result.warnings.insert(result.warnings.end(), joint.inputs[i].warnings.begin(),
                           joint.inputs[i].warnings.end());
  }
  if (detail == Detail::row) return result;

  result.name = output.name;
  result.formula = output.formula;
  result.unit = output.unit;
  add_budget(result, output, taylor, joint);
  if (options.budget && result.linear && result.monte_carlo)
    result.jcgm101 = validate(*result.linear, *result.monte_carlo, options.digits);
  return result;
}

/// Those about the job as a whole, which go with its first result.
std::vector<Warning> input_warnings(const Model& model, const Joint& joint) {
  std::vector<Warning> warnings;
  for (const std::string& name : model.unused_inputs) {
    warnings.push_back(
        {WarningCode::unused_input,
         fmt::format("No formula uses {}. Check its spelling, or leave it out.", name)});
  }
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    const Input& input = joint.inputs[i];
    const auto uses = [&](const Model::Output& output) {
      return std::ranges::binary_search(output.program.used_inputs, i);
    };
    if (!input.warnings.empty() && std::ranges::none_of(model.results, uses)) {
      warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
    }
  }
  return warnings;
}

}  // namespace

Report propagate(const Model& model, const Joint& joint, const Options& options, Detail detail) {
  if (!options.samples_wanted() && !model.probabilities.empty()) {
    throw Error("a probability needs Monte Carlo", "leave out --method");
  }
  std::vector<Taylor> expansions;
  expansions.reserve(model.results.size());
  for (const Model::Output& output : model.results) {
    require_answer(model, output, joint, expansions.emplace_back(expand(output, joint, options)),
                   options, detail);
  }
  Sampling sampling;
  if (options.samples_wanted()) sampling = sample_job(model, joint, expansions, options, detail);

  Report report{.seed = options.seed, .coverage = coverage_of(options)};
  for (std::size_t i = 0; i < expansions.size(); ++i) {
    const Sampling::Outcome* sampled = sampling.results.empty() ? nullptr : &sampling.results[i];
    const Method quoted = sampled != nullptr && options.method == Method::automatic
                              ? sampled->verdict.method
                              : options.method;
    report.results.push_back(result_of(
        {model, model.results[i], joint, expansions[i], sampled, quoted}, options, detail));
  }
  report.probabilities = std::move(sampling.probabilities);
  std::vector<Warning>& first =
      report.results.empty() ? report.probabilities[0].warnings : report.results[0].warnings;
  first.insert(first.end(), sampling.warnings.begin(), sampling.warnings.end());
  if (detail == Detail::row) return report;

  std::ranges::move(input_warnings(model, joint), std::back_inserter(first));
  report.inputs.reserve(joint.inputs.size());
  for (const Input& input : joint.inputs) report.inputs.push_back(input.summary);
  if (expansions.size() > 1) report.linear_correlation = linear_correlations(expansions, joint);
  report.sampled_correlation = std::move(sampling.correlation);
  report.conditions = model.conditions;
  report.kept_fraction = sampling.kept_fraction;
  return report;
}

Report propagate(Job job, const Options& options) {
  const Model model = make_model(std::move(job));
  for (const auto* definitions : {&model.inputs, &model.job.relations}) {
    for (const Defined& definition : *definitions) {
      const Statement& statement = definition->statement;
      if (!statement.quantity.has_columns()) continue;
      throw Error(statement.spot(*statement.text), "@ stands for a column, but there is no table",
                  "give one with --csv FILE");
    }
  }
  return propagate(model, make_joint(model), options);
}

}  // namespace errprop
