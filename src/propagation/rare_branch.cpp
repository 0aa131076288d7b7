#include "propagation/rare_branch.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <ranges>

#include "base/number.hpp"
#include "montecarlo/importance.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/linearity.hpp"
#include "propagation/margins.hpp"
#include "propagation/resolution.hpp"

namespace errprop {
namespace {

using simd::block;

/// A side of a branch is seldom taken below this share of the draws. Where there are none to judge
/// by, the screen sees only what lies within 2σ.
constexpr double seldom = 0.006;
constexpr double seldom_without_draws = 0.07;
constexpr std::size_t blocks_to_count = 4;
constexpr std::size_t blocks_to_adapt = 2;
/// More events than these are sampled as one, since each on its own costs a pass over all inputs.
constexpr std::size_t most_apart = 12;
/// Among this many branches, each two may be seldom taken together.
constexpr std::size_t most_paired = 6;
/// Once the branches matter, the variance is found to this share, which is a tenth of the last of
/// two digits of the sd.
constexpr double variance_error = 0.004;
constexpr double variance_error_in_a_row = 0.02;

/// Behind a pole there may be no sd to find, and its error then stays above this share.
constexpr double settled_sd = 0.03;

/// A function is steep where a typical draw moves its argument by more than this.
constexpr double steep_swing = 3;
/// An exponential switches on at e to the minus this, so that the top of a peak lies inside.
constexpr double onset = 2;

/// A sum in a denominator is steep where it moves by this share of itself, and makes a peak where
/// it falls to the second.
constexpr double steep_share = 0.25;
constexpr double resonance = 1.0 / 1024;

/// The side of one branch, or of several at once, that is taken the less often.
struct Event {
  std::vector<NodeId> nodes;
  NodeId margin;
  double frequency;
  double distance;     ///< of the nearest plain draw, over the spread of the margin
  std::size_t others;  ///< that it stands for
};

/// With d the distance of the result from its usual value, in its usual sd.
enum Integrand : std::size_t { outlying_square, square, first, one, integrand_count };

/// The draws of one event. It can't be moved, since its parts refer to each other.
struct Region {
  Region(Program compiled, bool conditional, const Population& population, const Stream& stream)
      : program(std::move(compiled)), drawer(program, conditional, population, stream) {}
  Program program;
  Drawer drawer;
  std::unique_ptr<ImportanceSampler> sampler;
  Event event{};
};

class BranchSearch {
 public:
  BranchSearch(const Model& model, const Problem::Output& result, const Population& population,
               const Options& options, Detail detail)
      : model_(model),
        result_(result.node),
        population_(population),
        options_(options),
        detail_(detail),
        graph_(model.graph),
        stream_(stream_of(options)) {}

  BranchFindings run(const std::vector<SteepPart>& steep) {
    std::vector<Branch> branches = branches_of(graph_, result_);
    for (const auto& [id, value] : steep) {
      const auto [a, b, c] = graph_[id].operands;
      if (graph_[id].op != Op::divide) {
        branches.push_back({id, graph_[id].op == Op::exp
                                    ? graph_.apply(Op::add, {a, graph_.constant({onset})})
                                    : a});
        continue;
      }
      // One that crosses zero makes a pole, for which there is no sd to find.
      const NodeId share = graph_.apply(Op::divide, {b, graph_.constant({value})});
      if (centres_of(graph_.apply(Op::subtract, {graph_.constant({-resonance}), share})).empty())
        branches.push_back({id, graph_.apply(Op::subtract, {graph_.constant({resonance}), share})});
    }
    const std::vector<Event> events = count_sides(branches);
    const double threshold = options_.samples_wanted() ? seldom : seldom_without_draws;
    std::vector<Event> possible;
    std::vector<Event> rare;
    for (const Event& event : events) {
      if (event.frequency == 0 && centres_of(event.margin).empty()) continue;
      possible.push_back(event);
      if (event.frequency < threshold) rare.push_back(event);
    }
    if (rare.size() > most_apart) rare = {pooled(rare)};
    // Events that lie within others come first, so that each is sampled where it is not rare.
    for (const Event& event : joint_events(possible, threshold)) add_region(event);
    for (const Event& event : rare) add_region(event);
    BranchFindings findings{!possible.empty()};
    if (covered_ && total(outlying_square).value > 0) weigh(*covered_, findings);
    return findings;
  }

