#include "propagation/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "formula/evaluator.hpp"
#include "formula/noise.hpp"
#include "implicit/body.hpp"
#include "model/make_population.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/precision.hpp"
#include "propagation/probability.hpp"
#include "propagation/settling.hpp"
#include "propagation/sobol.hpp"
#include "propagation/student.hpp"

namespace errprop {
namespace {

constexpr std::uint64_t usual_first_draws = 1 << 16;
constexpr std::uint64_t extended_first_draws = 1 << 12;
/// A verdict that is still open after these is so close that either answer is fair.
constexpr std::uint64_t doublings_to_judge = 3;
/// Fewer usable draws than these are an error, and too few to stop at.
constexpr double fewest_draws = 1000;

constexpr double share_to_stop = 0.25;  ///< of the first draws
/// The long tails of a t are found less well from a row's few draws.
constexpr std::uint64_t more_for_t_in_a_row = 4;
constexpr std::size_t density_bins = 120;
/// The sampled correlations cost the square of this.
constexpr std::size_t most_correlated = 64;

/// The bits that a histogram gains in a long run, and where its bins prove too wide.
constexpr int more_bits_if_long = 3;
constexpr int more_bits_if_coarse = 4;
/// Each result has its own bins, so only this many may have the finer ones.
constexpr std::size_t most_refined = 16;
constexpr std::uint64_t long_run = 1 << 20;

/// No number of draws could check a linear interval as wide as this, such as that of -k 6.
constexpr double widest_checked = 1 - 1e-5;

/// What a run is for. One run does both where no input is a t.
struct Purpose {
  bool judges;     ///< with normals for the t inputs, it gives the verdict and what may be quoted
  bool describes;  ///< with each input as given, it gives Monte Carlo's own figures
};

/// For a result whose spread is rounding alone.
MonteCarlo exact_figures(double value, double invalid_fraction) {
  return {value,         0, value, 0, 0, {value, value}, {value, value}, 0, invalid_fraction,
          {0, 0, {0, 0}}};
}

/// Nanoseconds. A formula that takes longer starts from fewer draws.
constexpr double time_for_first_draws = 1e8;

/// Rough nanoseconds for one draw's roots and integrals, which only a run can tell.
double measured_cost(const Program& program, const Joint& joint) {
  constexpr double cost_of_a_sample = 15;
  Evaluator evaluator(program, simd::lanes);
  evaluator.centre_on(joint.values);
  for (const std::size_t i : program.used_inputs) {
    for (std::size_t k = 0; k < simd::lanes; ++k)
      evaluator.input(i)[k] += 2 * joint.sigmas[i] * arbitrary_weight(i, k);
  }
  const std::uint64_t before = samples_taken;
  evaluator.run(simd::lanes);
  return cost_of_a_sample * static_cast<double>(samples_taken - before) / simd::lanes;
}

class JobSampler {
 public:
  JobSampler(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
             const std::vector<BranchFindings>& branches, const Options& options, Detail detail)
      : model_(model),
        joint_(joint),
        expansions_(expansions),
        branches_(branches),
        options_(options),
        detail_(detail),
        is_row_(detail == Detail::row),
        coverage_(coverage_of(options)) {
    sampling_.results.resize(model.results.size());
    program_ = std::ranges::all_of(expansions, hides_fast_functions)
                   ? with_fast_functions(model.program)
                   : model.program;
    // A short run gains too little from floats.
    const std::uint64_t draws = options.samples.value_or(0);
    for (std::size_t i = 0; (is_row_ || draws > long_run) && i < expansions.size(); ++i) {
      if (const auto rounding = single_rounding(expansions[i], draws, options))
        single_rounding_.push_back(*rounding);
    }
    if (!program_.calls.empty()) cost_of_calls_ = measured_cost(program_, joint);
  }

  Sampling run() {
    const bool has_student = errprop::has_student(joint_);
    const Population normals =
        make_population(joint_, StudentInputs::as_normal, sampling_.warnings);
    dofs_ = effective_dofs(model_, joint_, normals, expansions_, options_);
    const bool is_described = !is_row_ || options_.all_methods || !model_.probabilities.empty();
    if (!model_.results.empty() || !has_student)
      draw(normals, {true, !has_student || !is_described});
    if (has_student && is_described) {
      sampling_.warnings.clear();
      draw(make_population(joint_, StudentInputs::as_given, sampling_.warnings), {false, true});
    }
    if (!is_row_ && options_.details) add_shares(normals);
    return std::move(sampling_);
  }

 private:
  [[nodiscard]] std::uint64_t first_draws() const {
    if (model_.graph.is_extended) return extended_first_draws;
    const double affordable =
        std::min<double>(time_for_first_draws / cost_of_calls_, usual_first_draws);
    return std::max(std::bit_floor(static_cast<std::uint64_t>(affordable)), extended_first_draws);
  }

