#include "propagation/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/number.hpp"
#include "model/make_population.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/probability.hpp"

namespace errprop {
namespace {

constexpr std::uint64_t usual_first_draws = 1 << 16;
constexpr std::uint64_t extended_first_draws = 1 << 12;
/// A verdict that is still open after this many draws is so close that either answer is fair.
constexpr std::uint64_t most_draws_to_judge = 1 << 19;
/// Fewer usable draws than these are an error, and too few to stop at.
constexpr double fewest_draws = 1000;
constexpr double fewest_draws_in_a_row = 100;
constexpr double share_to_stop = 0.25;  ///< of the first draws
constexpr std::size_t density_bins = 120;
/// The sampled correlations cost the square of this.
constexpr std::size_t most_correlated = 64;

/// A histogram has 2^bits bins in each doubling from its centre. A row's quantiles are needed to
/// 1%, and a job's to the digits that it quotes; each further bit quarters their error.
constexpr int row_bits = 5;
constexpr int job_bits = 7;
constexpr int more_bits_if_long = 3;
constexpr int more_bits_if_coarse = 4;
/// Each result has its own bins, so only this many may have the finer ones.
constexpr std::size_t most_refined = 16;
constexpr std::uint64_t long_run = 1 << 20;

/// The fast functions are off by some units in the last place, which this many in u hide.
constexpr double roundings_to_hide = 1e9;
/// Conditions that keep this much less of the t draws than of the normal ones cut into the tails.
constexpr double notably_fewer_kept = 0.015;
/// No number of draws could check a linear interval as wide as this, such as that of -k 6.
constexpr double widest_checked = 1 - 1e-5;

class JobSampler {
 public:
  JobSampler(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
             const Options& options, Detail detail)
      : model_(model),
        joint_(joint),
        expansions_(expansions),
        options_(options),
        is_row_(detail == Detail::row),
        is_precise_(wants_precision(options)),
        coverage_(coverage_of(options)) {
    sampling_.results.resize(model.results.size());
    const auto hides_rounding = [](const Taylor& taylor) {
      return taylor.linear && taylor.linear->u > roundings_to_hide * taylor.resolution.typical;
    };
    program_ = std::ranges::all_of(expansions, hides_rounding) ? with_fast_functions(model.program)
                                                               : model.program;
  }

  Sampling run() {
    const bool has_student = std::ranges::any_of(joint_.inputs, [](const Input& input) {
      return std::ranges::any_of(input.components,
                                 [](const Component& c) { return c.as_normal.has_value(); });
    });
    if (has_student && !model_.results.empty()) judge_with_normals();

    const Population population =
        make_population(joint_, StudentInputs::as_given, sampling_.warnings);
    const bool is_long = is_precise_ || options_.samples.value_or(0) > long_run;
    const int bits =
        usual_bits() + (is_long && model_.results.size() <= most_refined ? more_bits_if_long : 0);
    if (!draw(population, bits, !has_student, true))
      draw(population, bits + more_bits_if_coarse, !has_student, false);
    return std::move(sampling_);
  }

 private:
  [[nodiscard]] std::uint64_t first_draws() const {
    return model_.graph.is_extended ? extended_first_draws : usual_first_draws;
  }
  [[nodiscard]] double fewest_to_stop() const {
    return share_to_stop * static_cast<double>(first_draws());
  }
  [[nodiscard]] int usual_bits() const { return is_row_ ? row_bits : job_bits; }

  [[nodiscard]] Simulation::Plan plan(int bits, std::size_t correlated) const {
    return {&program_,
            !model_.conditions.empty(),
            correlated,
            {options_.sampler, options_.seed, is_row_ ? 1 : replicates},
            bits};
  }

  [[nodiscard]] bool may_double(const Simulation& simulation) const {
    const auto [draws, time] = cap_of(options_);
    const double cap = std::min(draws, time / simulation.cost());
    return !options_.samples && 2 * static_cast<double>(simulation.draws()) <= cap;
  }

