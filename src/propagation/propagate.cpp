#include "propagation/propagate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "errprop/limits.hpp"
#include "model/centred.hpp"
#include "model/make_population.hpp"
#include "propagation/averages.hpp"
#include "propagation/blame.hpp"
#include "propagation/comparison.hpp"
#include "propagation/correlations.hpp"
#include "propagation/precision.hpp"
#include "propagation/result.hpp"
#include "propagation/screen.hpp"
#include "propagation/student.hpp"
#include "propagation/target.hpp"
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
    } else if (const auto edge = detail == Detail::full && error.hint.empty()
                                     ? nearest_domain_edge(model, output, joint)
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

/// What the screen sees of each result.
std::vector<Nonlinearity> probe(const Model& model, const Joint& joint,
                                const std::vector<Taylor>& expansions) {
  std::vector<Nonlinearity> probed(expansions.size());

  std::vector<const Tangent*> tangents;
  std::vector<double> resolutions;
  std::vector<double> ends;
  for (const Taylor& taylor : expansions) {
    tangents.push_back(&taylor.tangent);
    resolutions.push_back(taylor.resolution.typical);
    ends.push_back(taylor.linear ? taylor.linear->k : 0);
  }
  Screen<double> screen(model, 1, Reach::intervals, ends);
  screen.run(joint, tangents, resolutions);
  for (std::size_t i = 0; i < probed.size(); ++i) probed[i] = screen.of(i, 0);
  return probed;
}

/// One job, in one precision. It refers to its arguments.
class Propagation {
 public:
  Propagation(const Model& model, const Joint& joint, const Options& options, Detail detail)
      : model_(model),
        joint_(joint),
        options_(options),
        detail_(detail),
        expander_(model, joint, options) {
    expansions_.reserve(model.results.size());
    for (std::size_t i = 0; i < model.results.size(); ++i) {
      expansions_.push_back(expander_.expand(i, wants_curvature()));
      if (!wants_curvature() && expansions_[i].u() == 0) expansions_[i] = expander_.expand(i, true);
      if (model.graph.is_extended) drop_if_on_step(expansions_[i], options);
    }
  }

  [[nodiscard]] bool needs_more_digits() const {
    return errprop::needs_more_digits(model_, joint_, expansions_, options_);
  }
  [[nodiscard]] std::ptrdiff_t results_with_values() const {
    return std::ranges::count_if(expansions_, is_finite<double>, &Taylor::value);
  }

  /// Nullopt where only the draws show that doubles are too coarse.
  std::optional<Report> run() {
    for (std::size_t i = 0; i < expansions_.size(); ++i)
      require_answer(model_, model_.results[i], joint_, expansions_[i], options_, detail_);
    const bool is_extended = model_.graph.is_extended;
    if (is_extended) require_digits(model_, joint_, expansions_, options_);
    if (is_extended && is_plainly_linear_row()) options_.method = Method::linear;
    if (!options_.samples_wanted()) probed_ = probe(model_, joint_, expansions_);
    find_branches();
    if (options_.samples_wanted()) {
      sampling_ = sample_job(model_, joint_, expansions_, branches_, options_, detail_);
      probed_ = draws_tell_all() ? std::vector<Nonlinearity>(expansions_.size())
                                 : probe(model_, joint_, expansions_);
    }
    if (!is_extended && has_blurred_draws()) return std::nullopt;
    Report report = assemble();
    for (auto&& [result, taylor] : std::views::zip(report.results, expansions_)) {
      if (!is_extended && is_plainly_constant(model_, taylor)) keep_sure_digits(result, taylor);
    }
    if (is_extended) restore_origins(report, model_, joint_, expansions_, options_);
    return report;
  }

 private:
  /// The linear method alone needs none, unless to explain a warning.
  [[nodiscard]] bool wants_curvature() const {
    return options_.details || options_.method != Method::linear || model_.graph.is_extended;
  }

  /// Probes only tell why the linear method fails, and where all inputs are normal, it can only be
  /// for the curvature.
  [[nodiscard]] bool draws_tell_all() const {
    const auto holds = [](const Sampling::Outcome& outcome) {
      return outcome.verdict.method == Method::linear;
    };
    const auto is_normal = [](const Input& input) { return departure(input) == 0; };
    return std::ranges::all_of(sampling_.results, holds) ||
           (detail_ == Detail::row && model_.conditions.empty() &&
            std::ranges::all_of(joint_.inputs, is_normal) &&
            std::ranges::none_of(branches_,
                                 [](const auto& found) { return found.rare.has_value(); }));
  }

  /// Draws in quadruple precision are slow, and a table may need it in every row.
  [[nodiscard]] bool is_plainly_linear_row() const {
    const auto is_normal = [](const Input& input) {
      return departure(input) == 0 && input.summary.dof == infinity;
    };
    if (detail_ != Detail::row || !is_screened(model_, options_) || expansions_.empty() ||
        !expansions_[0].linear || has_branches(model_, model_.results[0]) ||
        !std::ranges::all_of(joint_.inputs, is_normal))
      return false;
    Screen<double> screen(model_, 1, Reach::tails);
    screen.run(joint_, std::array{&expansions_[0].tangent},
               std::array{expansions_[0].resolution.typical});
    const Nonlinearity probed = screen.of(0, 0);
    return !probed.leaves_domain && probed.miss <= surely_linear;
  }

  /// Without draws, a result that already has a warning needs no other.
  void find_branches() {
    branches_.resize(expansions_.size());
    std::map<StudentInputs, Population> populations;
    std::vector<Warning> repeated;
    for (std::size_t i = 0; i < branches_.size(); ++i) {
      const Problem::Output& result = model_.results[i];
      if (!probed_.empty() && !probed_[i].is_plain()) continue;
      const std::vector<SteepPart> steep = SteepParts(model_, result).at(joint_);
      if (steep.empty() && !has_branches(model_, result)) continue;
      const auto search = [&](StudentInputs student) {
        if (!populations.contains(student))
          populations[student] = make_population(joint_, student, repeated);
        return search_branches(model_, result, steep, populations[student], options_, detail_);
      };
      branches_[i] = search(StudentInputs::as_normal);
      // Before a result is called exact, the long tails of t inputs are searched too.
      if (expansions_[i].u() == 0 && !branches_[i].is_taken && has_student(joint_))
        branches_[i] = search(StudentInputs::as_given);
    }
  }

  /// Whether a result that stays put near the stated inputs moves farther out by little more than
  /// its rounding.
  [[nodiscard]] bool has_blurred_draws() const {
    for (std::size_t i = 0; i < expansions_.size(); ++i) {
      const Resolution& resolution = expansions_[i].resolution;
      const std::optional<Moments>& moments = branches_[i].moments;
      const double sd = moments                     ? moments->sd.value
                        : sampling_.results.empty() ? 0
                                                    : sampling_.results[i].quotable.u;
      const double rounding = std::max(
          resolution.typical, std::abs(resolution.value) * std::numeric_limits<double>::epsilon());
      if (resolution.spread == 0 && expansions_[i].u() == 0 && (sd > 0 || branches_[i].is_taken) &&
          rounding > rounding_share(options_) * sd)
        return true;
    }
    return false;
  }

  Report assemble() {
    Report report{.seed = options_.seed,
                  .coverage = coverage_of(options_),
                  .coverage_factor = options_.coverage_factor};
    for (std::size_t i = 0; i < expansions_.size(); ++i) {
      if (!wants_curvature() && !probed_[i].is_plain()) expansions_[i] = expander_.expand(i, true);
      const Sampling::Outcome* sampled =
          sampling_.results.empty() ? nullptr : &sampling_.results[i];
      const Method quoted = sampled != nullptr && options_.method == Method::automatic
                                ? sampled->verdict.method
                                : options_.method;
      report.results.push_back(result_of({model_, model_.results[i], joint_, expansions_[i],
                                          sampled, quoted, probed_[i], branches_[i]},
                                         options_, detail_));
    }
    report.probabilities = std::move(sampling_.probabilities);
    for (std::size_t i = 0; i < report.probabilities.size(); ++i)
      inherit_warnings(report.probabilities[i].warnings, model_, model_.probabilities[i], joint_);
    std::vector<Warning>& first =
        report.results.empty() ? report.probabilities[0].warnings : report.results[0].warnings;
    first.insert(first.end(), sampling_.warnings.begin(), sampling_.warnings.end());
    if (detail_ == Detail::row) return report;

    for (const std::string& name : model_.unused_inputs)
      first.push_back(unused_input_warning(name));
    report.conditions = model_.conditions;
    report.has_natural_log = model_.has_natural_log;
    report.bare_angles = model_.bare_angles;
    report.kept_fraction = sampling_.kept_fraction;
    if (!options_.details) return report;
    report.inputs.reserve(joint_.inputs.size());
    for (const Input& input : joint_.inputs) report.inputs.push_back(input.summary);
    if (expansions_.size() > 1)
      report.linear_correlation = linear_correlations(expansions_, joint_);
    report.sampled_correlation = std::move(sampling_.correlation);
    if (options_.steps) report.input_correlations = correlations_of(joint_);
    return report;
  }

  const Model& model_;
  const Joint& joint_;
  Options options_;
  Detail detail_;
  Expander expander_;
  std::vector<Taylor> expansions_;
  std::vector<BranchFindings> branches_;
  std::vector<Nonlinearity> probed_;
  Sampling sampling_;
};

/// Nullopt where the inputs make no sense as doubles, as when two bounds round to the same.
std::optional<Joint> plain_joint(const JointMaker& make_joint) {
  try {
    return make_joint(Frame::plain);
  } catch (const Error&) {
    return std::nullopt;  // if they make none in full either, that says why
  }
}

}  // namespace

