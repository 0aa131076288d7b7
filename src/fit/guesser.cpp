#include "fit/guesser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace errprop {
namespace {

using std::numbers::pi;

bool is_periodic(Op op) { return op == Op::sin || op == Op::cos || op == Op::tan; }

/// The θ at which a side is `wanted`, from its values at 1, 2 and 3. It is taken to be a line, a
/// power, a logarithm or an exponential, whichever of those passes through all three.
double inverse(const double* side, double wanted) {
  double best = undefined;
  double least = infinity;
  for (const bool in_log : {false, true}) {
    for (const bool of_log : {false, true}) {
      const auto x = [&](double theta) { return in_log ? std::log(theta) : theta; };
      const auto y = [&](double value) { return of_log ? std::log(std::abs(value)) : value; };
      const double slope = (y(side[1]) - y(side[0])) / (x(2) - x(1));
      const double miss = std::abs((y(side[2]) - y(side[0])) / slope - (x(3) - x(1)));
      if (!(miss < least - 1e-9)) continue;
      least = miss;
      const double found = x(1) + (y(wanted) - y(side[0])) / slope;
      const bool is_odd_power = in_log && of_log && std::abs(std::remainder(slope + 1, 2)) < 1e-6;
      best = !in_log ? found : std::exp(found) * (is_odd_power && wanted * side[0] < 0 ? -1 : 1);
    }
  }
  return best;
}

}  // namespace

Guesser::Guesser(const FitModel& model, const std::vector<Series>& data,
                 const std::vector<std::size_t>& guessed, std::size_t all_rows)
    : model_(&model),
      data_(&data),
      all_rows_(static_cast<double>(all_rows)),
      by_height_(data[model.response].values.size()) {
  for (const std::size_t parameter : guessed) meetings_.push_back(meeting_of(parameter));
  std::ranges::sort(meetings_, {}, &Meeting::node);
  evaluators_.reserve(meetings_.size());
  for (const Meeting& meeting : meetings_) evaluators_.emplace_back(meeting.program, simd::lanes);
  std::ranges::iota(by_height_, 0);
  std::ranges::sort(by_height_, {},
                    [&](std::size_t row) { return data[model.response].values[row]; });
  if (model.variables.empty()) return;
  const auto [least, most] = std::ranges::minmax(
      by_height_, {}, [&](std::size_t row) { return data[model.variables[0].series].values[row]; });
  ends_ = {least, most};
}

bool Guesser::has_frequency() const {
  return std::ranges::any_of(meetings_, [](const Meeting& m) {
    return m.is_in_sine && (m.op == Op::multiply || m.op == Op::divide);
  });
}

Guesser::Meeting Guesser::meeting_of(std::size_t parameter) const {
  const Graph& graph = model_->compiled.graph;
  const std::size_t inputs = model_->compiled.inputs.size();
  std::vector<bool> has_data(graph.size());
  std::vector<bool> has_parameter(graph.size());
  std::optional<NodeId> met;
  std::vector<bool> has_meeting(graph.size());
  Meeting meeting{parameter, 0, Op::input};
  const std::vector<NodeId> parts = parts_of(graph, model_->compiled.results[0].node);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    const auto& operands = graph[id].operands;
    if (op == Op::input) {
      has_data[id] =
          std::ranges::contains(model_->variables, operands[0], &FitModel::Variable::input);
      has_parameter[id] = operands[0] == model_->parameters[parameter].input;
    }
    const auto any = [&](const std::vector<bool>& flags) {
      return std::ranges::any_of(graph[id].uses(), [&](NodeId operand) { return flags[operand]; });
    };
    if (!std::ranges::binary_search(parts, id, std::greater())) continue;
    has_data[id] = any(has_data);
    has_parameter[id] = any(has_parameter);
    has_meeting[id] = any(has_meeting);
    meeting.is_in_sine |= has_meeting[id] && is_periodic(op);
    meeting.is_phase |= is_periodic(op) && operands[0] == met;
    if (met || !has_data[id] || !has_parameter[id]) continue;
    met = meeting.node = id;
    has_meeting[id] = true;
    meeting.op = about(op).operands == 2 ? op : Op::input;
    meeting.is_first = has_parameter[operands[0]];
  }
  const auto& operands = graph[meeting.node].operands;
  meeting.program =
      meeting.op == Op::input
          ? model_->program()
          : compile(graph, inputs,
                    {operands[meeting.is_first ? 0 : 1], operands[meeting.is_first ? 1 : 0]});
  return meeting;
}