 private:
  [[nodiscard]] Program program_of(std::vector<NodeId> outputs) const {
    if (model_.all_conditions) outputs.push_back(*model_.all_conditions);
    return compile(graph_, model_.inputs.size(), outputs);
  }
  [[nodiscard]] bool is_conditional() const { return model_.all_conditions.has_value(); }

  std::vector<Event> count_sides(const std::vector<Branch>& branches) {
    std::vector outputs{result_};
    for (const Branch& branch : branches) outputs.push_back(branch.margin);
    const Program program = program_of(outputs);
    Drawer drawer(program, is_conditional(), population_, stream_);
    std::vector<std::vector<double>> drawn(outputs.size());
    for (std::size_t i = 0; i < blocks_to_count; ++i) {
      drawer.draw(i, 0);
      for (std::size_t j = 0; j < outputs.size(); ++j)
        std::copy_if(drawer.output(j), drawer.output(j) + drawer.kept(),
                     std::back_inserter(drawn[j]), is_finite<double>);
    }
    if (drawn[0].empty()) return {};
    values_ = std::move(drawn[0]);

    std::vector<Event> events;
    for (std::size_t j = 0; j < branches.size(); ++j) {
      const std::vector<double>& margins = drawn[j + 1];
      if (margins.empty()) continue;
      const double share =
          static_cast<double>(std::ranges::count_if(margins, [](double m) { return m > 0; })) /
          static_cast<double>(margins.size());
      const auto [least, most] = std::ranges::minmax(margins);
      events.push_back({{branches[j].node},
                        share > 0.5 ? opposite_of(graph_, branches[j].margin) : branches[j].margin,
                        std::min(share, 1 - share),
                        std::fmin((share > 0.5 ? least : -most) / (most - least), infinity)});
    }
    std::ranges::stable_sort(events, {}, [&](const Event& event) {
      return std::pair(about(graph_[event.nodes[0]].op).form != Form::stepped, event.distance);
    });
    return events;
  }

  void find_usual() {
    const auto quantile = [&](double p) {
      const auto at = values_.begin() + std::lround(p * static_cast<double>(values_.size() - 1));
      std::nth_element(values_.begin(), at, values_.end());
      return *at;
    };
    centre_ = quantile(0.5);
    usual_sd_ = (quantile(1 - 0.025) - quantile(0.025)) / (2 * z95);

    values_.clear();
  }

  /// All of them at once, and each two, where that would be seldom if they were independent.
  std::vector<Event> joint_events(const std::vector<Event>& events, double threshold) {
    std::vector<Event> joint;
    const auto both = [&](const Event& a, const Event& b) {
      std::vector<NodeId> nodes = a.nodes;
      nodes.push_back(b.nodes[0]);
      return Event{nodes, graph_.apply(Op::min, {a.margin, b.margin}), a.frequency * b.frequency};
    };
    if (events.size() > most_paired) return joint;
    if (events.size() > 2)
      joint.push_back(std::accumulate(events.begin() + 1, events.end(), events[0], both));
    for (std::size_t i = 0; i < events.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) joint.push_back(both(events[j], events[i]));
    }
    std::erase_if(joint, [&](const Event& event) { return event.frequency >= threshold; });
    return joint;
  }

  /// That any of them happens.
  Event pooled(const std::vector<Event>& events) {
    Event any{.nodes = events[0].nodes, .margin = events[0].margin, .others = events.size() - 1};
    std::vector<NormalPoint> centres;
    for (const Event& event : events) {
      any.margin = graph_.apply(Op::any_margin, {any.margin, event.margin});
      std::ranges::copy(centres_of(event.margin), std::back_inserter(centres));
    }
    centres_[any.margin] = std::move(centres);
    return any;
  }

