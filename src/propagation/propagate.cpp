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
void require_answer(const Model& model, const Problem::Output& output, const Joint& joint,
                    const Taylor& taylor, const Options& options, Detail detail) {
  if (!std::isfinite(taylor.value)) {
    const bool is_constrained =
        !model.conditions.empty() || std::ranges::any_of(output.inputs, [&](std::size_t i) {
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
    const std::vector<double> mixed = joint.correlated(expansions[i].relative_slopes);
    for (std::size_t j = 0; j <= i && varies(i); ++j) {
      const double r = std::transform_reduce(mixed.begin(), mixed.end(),
                                             expansions[j].relative_slopes.begin(), 0.0);
      if (varies(j)) matrix[i][j] = matrix[j][i] = i == j ? 1 : std::clamp(r, -1.0, 1.0);
    }
  }
  return matrix;
}

/// Add the warnings of an output's inputs and of those in the conditions, each once: a fit gives
/// the same to all its parameters.
void inherit_warnings(std::vector<Warning>& warnings, const Model& model,
                      const Problem::Output& output, const Joint& joint) {
  std::vector<std::size_t> inputs = model.all_conditions
                                        ? inputs_of(model.graph, *model.all_conditions)
                                        : std::vector<std::size_t>();
  inputs.insert(inputs.end(), output.inputs.begin(), output.inputs.end());
  for (const std::size_t i : inputs) {
    for (const Warning& warning : joint.inputs[i].warnings) {
      if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
    }
  }
}

/// What the screen sees of each result, unless the draws have shown that all are linear.
std::vector<Nonlinearity> probe(const Model& model, const Joint& joint,
                                const std::vector<Taylor>& expansions, const Sampling& sampling) {
  std::vector<Nonlinearity> probed(expansions.size());
  const auto holds = [](const Sampling::Outcome& outcome) {
    return outcome.verdict.method == Method::linear;
  };
  if (std::ranges::count_if(sampling.results, holds) == std::ssize(expansions)) return probed;
  std::vector<const Tangent*> tangents;
  std::vector<double> resolutions;
  for (const Taylor& taylor : expansions) {
    tangents.push_back(&taylor.tangent);
    resolutions.push_back(taylor.resolution);
  }
  Screen screen(model, 1, Screen::Reach::intervals);
  screen.run(joint, tangents, resolutions);
  for (std::size_t i = 0; i < probed.size(); ++i) probed[i] = screen.of(i, 0);
  return probed;
}

Result result_of(const Findings& findings, const Options& options, Detail detail) {
  const auto& [model, output, joint, taylor, sampled, quoted, probed] = findings;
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
  inherit_warnings(result.warnings, model, output, joint);
  if (detail == Detail::row) return result;

  result.name = output.name;
  result.formula = output.formula;
  result.unit = output.unit;
  if (options.details) add_budget(result, output, taylor, joint);
  if (options.budget && result.linear && result.monte_carlo)
    result.jcgm101 = validate(*result.linear, *result.monte_carlo, options.digits);
  return result;
}

}  // namespace

Report propagate(const Model& model, const Joint& joint, const Options& options, Detail detail) {
  if (!options.samples_wanted() && !model.probabilities.empty()) {
    throw Error("a probability needs Monte Carlo", "leave out --method");
  }
  // The linear method alone needs no curvature, unless to explain a warning.
  const bool to_second_order = options.details || options.method != Method::linear;
  Expander expander(model, joint, options);
  std::vector<Taylor> expansions;
  expansions.reserve(model.results.size());
  for (const Problem::Output& output : model.results) {
    expansions.push_back(expander.expand(expansions.size(), to_second_order));
    require_answer(model, output, joint, expansions.back(), options, detail);
  }
  Sampling sampling;
  if (options.samples_wanted()) sampling = sample_job(model, joint, expansions, options, detail);
  const std::vector<Nonlinearity> probed = probe(model, joint, expansions, sampling);
  for (std::size_t i = 0; i < expansions.size() && !to_second_order; ++i) {
    const Taylor& taylor = expansions[i];
    if (!probed[i].is_plain() || taylor.tangent.u[0] <= fewest_roundings * taylor.resolution)
      expansions[i] = expander.expand(i, true);
  }

  Report report{.seed = options.seed, .coverage = coverage_of(options)};
  for (std::size_t i = 0; i < expansions.size(); ++i) {
    const Sampling::Outcome* sampled = sampling.results.empty() ? nullptr : &sampling.results[i];
    const Method quoted = sampled != nullptr && options.method == Method::automatic
                              ? sampled->verdict.method
                              : options.method;
    report.results.push_back(
        result_of({model, model.results[i], joint, expansions[i], sampled, quoted, probed[i]},
                  options, detail));
  }
  report.probabilities = std::move(sampling.probabilities);
  for (std::size_t i = 0; i < report.probabilities.size(); ++i)
    inherit_warnings(report.probabilities[i].warnings, model, model.probabilities[i], joint);
  std::vector<Warning>& first =
      report.results.empty() ? report.probabilities[0].warnings : report.results[0].warnings;
  first.insert(first.end(), sampling.warnings.begin(), sampling.warnings.end());
  if (detail == Detail::row) return report;

  for (const std::string& name : model.unused_inputs) first.push_back(unused_input_warning(name));
  report.conditions = model.conditions;
  report.kept_fraction = sampling.kept_fraction;
  if (!options.details) return report;
  report.inputs.reserve(joint.inputs.size());
  for (const Input& input : joint.inputs) report.inputs.push_back(input.summary);
  if (expansions.size() > 1) report.linear_correlation = linear_correlations(expansions, joint);
  report.sampled_correlation = std::move(sampling.correlation);
  return report;
}

Report propagate(Problem problem, const Options& options) {
  const auto refuse_column = [](Spot spot) {
    throw Error(spot, "@ stands for a column, but there is no table", "give one with --csv FILE");
  };
  for (const NamedQuantity& input : problem.inputs) {
    if (input.quantity->has_columns()) refuse_column(input.quantity->spot);
  }
  for (const Problem::Correlation& correlation : problem.correlations) {
    if (correlation.r.is_column()) refuse_column(correlation.spot);
  }
  const Model model(std::move(problem));
  return propagate(model, make_joint(model), options);
}

}  // namespace errprop