  /// The Welch–Satterthwaite interval and the sampled one differ by convention, which is no reason
  /// to reject the linear result. So the verdict is judged with normals for the t inputs.
  void judge_with_normals() {
    std::vector<Warning> repeated;
    const Population population = make_population(joint_, StudentInputs::as_normal, repeated);
    Options quiet = options_;
    quiet.progress = nullptr;
    Simulation simulation(plan(usual_bits(), 0), population, quiet);
    const std::uint64_t most =
        options_.samples.value_or(static_cast<std::uint64_t>(cap_of(options_).draws));
    for (std::uint64_t draws = std::min(first_draws(), most);; draws *= 2) {
      simulation.extend_to(draws);
      bool is_clear = true;
      for (std::size_t i = 0; i < model_.results.size(); ++i) {
        const Sample sample = simulation.sample(i);
        Verdict& verdict = sampling_.results[i].verdict;
        if (sample.valid() > 0) verdict = judge(expansions_[i], sample, coverage_);
        is_clear &= sample.valid() >= fewest_to_stop() &&
                    (verdict.is_clear || draws >= most_draws_to_judge);
      }
      kept_by_normals_ = simulation.kept_fraction();
      if (is_clear || 2 * draws > most) return;
    }
  }

  /// False, if `may_refine`, where the bins turn out too wide for the digits that are quoted.
  bool draw(const Population& population, int bits, bool judges, bool may_refine) {
    const std::size_t results = model_.results.size();
    Simulation simulation(
        plan(bits, is_row_ || !options_.details || results > most_correlated ? 0 : results),
        population, options_);
    std::vector<ProbabilityFinder> finders;
    for (const Problem::Output& output : model_.probabilities)
      finders.emplace_back(model_, output, population, options_,
                           is_row_ ? Detail::row : Detail::full);
    for (std::uint64_t draws = options_.samples.value_or(first_draws());; draws *= 2) {
      simulation.extend_to(draws);
      const bool is_last = !may_double(simulation);
      bool done = true;

      for (std::size_t i = 0; i < results + model_.probabilities.size(); ++i) {
        const Sample sample = simulation.sample(i);
        if (is_last) require_draws(simulation, sample, i);
        if (sample.valid() < fewest_to_stop()) done = false;
        if (sample.valid() < fewest_to_stop() && !is_last) continue;
        if (i >= results) {
          done &= finders[i - results].update(sample, simulation.draws());
          continue;
        }
        Sampling::Outcome& outcome = sampling_.results[i];
        if (judges) outcome.verdict = judge(expansions_[i], sample, coverage_);
        // A condition that cuts only the long tails of t inputs goes unseen by the normals.
        if (simulation.kept_fraction() < kept_by_normals_ - notably_fewer_kept)
          std::tie(outcome.verdict.method, outcome.verdict.linear_miss) =
              std::pair(Method::monte_carlo, undefined);
        outcome.figures = summarise(sample, coverage_);
        if (is_row_) continue;
        const double allowed = allowed_error(outcome, expansions_[i]);
        if (may_refine && results <= most_refined &&
            is_too_coarse(sample, outcome.figures, allowed))
          return false;

        const bool is_out_of_reach = coverage_ > widest_checked &&
                                     outcome.verdict.method != Method::monte_carlo &&
                                     options_.method != Method::monte_carlo;
        outcome.settled = is_out_of_reach || has_settled(sample, outcome.figures, allowed);
        done &= outcome.settled &&
                (outcome.verdict.is_clear || !judges || draws >= most_draws_to_judge);
      }
      if (done || is_last) break;
    }
    finish(simulation);
    for (const ProbabilityFinder& finder : finders)
      sampling_.probabilities.push_back(finder.probability());
    return true;
  }

