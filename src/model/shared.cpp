#include "model/shared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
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

void give_own_axes(Problem& problem, const std::vector<std::size_t>& inputs) {
  std::map<std::shared_ptr<const CorrelatedBlock>, std::shared_ptr<CorrelatedBlock>> wider;
  std::map<std::size_t, std::size_t> new_rows;
  for (const std::size_t i : inputs) {
    const auto& block = problem.inputs[i].quantity->block;
    if (!wider.contains(block)) wider[block] = std::make_shared<CorrelatedBlock>(*block);
    Matrix& factor = wider[block]->factor;
    new_rows[i] = factor.size();
    for (std::vector<double>& row : factor) row.push_back(0);
    factor.emplace_back(factor[0].size()).back() = 1;
  }
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    if (!wider.contains(problem.inputs[i].quantity->block)) continue;
    Quantity member = *problem.inputs[i].quantity;
    member.block = wider[member.block];
    if (new_rows.contains(i)) member.row_in_block = new_rows[i];
    problem.inputs[i].quantity = std::make_shared<const Quantity>(std::move(member));
  }
}

NodeId typed_axis(const Problem& given, Problem& problem, std::size_t axis) {
  Graph& graph = problem.graph;
  std::vector<bool> is_shared(given.inputs.size());
  std::fill_n(is_shared.begin(), given.shared_inputs, true);
  Problem typed{.inputs = given.inputs, .correlations = given.correlations};
  std::erase_if(typed.correlations,
                [](const Problem::Correlation& pair) { return pair.r.is_column(); });
  for (const Cluster& cluster : find_clusters(typed, is_shared, {})) {
    const std::size_t n = cluster.inputs.size();
    std::vector<NodeId> axes;
    for (std::size_t i = 0; i < n && std::ranges::contains(cluster.inputs, axis); ++i) {
      NodeId rest = standardised(problem, cluster.inputs[i]);
      for (std::size_t j = 0; j < i; ++j)
        rest = graph.apply(
            Op::subtract,
            {rest,
             graph.apply(Op::multiply, {graph.constant({cluster.factor[i * n + j]}), axes[j]})});
      const double diagonal = cluster.factor[i * n + i];
      axes.push_back(
          graph.apply(Op::multiply, {rest, graph.constant({diagonal > 0 ? 1 / diagonal : 0})}));
      if (cluster.inputs[i] == axis) return axes.back();
    }
  }
  return standardised(problem, axis);
}

}  // namespace errprop
