#include "propagation/target.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace errprop {
namespace {

/// Beyond this factor on an input's u, any will do.
constexpr double widest_scale = 1e9;
/// An allowance is searched for to this share of itself, which is about as sure as the draws are.
constexpr double search_tolerance = 2e-4;

/// The result, with one input's distribution widened about its value.
class Widened {
 public:
  Widened(const Model& model, const Problem::Output& output, std::size_t input, Quad value,
          const JointMaker& make_joint, const Options& options)
      : model_(model),
        output_(output),
        input_(input),
        value_(value),
        make_joint_(make_joint),
        options_(plain_options(options)) {}

  /// Its u is infinite where it can't be worked out.
  [[nodiscard]] Best operator()(double scale) const {
    Problem problem{.inputs = model_.inputs};
    Graph& graph = problem.graph;
    std::vector<std::optional<std::size_t>> places;
    places.reserve(model_.inputs.size());
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) places.emplace_back(i);
    carry_formulas(model_, problem, places, [&](std::size_t i) {
      if (i != input_) return graph.input(i);
      const NodeId value = graph.constant(Real::of(value_));
      const NodeId error = graph.apply(Op::subtract, {graph.input(i), value});
      return graph.apply(Op::add,
                         {value, graph.apply(Op::multiply, {graph.constant({scale}), error})});
    });
    problem.results = {problem.results[&output_ - model_.results.data()]};
    problem.results[0].comparison.reset();
    problem.probabilities.clear();
    try {
      return propagate(Model(std::move(problem)), make_joint_, options_).results[0].best;
    } catch (const Error&) {
      return {.method = Method::monte_carlo, .u = infinity};
    }
  }

 private:
  const Model& model_;
  const Problem::Output& output_;
  std::size_t input_;
  Quad value_;
  const JointMaker& make_joint_;
  Options options_;
};

double largest_scale(const Widened& widened, double target, double guess, double least) {
  const auto meets = [&](double scale) { return widened(scale).u <= target; };
  double low = least > 0 ? (least + guess) / 2 : 0;
  double high = guess > 0 && guess < widest_scale ? guess : 1;
  while (meets(high)) {
    low = std::exchange(high, 4 * high);
    if (high > widest_scale) return infinity;
  }
  if (!meets(low)) return undefined;
  while (high - low > search_tolerance * high && high > 1 / widest_scale) {
    const double middle = (low + high) / 2;
    (meets(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

void add_allowances(Result& result, const Problem::Output& output, const Taylor& taylor,
                    const Joint& joint, Target target) {
  const auto value = static_cast<double>(output.origin + result.best.value);
  result.target = target.size * (target.is_relative ? std::abs(value) : 1);
  std::vector<double> slopes(joint.inputs.size());  // over the target
  for (const std::size_t i : taylor.linear ? output.inputs : std::vector<std::size_t>())
    slopes[i] = taylor.tangent.slopes[i] / result.target;
  const std::vector<double> mixed = joint.correlated(slopes);
  for (const std::size_t i : output.inputs) {
    const InputSummary& input = joint.inputs[i].summary;
    if (input.u == 0 || input.name.empty()) continue;
    // With its slope a scaled by s, the variance is (sa)² + 2·sa·b + rest, which must not pass 1.
    const double a = std::abs(slopes[i]);
    const double b = (mixed[i] - slopes[i]) * (slopes[i] < 0 ? -1 : 1);
    double rest = -a * b;
    for (const std::size_t j : output.inputs) rest += j == i ? 0 : slopes[j] * mixed[j];
    const double scale =
        a == 0 ? rest <= 1 ? infinity : undefined : (std::sqrt(b * b + 1 - rest) - b) / a;
    result.allowances.push_back({input.name, scale >= 0 ? scale * input.u : undefined,
                                 a > 0 ? std::fmax(-2 * b / a - scale, 0) * input.u : 0});
  }
}

void correct_allowances(Result& result, const Model& model, const Problem::Output& output,
                        const JointMaker& make_joint, const Options& options) {
  const Joint joint = make_joint(Frame::centred);
  for (auto& [name, u, least] : result.allowances) {
    const auto i = static_cast<std::size_t>(
        std::ranges::find(model.inputs, name, &NamedQuantity::name) - model.inputs.begin());
    if (i == model.inputs.size() || joint.sigmas[i] == 0) continue;
    const Widened widened(model, output, i, joint.inputs[i].origin + joint.values[i], make_joint,
                          options);
    const double guess = u / joint.sigmas[i];
    // What is straight across an error is straight across a smaller one.
    if (result.best.method == Method::linear &&
        (!(guess > 1) || (guess < infinity && widened(guess).method == Method::linear)))
      continue;
    u = joint.sigmas[i] * largest_scale(widened, result.target, guess, least / joint.sigmas[i]);
  }
}

}  // namespace errprop
