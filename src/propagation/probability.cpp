#include "propagation/probability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "montecarlo/importance.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/margins.hpp"

namespace errprop {
namespace {

/// Below this share, counting would take over a million draws for two digits.
constexpr double tail_share = 0.01;
/// Densities beyond this many σ leave the range of a double.
constexpr double farthest = 30;
/// The draws about a point spread this far past it.
constexpr double spread_of_draws = 4;
/// The error of the quantile curves and of the normals themselves, as a share of a tail.
constexpr double floor_of_error = 1e-4;
/// A tail is given to 2%, at four standard errors.
constexpr double most_error = 0.005;

/// A count that is this many of its standard deviations above a tail shows a way there that the
/// search has missed.
constexpr double contradiction = 5;
/// Fewer may have missed the rare, large weights that the standard error hangs on.
constexpr std::uint64_t fewest_draws = 1 << 14;
constexpr std::size_t blocks_to_adapt = 16;
constexpr std::size_t blocks_to_adapt_a_row = 2;

bool is_sound(Figure tail) { return tail.error <= 4 * most_error * tail.value; }

Population reaching_far(Population population) {
  const auto widen = [](Curve& curve) {
    if (curve) curve = std::make_shared<QuantileCurve>(curve->pdf(), QuantileCurve::Extent::tails);
  };
  for (Population::Group& group : population.groups) {
    widen(group.common_scale);
    widen(group.first_cut);
    for (Population::Source& source : group.sources) widen(source.variate.curve);
  }
  return population;
}

/// How far out the population's curves can be trusted.
double reach_of(const Population& population) {
  double reach = farthest;
  for (const Population::Group& group : population.groups) {
    for (const Curve& curve : {group.common_scale, group.first_cut})
      reach = curve ? std::min(reach, curve->reach() - spread_of_draws) : reach;
    for (const auto& [input, variate, drawn] : group.sources)
      reach = variate.curve ? std::min(reach, variate.curve->reach() - spread_of_draws) : reach;
  }
  return reach;
}

}  // namespace

bool ProbabilityFinder::is_exact() const {
  for (const Population::Group& group : population_->groups) {
    for (const Population::Source& source : group.sources) {
      if (std::ranges::binary_search(output_->inputs, source.input)) return false;
    }
  }
  return true;
}

bool ProbabilityFinder::is_settled(Figure rarer) const {
  return 4 * rarer.error <= last_place(rarer.value, options_->digits);
}

std::optional<Figure> ProbabilityFinder::estimate(ImportanceSampler& sampler) {
  Figure found;
  for (bool is_done = false; !is_done && 2 * sampler.time() < cap_of(*options_, detail_).time;) {
    sampler.double_draws();
    found = sampler.mean(0);
    const bool is_at_floor = found.error <= floor_of_error * found.value;
    found.error = std::max(found.error, floor_of_error * found.value);
    const std::uint64_t draws = tail_draws_ = sampler.draws();
    is_done = detail_ == Detail::row ? found.error <= most_error * found.value
              : options_->samples
                  ? draws >= *options_->samples
                  : draws >= fewest_draws &&
                        (is_at_floor || ((options_->digits <= 2 || is_settled(found)) &&
                                         found.error <= most_error * found.value));
  }
  return found.value > 0 ? std::optional(found) : std::nullopt;
}

std::optional<Figure> ProbabilityFinder::tail(bool of_true, double kept) {
  const Population population = reaching_far(*population_);
  Graph graph = model_->graph;
  const NodeId own = margin_of(graph, output_->node);
  std::vector outputs{margin_among_kept(graph, of_true ? own : opposite_of(graph, own),
                                        model_->all_conditions, population),
                      output_->node};
  if (model_->all_conditions) outputs.push_back(*model_->all_conditions);
  const Program program = compile(graph, model_->inputs.size(), outputs);
  Drawer drawer(program, model_->all_conditions.has_value(), population, stream_of(*options_));
  const auto indicator = [&](simd::Rows& values) {
    for (std::size_t k = 0; k < simd::block; ++k) {
      const double truth = drawer.all(1)[k];
      values[0][k] = drawer.is_kept(k) && (of_true ? truth > 0 : truth == 0) ? 1 / kept : 0;
    }
  };
  std::optional<Figure> found;
  for (const std::size_t most : {usual_design_points, most_design_points}) {
    auto [centres, is_cut_short] =
        design_points(drawer, is_kinked(graph, outputs[0]), reach_of(population), most);
    if (centres.empty()) return std::nullopt;
    ImportanceSampler sampler(drawer, cost_of(program, population), std::move(centres),
                              stream_of(*options_), 1, indicator);
    if (!sampler.adapt(detail_ == Detail::row ? blocks_to_adapt_a_row : blocks_to_adapt))
      return std::nullopt;
    may_miss_ways_ = is_cut_short;
    if (is_cut_short && !sampler.is_on_ridge() && most < most_design_points) continue;
    found = estimate(sampler);
    if (sampler.is_on_ridge() && found && is_sound(*found)) may_miss_ways_ = false;
    if (!may_miss_ways_) break;
  }
  return found;
}

bool ProbabilityFinder::update(const Sample& sample, std::uint64_t draws) {
  const double n = sample.valid();
  const Figure mean = sample.mean();
  const double p = std::round(mean.value * n) / n + 0.0;
  const double rarer = std::min(p, 1 - p);
  const double kept = n / static_cast<double>(draws);
  invalid_fraction_ = sample.invalid_fraction();
  if (is_exact()) {
    found_ = {.value = p, .error = 0, .limit = undefined, .samples = static_cast<std::uint64_t>(n)};
    return is_settled_ = true;
  }
  if (rarer < tail_share && !population_->has_given_draws() &&
      !std::exchange(has_searched_, true)) {
    is_true_rarer_ = p < 0.5;
    tail_ = tail(is_true_rarer_, kept);
    // That is a share of the kept draws, whose number has an error too.
    if (tail_) tail_->error = std::hypot(tail_->error, tail_->value * std::sqrt((1 - kept) / n));
  }
  if (tail_ &&
      n * rarer > 1 + n * tail_->value +
                      contradiction * std::hypot(std::sqrt(n * tail_->value), n * tail_->error))
    tail_.reset();

  if (tail_) {
    found_ = {.value = is_true_rarer_ ? tail_->value : 1 - tail_->value,
              .error = tail_->error,
              .samples = tail_draws_};
    is_settled_ = (options_->samples && detail_ == Detail::full) || is_sound(*tail_);
    return is_settled_ && !may_miss_ways_;  // else a count may yet do better
  }
  // Scrambles can agree exactly, and a row has only one. With no hit in n draws, p < 3/n at 95%.
  found_ = {
      .value = p,
      .error = std::max(1 / n, std::isnan(mean.error) ? std::sqrt(p * (1 - p) / n) : mean.error),
      .limit = p == 0   ? 3 / n
               : p == 1 ? 1 - 3 / n
                        : undefined,
      .samples = static_cast<std::uint64_t>(n)};
  is_settled_ = true;
  if (!population_->has_given_draws()) return is_settled({rarer, found_.error});
  const double given = population_->given_draws * kept;  // which more draws can't add to
  found_.error = std::hypot(found_.error, std::sqrt(std::max(p * (1 - p), 1 / given) / given));
  if (rarer == 0) found_.limit = std::abs(p - std::min(3 / std::min(given, n), 1.0));
  return true;
}

Probability ProbabilityFinder::probability() const {
  Probability probability = found_;
  probability.name = output_->name;
  probability.condition = output_->formula;
  if (invalid_fraction_ > 0) {
    probability.warnings.push_back(
        {WarningCode::outside_domain,
         fmt::format("{} of the draws have no real value, and the probability is among the rest. "
                     "Bound the inputs with min= or max= if that is meant.",
                     percent(invalid_fraction_))});
  }
  if (tail_ && may_miss_ways_) {
    probability.warnings.push_back(
        {WarningCode::unsettled,
         fmt::format(
             "There are over {} separate ways to meet this condition, and the search stopped "
             "there. Take the figure as a lower limit, and sum the probabilities of its parts.",
             most_design_points)});
  } else if (!is_settled_) {
    probability.warnings.push_back(
        {WarningCode::unsettled,
         "This tail has a shape that the draws don't follow well, so its standard error may be too "
         "small. Take it as a rough guide."});
  }
  return probability;
}

}  // namespace errprop