  [[nodiscard]] bool is_quoted(const Sampling::Outcome& outcome) const {
    return outcome.verdict.method == Method::monte_carlo || options_.method == Method::monte_carlo;
  }

  [[nodiscard]] bool has_correlations() const {
    return !is_row_ && options_.details && model_.results.size() > 1 &&
           model_.results.size() <= most_correlated;
  }

  void draw(const Population& population, Purpose purpose) {
    const bool is_long = wants_precision(options_) || options_.samples.value_or(0) > long_run;
    const bool may_refine = !is_row_ && model_.results.size() <= most_refined;
    const int bits = (is_row_ ? row_bits : job_bits) +
                     (is_long && model_.results.size() <= most_refined ? more_bits_if_long : 0);
    if (!draw(population, purpose, bits, may_refine))
      draw(population, purpose, bits + more_bits_if_coarse, false);
  }

  /// False, if `may_refine`, where the bins turn out too wide for the digits that are quoted.
  bool draw(const Population& population, Purpose purpose, int bits, bool may_refine) {
    const std::size_t results = model_.results.size();
    const Simulation::Plan plan{&program_,
                                !model_.conditions.empty(),
                                purpose.describes && has_correlations() ? results : 0,
                                {options_.sampler, options_.seed, is_row_ ? 1 : replicates},
                                bits,
                                single_rounding_};
    Simulation simulation(plan, population, options_);
    StudentDraws student(model_, population, purpose.judges ? dofs_ : std::span<const double>(),
                         plan, options_);
    std::vector<ProbabilityFinder> finders;
    for (std::size_t i = 0; purpose.describes && i < model_.probabilities.size(); ++i)
      finders.emplace_back(model_, model_.probabilities[i], population, options_, detail_);
    const auto [most_draws, most_time] = cap_of(options_);
    const double most =
        std::min(most_draws, most_time / std::max(simulation.cost(), cost_of_calls_));

    // A number of draws that is fixed needn't be spent on a verdict alone.
    std::uint64_t draws = options_.samples.value_or(first_draws());
    if (!purpose.describes) draws = std::min(draws, first_draws());
    for (bool is_done = false; !is_done;
         draws = std::min(2 * draws, options_.samples.value_or(2 * draws))) {
      simulation.extend_to(draws);
      student.extend_to(is_row_ ? more_for_t_in_a_row * draws : draws);
      const bool is_last = options_.samples ? draws >= *options_.samples
                                            : 2 * static_cast<double>(simulation.draws()) > most;
      is_done = true;
      for (std::size_t i = 0; i < results + finders.size(); ++i) {
        const Sample sample = simulation.sample(i);
        if (is_last) require_draws(simulation, sample, i);
        const bool is_scarce = sample.valid() < share_to_stop * static_cast<double>(first_draws());
        is_done &= !is_scarce;
        if (is_scarce && !is_last) continue;
        if (i >= results) {
          is_done &= finders[i - results].update(sample, simulation.draws());
          continue;
        }
        const std::optional<Sample> tails = student.sample(i);
        const Progress progress = update(
            i,
            {sample, tails ? *tails : sample, purpose.judges ? branches_[i].moments : std::nullopt},
            purpose, draws);
        if (may_refine && progress.is_too_coarse) return false;
        is_done &= progress.is_done;
      }
      is_done |= is_last;
    }
    if (purpose.describes) finish(simulation);
    for (const ProbabilityFinder& finder : finders)
      sampling_.probabilities.push_back(finder.probability());
    return true;
  }

  struct Progress {
    bool is_done;
    bool is_too_coarse = false;
  };