  /// The design points of an event, by the dimensions of the whole population.
  const std::vector<NormalPoint>& centres_of(NodeId margin) {
    const auto [known, is_new] = centres_.try_emplace(margin);
    if (!is_new) return known->second;
    const NodeId kept = margin_among_kept(graph_, margin, model_.all_conditions, population_);
    const Program program = compile(graph_, model_.inputs.size(), {kept});
    Drawer drawer(program, false, population_, stream_);
    for (const NormalPoint& own :
         design_points(drawer, is_kinked(graph_, kept), reach_of_branches + 0.1).points) {
      NormalPoint& whole = known->second.emplace_back(population_.dimensions());
      for (std::size_t i = 0; i < own.size(); ++i) whole[drawer.dimensions()[i]] = own[i];
    }
    return known->second;
  }

  /// Of a drawer that gives a margin and the result. A point whose margin has no value belongs to
  /// the rest.
  void integrands(const Drawer& drawer, bool is_rest, simd::Rows& values) const {
    const double per_unit = 1 / unit();
    for (std::size_t k = 0; k < block; ++k) {
      const double margin = drawer.all(0)[k];
      const double d = (drawer.all(1)[k] - centre_) * per_unit;
      const bool is_in =
          (margin > 0 || (is_rest && std::isnan(margin))) && drawer.is_kept(k) && std::isfinite(d);
      values[one][k] = is_in ? 1 : 0;
      values[first][k] = is_in ? d : 0;
      values[square][k] = is_in ? d * d : 0;
      values[outlying_square][k] =
          is_in && !is_rest && (usual_sd_ == 0 || std::abs(d) > outlying) ? d * d : 0;
    }
  }

  /// Anything serves where the result usually stays put.
  [[nodiscard]] double unit() const {
    return usual_sd_ > 0 ? usual_sd_ : centre_ != 0 ? std::abs(centre_) : 1;
  }

  std::unique_ptr<Region> region_of(NodeId margin, std::vector<NormalPoint> centres, bool is_rest) {
    auto region = std::make_unique<Region>(program_of({margin, result_}), is_conditional(),
                                           population_, stream_);
    Drawer& drawer = region->drawer;
    for (NormalPoint& centre : centres) {
      for (std::size_t i = 0; i < drawer.dimensions().size(); ++i)
        centre[i] = centre[drawer.dimensions()[i]];
      centre.resize(drawer.dimensions().size());
    }
    region->sampler = std::make_unique<ImportanceSampler>(
        drawer, cost_of(region->program, population_), std::move(centres), stream_, integrand_count,
        [this, &drawer, is_rest](simd::Rows& values) { integrands(drawer, is_rest, values); });
    return region;
  }

  /// Less what earlier regions cover.
  void add_region(const Event& event) {
    if (centres_of(event.margin).empty()) return;
    if (!values_.empty()) find_usual();
    const NodeId margin =
        covered_ ? graph_.apply(Op::min, {event.margin, opposite_of(graph_, *covered_)})
                 : event.margin;
    std::unique_ptr<Region> region = region_of(margin, centres_of(event.margin), false);
    if (!region->sampler->adapt(blocks_to_adapt)) return;
    region->event = event;
    region->sampler->double_draws();
    covered_ = covered_ ? graph_.apply(Op::max, {*covered_, event.margin}) : event.margin;
    regions_.push_back(std::move(region));
  }

  [[nodiscard]] Figure total(Integrand integrand) const {
    Figure sum{0, 0};
    for (const auto& region : regions_) {
      const auto [value, error] = region->sampler->mean(integrand);
      sum = {sum.value + value, std::hypot(sum.error, error)};
    }
    return sum;
  }

  /// Draw more where the variance is least sure.
  void settle() {
    const double finer =
        wants_precision(options_) ? std::pow(10.0, 2 - std::max(options_.digits, 2)) : 1;
    const double allowed =
        detail_ == Detail::row ? variance_error_in_a_row : variance_error * finer;
    for (double time = 0; total(square).error > allowed * total(square).value;) {
      ImportanceSampler& worst = *(*std::ranges::max_element(regions_, {}, [](const auto& region) {
                                    return region->sampler->mean(square).error;
                                  }))->sampler;
      time += worst.time();
      if (time > cap_of(options_, detail_).time / 4) return;
      worst.double_draws();
    }
  }