  /// Twice a standard error must stay below half a unit in the last quoted digit of u (JCGM 101
  /// 7.9). Where a Taylor result is quoted the draws only check it, and may have one digit less.
  [[nodiscard]] double allowed_error(const Sampling::Outcome& outcome, const Taylor& taylor) const {
    if (outcome.verdict.is_rounding_noise) return infinity;
    const bool is_quoted =
        outcome.verdict.method == Method::monte_carlo || options_.method == Method::monte_carlo;
    const double u = best_of({.monte_carlo = outcome.figures}, Method::monte_carlo).u;
    double tolerance = is_quoted ? last_place(u, options_.digits) / 2
                                 : 5 * last_place(u, std::min(options_.digits, 3));
    if (options_.budget && taylor.linear) {  // JCGM 101 8.2
      tolerance =
          std::min(tolerance, last_place(std::max(taylor.linear->u, u / 8), options_.digits) / 10);
    }
    return std::max(tolerance / 2, taylor.resolution.typical);
  }

  /// An end far out in a tail is needed to fewer places.
  static double allowed_at(double end, const MonteCarlo& figures, double allowed) {
    const double width = figures.minus + figures.plus;
    return width > 0 ? allowed * std::max(1.0, std::abs(end - figures.median) / width) : infinity;
  }

  [[nodiscard]] bool has_settled(const Sample& sample, const MonteCarlo& figures,
                                 double allowed) const {
    if (sample.is_constant()) return true;
    // Moments count only where they are quoted: those of a heavy tail settle far too slowly.
    const bool two_sided = best_of({.monte_carlo = figures}, Method::monte_carlo).two_sided;
    double worst = two_sided ? 0 : std::max(figures.error.value, figures.error.u);
    for (const double p : {one_sigma_tail, 0.5, 1 - one_sigma_tail}) {
      if (two_sided) worst = std::max(worst, sample.quantile(p).error);
    }
    return worst <= allowed &&
           figures.error.interval.low <= allowed_at(figures.interval.low, figures, allowed) &&
           figures.error.interval.high <= allowed_at(figures.interval.high, figures, allowed);
  }

  [[nodiscard]] bool is_too_coarse(const Sample& sample, const MonteCarlo& figures,
                                   double allowed) const {
    const double tail = (1 - coverage_) / 2;
    return sample.binning_error(tail) > allowed_at(figures.interval.low, figures, allowed) ||
           sample.binning_error(1 - tail) > allowed_at(figures.interval.high, figures, allowed) ||
           std::ranges::any_of(std::array{one_sigma_tail, 0.5, 1 - one_sigma_tail},
                               [&](double p) { return sample.binning_error(p) > allowed; });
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
      auto& [figures, verdict, settled] = sampling_.results[i];
      settled |= options_.samples.has_value() && !std::isnan(figures.interval.low);
      if (verdict.is_rounding_noise) {
        const double value = expansions_[i].value;
        figures = {value,
                   0,
                   value,
                   0,
                   0,
                   {value, value},
                   {value, value},
                   0,
                   figures.invalid_fraction,
                   {0, 0, {0, 0}}};
      } else if (!is_row_) {
        const Sample sample = simulation.sample(i);
        figures.shortest = sample.shortest_interval(coverage_);
        if (options_.density) figures.density = sample.density(density_bins);
      }
      figures.samples = simulation.draws();
    }
    if (is_row_ || !options_.details || results < 2 || results > most_correlated) return;
    sampling_.correlation.assign(results, std::vector<double>(results, undefined));
    for (std::size_t i = 0; i < results; ++i) {
      for (std::size_t j = 0; j < results; ++j) {
        const bool exists =
            sampling_.results[i].figures.u > 0 && sampling_.results[j].figures.u > 0;
        if (exists) sampling_.correlation[i][j] = i == j ? 1 : simulation.correlation(i, j);
      }
    }
  }

  const Model& model_;
  const Joint& joint_;
  const std::vector<Taylor>& expansions_;
  const Options& options_;
  bool is_row_;
  bool is_precise_;
  double coverage_;
  double kept_by_normals_ = 0;
  Program program_;
  Sampling sampling_;
};

}  // namespace

Sampling sample_job(const Model& model, const Joint& joint, const std::vector<Taylor>& expansions,
                    const Options& options, Detail detail) {
  return JobSampler(model, joint, expansions, options, detail).run();
}

}  // namespace errprop