double Guesser::between(double low, double high) {
  return std::lerp(low, high, static_cast<double>(simd::splitmix(1, draws_++)) * 0x1p-64);
}

/// Half of them are among the highest and the lowest, where a peak or a dip is.
std::size_t Guesser::some_row() {
  const auto rows = static_cast<double>(by_height_.size());
  const auto rank = static_cast<std::size_t>(
      between(0, 1) < 0.5 ? between(0, rows - 0.5) : std::pow(rows, between(0, 0.6)) - 1);
  return by_height_[between(0, 1) < 0.5 ? rank : by_height_.size() - 1 - rank];
}

/// `others` has the data's side in each lane, of which the last is the one to match. NaN where the
/// operation doesn't tell.
double Guesser::wanted_side(const Meeting& meeting, const double* others) {
  const double sign = between(0, 1) < 0.5 ? -1 : 1;
  const double other = others[simd::lanes - 1];
  if (meeting.op == Op::add || meeting.op == Op::subtract) {
    if (meeting.is_phase) return between(-pi, pi);
    // With the other sign it is half of the sum, as K is in x/(K+x).
    return (meeting.op == Op::add ? sign : between(0, 1) < 0.9 ? 1 : -1) * other;
  }
  if (meeting.op != Op::multiply && meeting.op != Op::divide) return undefined;
  const bool is_divisor = meeting.op == Op::divide && !meeting.is_first;
  const auto factor = [&](double x) {
    return meeting.op == Op::divide && meeting.is_first ? 1 / x : x;
  };
  Interval range{infinity, -infinity};
  for (const double x : std::span(others, simd::lanes)) {
    if (std::isfinite(factor(x)))
      range = {std::min(range.low, factor(x)), std::max(range.high, factor(x))};
  }
  const double most_turn =
      pi * (all_rows_ - 1);  // Nyquist's limit, if the points are evenly spaced
  const double kind = between(0, 1);
  const double spread =
      !meeting.is_in_sine
          ? sign * std::exp2(between(-1, kind < 0.45 ? 5.5 : 2 + 2 * std::log2(all_rows_)))
      : kind < 0.6 ? between(1, most_turn)
                   : std::pow(most_turn, between(0, 1));
  const double scale = meeting.is_in_sine || kind < 0.7
                           ? spread / (range.high - range.low)
                           : (between(0, 1) < 0.8 ? 1 : -1) / factor(other);
  return is_divisor ? 1 / scale : scale;
}

double Guesser::guess(const Meeting& meeting, Evaluator& evaluator, const Point& parameters) {
  const double of_order_one = (between(0, 1) < 0.3 ? -1 : 1) * std::exp2(between(-1.5, 2.5));
  if (meeting.op == Op::input) return of_order_one;
  for (std::size_t i = 0; i < parameters.size(); ++i)
    std::fill_n(evaluator.input(model_->parameters[i].input), simd::lanes, parameters[i]);
  for (std::size_t k = 0; k < simd::lanes; ++k) {
    evaluator.input(model_->parameters[meeting.parameter].input)[k] = static_cast<double>(k + 1);
    const std::size_t row = k < ends_.size() ? ends_[k] : some_row();
    for (const FitModel::Variable& variable : model_->variables)
      evaluator.input(variable.input)[k] = (*data_)[variable.series].values[row];
  }
  evaluator.anchor(simd::lanes);
  evaluator.run(simd::lanes);
  const double theta = inverse(evaluator.output(0), wanted_side(meeting, evaluator.output(1)));
  // Some are of order one wherever they stand, as Hill's slope is beside a logarithm.
  return std::isfinite(theta) && (meeting.is_in_sine || between(0, 1) < 0.9) ? theta : of_order_one;
}

void Guesser::guess(Point& parameters) {
  for (const Meeting& meeting : meetings_) parameters[meeting.parameter] = 1;
  for (std::size_t i = 0; i < meetings_.size(); ++i) {
    double& theta = parameters[meetings_[i].parameter] =
        guess(meetings_[i], evaluators_[i], parameters);
    const std::optional<Prior>& prior = model_->parameters[meetings_[i].parameter].prior;
    if (!prior || (theta >= prior->range().low && theta <= prior->range().high)) continue;
    const auto [low, high] = prior->range();
    theta = std::isfinite(high - low) ? between(low, high) : prior->centre();
  }
}

}  // namespace errprop