  /// Take one result's draws so far.
  Progress update(std::size_t result, const Draws& draws, Purpose purpose, std::uint64_t count) {
    Sampling::Outcome& outcome = sampling_.results[result];
    Verdict& verdict = outcome.verdict;
    const Taylor& taylor = expansions_[result];

    if (purpose.judges) {
      verdict = judge(taylor, draws, options_);
      outcome.quotable = summarise(draws, coverage_);
      outcome.dof = dofs_[result];
      if (branches_[result].rare)
        verdict = {.moments_settle = verdict.moments_settle,
                   .spread = verdict.spread,
                   .linear_miss = verdict.linear_miss,
                   .interval_holds = verdict.interval_holds,
                   .invalid_fraction = verdict.invalid_fraction};
      if (verdict.is_rounding_noise)
        outcome.quotable = exact_figures(taylor.value, verdict.invalid_fraction);
    }
    if (purpose.describes) {
      const bool is_same = purpose.judges && &draws.tails == &draws.body;
      outcome.figures = is_same || verdict.is_rounding_noise
                            ? outcome.quotable
                            : summarise({draws.body, draws.body, draws.moments}, coverage_);
    }
    if (is_row_ || verdict.is_rounding_noise) return {true};

    const bool is_clear =
        !purpose.judges || verdict.is_clear || count >= first_draws() << doublings_to_judge;
    const bool must_settle = purpose.judges && is_quoted(outcome);
    if (!must_settle && !purpose.describes) return {is_clear};
    if (options_.samples && count < *options_.samples) return {false};
    MonteCarlo figures = must_settle ? outcome.quotable : outcome.figures;
    const Draws own = must_settle ? draws : Draws{draws.body, draws.body};
    const double allowed = allowed_error(figures, must_settle, taylor, options_);
    if (draws.moments)
      figures.error.value = figures.error.u = 0;  // more of these draws wouldn't help those
    const bool settled = (coverage_ > widest_checked && !is_quoted(outcome)) ||
                         has_settled(draws.body, figures, verdict.is_multimodal, allowed);
    if (purpose.judges || !is_quoted(outcome)) outcome.settled = settled;
    return {settled && is_clear, is_too_coarse(own, figures, coverage_, allowed)};
  }

  void require_draws(const Simulation& simulation, const Sample& sample, std::size_t output) const {
    const double fewest = is_row_ ? fewest_draws_in_a_row : fewest_draws;
    if (sample.valid() >= fewest) return;
    if (static_cast<double>(simulation.kept()) < fewest) {
      throw Error(fmt::format("{} of {} draws met the conditions, too few to answer from",
                              simulation.kept(), simulation.draws()),
                  "check that they can hold together; write a limit on one input as min= or max=, "
                  "or raise -n",
                  Error::Kind::computation);
    }
    const std::size_t results = model_.results.size();
    throw Error(fmt::format("{} has a real value in only {} of {} draws, too few to answer from",
                            output < results ? model_.results[output].name
                                             : model_.probabilities[output - results].name,
                            sample.valid(), simulation.draws()),
                "keep its inputs within its domain with min= or max=", Error::Kind::computation);
  }

  void finish(const Simulation& simulation) {
    const std::size_t results = model_.results.size();
    sampling_.kept_fraction = simulation.kept_fraction();
    for (std::size_t i = 0; i < results; ++i) {
      Sampling::Outcome& outcome = sampling_.results[i];
      MonteCarlo& figures = outcome.figures;
      if (options_.samples)
        outcome.settled = is_row_ || outcome.settled || !std::isnan(figures.interval.low);
      figures.samples = simulation.draws();
      if (is_row_ || outcome.verdict.is_rounding_noise) continue;
      const Sample sample = simulation.sample(i);
      figures.shortest = sample.shortest_interval(coverage_);
      if (options_.density) figures.density = sample.density(density_bins);
    }
    if (!has_correlations()) return;
    sampling_.correlation.assign(results, std::vector<double>(results, undefined));
    // The plain draws say nothing of a variance that lies in a rare branch.
    const auto varies = [&](std::size_t i) {
      return sampling_.results[i].figures.u > 0 && !branches_[i].moments;
    };
    for (std::size_t i = 0; i < results; ++i) {
      for (std::size_t j = 0; j < results; ++j) {
        if (varies(i) && varies(j))
          sampling_.correlation[i][j] = i == j ? 1 : simulation.correlation(i, j);
      }
    }
  }

  void add_shares(const Population& normals) {
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < model_.results.size(); ++i) {
      const Sampling::Outcome& outcome = sampling_.results[i];
      const bool is_asked = options_.budget || (options_.shares && is_quoted(outcome) &&
                                                model_.results[i].inputs.size() > 1);
      if (is_asked && outcome.quotable.u > 0 && !branches_[i].moments) wanted.push_back(i);
    }
    if (wanted.empty()) return;
    auto indices = sobol_indices(model_, joint_, normals, wanted, options_);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      sampling_.results[wanted[i]].sobol = std::move(indices[i]);
  }

  const Model& model_;
  const Joint& joint_;
  const std::vector<Taylor>& expansions_;
  const std::vector<BranchFindings>& branches_;
  const Options& options_;
  Detail detail_;
  bool is_row_;
  double coverage_;
  std::vector<double> dofs_;
  Program program_;
  std::vector<double> single_rounding_;
  double cost_of_calls_ = 0;
  Sampling sampling_;
};

}  // namespace

Sampling sample_job(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
                    const std::vector<BranchFindings>& branches, const Options& options,
                    Detail detail) {
  return JobSampler(model, joint, expansions, branches, options, detail).run();
}

}  // namespace errprop