Report propagate(const Model& model, const JointMaker& make_joint, const Options& options,
                 Detail detail) {
  const bool searches = options.target && options.method != Method::linear;
  std::size_t pairs = 0;
  for (const Problem::Output& result : model.results) pairs += result.inputs.size();
  if (searches && pairs > limits::allowances)
    throw Error(
        fmt::format("--target takes at most {} pairs of a result and an input", limits::allowances),
        "add --method linear, or ask for fewer results");
  Report report = model.reductions.empty() ? propagate_explicit(model, make_joint, options, detail)
                                           : propagate_averages(model, make_joint, options, detail);
  for (auto&& [result, output] : std::views::zip(report.results, model.results)) {
    if (result.comparison)
      result.comparison->p_value = p_value_of(result, model, output, make_joint, options);
    if (searches) correct_allowances(result, model, output, make_joint, options);
    if (!result.centred) continue;
    change_result(result,
                  [comparison = result.comparison, allowances = result.allowances](Result& same) {
                    std::tie(same.comparison, same.allowances) = std::tie(comparison, allowances);
                  });
  }
  return report;
}

Options plain_options(Options options) {
  options.details = options.budget = options.steps = options.density = options.gum_terms = false;
  options.target.reset();
  options.progress = nullptr;
  return options;
}

Report propagate_explicit(const Model& model, const JointMaker& make_joint, const Options& options,
                          Detail detail) {
  if (!options.samples_wanted() && !model.probabilities.empty())
    throw Error("a probability needs Monte Carlo", "leave out --method");
  const std::optional<Joint> joint = plain_joint(make_joint);
  std::optional<Propagation> plain;
  if (joint) plain.emplace(model, *joint, options, detail);
  if (plain && plain->needs_more_digits()) plain.reset();
  // A root or an integral without a value would only fail again, and far more slowly.
  if (plain &&
      (plain->results_with_values() == std::ssize(model.results) || !model.program.calls.empty())) {
    if (auto report = plain->run()) return *std::move(report);
    plain.reset();
  }

  const Joint centred_joint = make_joint(Frame::centred);
  const Model centred_model = centred(model, centred_joint);
  Propagation extended(centred_model, centred_joint, options, detail);
  // Only rounding may have left a result without a value, as that of 1/(t1-t0).
  if (plain && plain->results_with_values() >= extended.results_with_values()) {
    if (auto report = plain->run()) return *std::move(report);
  }
  return extended.run().value();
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
  return propagate(model, [&](Frame frame) { return make_joint(model, frame); }, options);
}

}  // namespace errprop
