#include "model/shared.hpp"
#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <ranges>
#include "base/text.hpp"
#include "model/joint.hpp"

namespace errprop {

Problem with_shared_first(const Problem& problem) {
  std::vector<std::size_t> order(problem.inputs.size());
  std::ranges::iota(order, 0);
  const auto own = std::ranges::stable_partition(
      order, [&](std::size_t i) { return problem.inputs[i].quantity->is_shared(); });
  if (own.size() == order.size()) return problem;
  std::ranges::stable_sort(
      order.begin(), own.begin(), {},
      [&](std::size_t i) -> const std::string& { return problem.inputs[i].name; });
  Problem sorted{.unused_inputs = problem.unused_inputs,
                 .shared_inputs = order.size() - own.size()};
  std::vector<std::optional<std::size_t>> places(order.size());
  for (const std::size_t i : order) {
    places[i] = sorted.inputs.size();
    sorted.inputs.push_back(problem.inputs[i]);
  }
  carry_formulas(problem, sorted, places,
                 [&](std::size_t i) { return sorted.graph.input(places[i].value()); });
  return sorted;
}

std::vector<std::string> axis_names(const Problem& problem) {
  std::vector<std::string> names;
  std::vector<bool> is_typed(problem.inputs.size());
  for (std::size_t i = 0; i < problem.shared_inputs; ++i) {
    const auto& [name, quantity] = problem.inputs[i];
    is_typed[i] = !quantity->is_common;
    names.push_back(is_name(name) || quantity->is_common ? name : "");
  }
  for (const Cluster& cluster : linked_inputs(problem, is_typed)) {
    std::string stem;
    for (const std::size_t i : cluster.inputs) stem += names[i] + "__";
    for (const auto [axis, i] : std::views::enumerate(cluster.inputs))
      names[i] = fmt::format("{}{}", stem, axis + 1);
  }
  return names;
}

std::vector<std::string> members_of_axis(std::string_view name) {
  auto members = std::views::split(name, "__"sv) | std::ranges::to<std::vector<std::string>>();
  if (members.size() < 3 || !std::ranges::all_of(members.back(), is_digit)) return {};
  members.pop_back();
  return members;
}

NodeId standardised(Problem& problem, std::size_t input) {
  Quantity stated = *problem.inputs[input].quantity;
  stated.min.reset();
  stated.max.reset();
  stated.log_prior = stated.is_common = false;
  stated.block = nullptr;
  stated.draws = nullptr;
  const auto node_of = [&](Aspect aspect) {
    stated.aspect = aspect;
    if (stated.has_columns()) return add_input(problem, "", stated);
    const Input number = make_input("", stated, {}, false, Frame::centred);
    return problem.graph.constant(Real::of(number.origin + number.summary.value));
  };
  Graph& graph = problem.graph;
  const NodeId distance = graph.apply(Op::subtract, {graph.input(input), node_of(Aspect::value)});
  return graph.apply(Op::multiply, {distance, node_of(Aspect::inverse_u)});
}

NodeId add_column(Problem& problem, const Number& column) {
  return add_input(problem, "", {.value = column});
}

std::shared_ptr<const CorrelatedBlock> independent_block(std::size_t count) {
  Matrix factor(count, std::vector<double>(count));
  for (std::size_t i = 0; i < count; ++i) factor[i][i] = 1;
  return std::make_shared<const CorrelatedBlock>(std::move(factor));
}

}  // namespace errprop