  void weigh(NodeId covered, BranchFindings& findings) {
    constexpr double enough = (1 + linearity_tolerance) * (1 + linearity_tolerance) - 1;
    const Region& heaviest = **std::ranges::max_element(regions_, {}, [](const auto& region) {
      return region->sampler->mean(outlying_square).value;
    });
    // All that no region covers is an event about the origin.
    regions_.push_back(
        region_of(opposite_of(graph_, covered), {1, NormalPoint(population_.dimensions())}, true));
    regions_.back()->sampler->double_draws();
    settle();
    const double kept = total(one).value;
    const double mean = total(first).value / kept;
    const double variance = total(square).value / kept - mean * mean;
    const double added = total(outlying_square).value / kept;
    const Figure sd{std::sqrt(variance), total(square).error / kept / (2 * std::sqrt(variance))};
    findings.moments = {{centre_ + mean * unit(), total(first).error / kept * unit()},
                        {sd.value * unit(), sd.error * unit()},
                        sd.error <= settled_sd * sd.value};
    if (!(added > enough * (variance - added))) return;
    double probability = 0;
    std::size_t ways = 0;
    for (const auto& region : regions_) {
      if (!(region->sampler->mean(outlying_square).value > 0)) continue;
      probability += region->sampler->mean(one).value / kept;
      if (region->event.nodes.size() == 1) ways += 1 + region->event.others;
    }
    std::vector<std::string> parts;
    parts.reserve(heaviest.event.nodes.size());
    for (const NodeId node : heaviest.event.nodes) parts.emplace_back(graph_[node].spot.part);
    findings.rare = {parts, probability, parts.size() == 1 && ways > 1};
  }

  const Model& model_;
  NodeId result_;
  const Population& population_;
  const Options& options_;
  Detail detail_;
  Graph graph_;
  Stream stream_;
  std::vector<double>
      values_;  ///< plain draws of the result, until the next two are found from them
  double centre_ = 0;
  double usual_sd_ = 0;
  std::map<NodeId, std::vector<NormalPoint>> centres_;
  std::optional<NodeId> covered_;  ///< the margin of all the regions
  std::vector<std::unique_ptr<Region>> regions_;
};

}  // namespace

SteepParts::SteepParts(const Model& model, const Problem::Output& result) : graph_(&model.graph) {
  const Graph& graph = model.graph;
  const auto may_be_steep = [&](NodeId id) {
    const Op op = graph[id].op;
    return op == Op::exp || op == Op::tanh || op == Op::erf || op == Op::erfc || op == Op::atan ||
           (op == Op::divide && graph[graph[id].operands[1]].op == Op::add);
  };
  std::vector<NodeId> arguments;
  for (const NodeId id : parts_of(graph, result.node)) {
    if (!may_be_steep(id)) continue;
    candidates_.push_back(id);
    arguments.push_back(graph[id].operands[about(graph[id].op).operands - 1]);
  }
  if (!candidates_.empty()) arguments_ = compile(graph, model.inputs.size(), arguments);
}

std::vector<SteepPart> SteepParts::at(const StatedInputs& stated) const {
  if (candidates_.empty()) return {};
  std::vector<SteepPart> steep;
  for (const auto& [id, swing] : std::views::zip(candidates_, resolutions(arguments_, stated))) {
    if (swing.spread >
        ((*graph_)[id].op == Op::divide ? steep_share * std::abs(swing.value) : steep_swing))
      steep.push_back({id, swing.value});
  }
  return steep;
}

BranchFindings search_branches(const Model& model, const Problem::Output& result,
                               const std::vector<SteepPart>& steep, const Population& population,
                               const Options& options, Detail detail) {
  if (population.groups.empty() || population.has_given_draws()) return {};
  return BranchSearch(model, result, population, options, detail).run(steep);
}

bool has_branches(const Model& model, const Problem::Output& result) {
  return std::ranges::any_of(model.program.code, is_branch, &Instruction::op) &&
         is_kinked(model.graph, result.node);
}

}  // namespace errprop
