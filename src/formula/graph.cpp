#include "formula/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

#include "base/number.hpp"
#include "implicit/runner.hpp"
#include "simd/kernels.hpp"

namespace errprop {

namespace {

constexpr NodeId vacant = std::numeric_limits<NodeId>::max();

/// Equal constants with unequal errors stay apart, or an exact 0 would gain that of all that
/// cancels.
std::array<std::uint64_t, 6> identity_of(const Node& node) {
  const auto pair = [](std::uint64_t high, std::uint64_t low) { return high << 32U | low; };
  const auto full = std::bit_cast<std::array<std::uint64_t, 2>>(node.constant.real.full);
  return {pair(node.operands[0], node.operands[1]),
          pair(node.operands[2], static_cast<NodeId>(node.op)),
          std::bit_cast<std::uint64_t>(node.constant.real.value),
          full[0],
          full[1],
          node.call ? std::bit_cast<std::uint64_t>(node.call.get())
                    : std::bit_cast<std::uint64_t>(node.constant.error)};
}

template <typename T>
std::vector<T> values_of(const Graph& graph, NodeId last, std::span<const double> inputs,
                         T (*apply)(Op, const std::array<T, 3>&)) {
  std::vector<T> values(last + 1);
  for (NodeId id = 0; id <= last; ++id) {
    const auto& [op, operands, constant, spot, call] = graph[id];
    if (call) {
      make_runner<T>(*call->routine)->run(arguments_at(*call, values), 1, &values[id], nullptr);
      continue;
    }
    values[id] = op == Op::input      ? inputs[operands[0]]
                 : op == Op::variable ? no_value<T>
                 : op == Op::constant ? static_cast<T>(graph.is_extended ? constant.real.precise()
                                                                         : constant.real.value)
                 : op == Op::anchor
                     ? values[operands[0]]
                     : apply(op, {values[operands[0]], values[operands[1]], values[operands[2]]});
  }
  return values;
}

bool is_short(Real x) { return x.full == 0 || x.full == x.value; }

}  // namespace

NodeId& Graph::place_of(const Node& node) {
  const auto identity = identity_of(node);
  for (auto hash = simd::splitmix(identity[0] ^ identity[2], identity[1] ^ identity[5]);; ++hash) {
    NodeId& id = table_[hash & (table_.size() - 1)];
    if (id == vacant || identity_of(nodes_[id]) == identity) return id;
  }
}

NodeId Graph::add(const Node& node) {
  if (2 * nodes_.size() >= table_.size()) {
    table_.assign(std::max<std::size_t>(4 * table_.size(), 16), vacant);
    nodes_.reserve(table_.size() / 2);
    for (NodeId id = 0; id < nodes_.size(); ++id) place_of(nodes_[id]) = id;
  }
  NodeId& id = place_of(node);
  if (id == vacant) {
    id = static_cast<NodeId>(nodes_.size());
    nodes_.push_back(node);
  }

  return id;
}

NodeId Graph::input(std::size_t index) { return add({Op::input, {static_cast<NodeId>(index)}}); }

NodeId Graph::constant(Real value) { return add({Op::constant, {}, {value}}); }

std::optional<double> Graph::constant_value(NodeId id) const {
  return nodes_[id].op == Op::constant ? std::optional(nodes_[id].constant.real.value)
                                       : std::nullopt;
}

NodeId Graph::apply(Op op, std::array<NodeId, 3> operands, Spot spot) {
  const auto is_constant = [&](NodeId id) { return nodes_[id].op == Op::constant; };
  if (std::all_of(operands.begin(), operands.begin() + about(op).operands, is_constant)) {
    const Bounded value = fold(op, {nodes_[operands[0]].constant, nodes_[operands[1]].constant,
                                    nodes_[operands[2]].constant});
    // A part without a value stays unfolded, for `no_value_error` to find.
    if (std::isfinite(value.real.value)) return folded(value);
  }
  if (op == Op::pow && is_constant(operands[1]) && is_short(nodes_[operands[1]].constant.real)) {
    constexpr double largest_product = 16;
    const double exponent = nodes_[operands[1]].constant.real.value;
    if (exponent > 0 && exponent <= largest_product && exponent - std::floor(exponent) == 0.5) {
      const NodeId root = apply(Op::sqrt, {operands[0]}, spot);
      return exponent < 1
                 ? root
                 : apply(Op::multiply,
                         {whole_power(operands[0], static_cast<int>(exponent), spot), root}, spot);
    }
    if (exponent != 0 && std::abs(exponent) <= largest_product &&
        exponent == std::trunc(exponent)) {
      return whole_power(operands[0], static_cast<int>(exponent), spot);
    }
  }
  const NodeId id = add({op, operands, {}, spot});
  if (op != Op::atan2) return id;
  return add({Op::nearest_turn, {id, add({Op::anchor, {id}})}, {}, spot});
}

NodeId Graph::variable() { return add({Op::variable, {static_cast<NodeId>(size())}}); }

NodeId Graph::call(Call call, Spot spot) {
  if (std::ranges::all_of(call.arguments,
                          [&](NodeId id) { return constant_value(id).has_value(); })) {
    std::vector<Quad> numbers;
    std::vector<const Quad*> arguments;
    numbers.reserve(call.arguments.size());
    arguments.reserve(call.arguments.size());
    for (const NodeId id : call.arguments)
      arguments.push_back(&numbers.emplace_back(nodes_[id].constant.real.precise()));
    Quad value = 0;
    Quad error = 0;
    make_runner<Quad>(*call.routine)->run(arguments, 1, &value, &error);
    if (is_finite(value + error))
      return folded({Real::of(size_of(value) <= error ? 0 : value), static_cast<double>(error)});
  }
  return add(
      {.op = Op::routine, .spot = spot, .call = std::make_shared<const Call>(std::move(call))});
}

NodeId Graph::add_like(const Node& node, const std::function<NodeId(NodeId)>& node_for) {
  // An atan2 brings its own anchor and turn with it.
  if (node.op == Op::nearest_turn) return node_for(node.operands[0]);
  if (node.call) {
    Call same = *node.call;
    for (NodeId& argument : same.arguments) argument = node_for(argument);
    return call(std::move(same), node.spot);
  }
  std::array<NodeId, 3> operands{};
  std::ranges::transform(node.uses(), operands.begin(), node_for);
  return apply(node.op, operands, node.spot);
}

NodeId Graph::copy(const Graph& other, NodeId formula, const std::vector<std::size_t>& places) {
  std::vector<NodeId> copies(formula + 1);
  const auto copy_of = [&](NodeId id) {
    const Node& node = other[id];
    return node.op == Op::input      ? input(places[node.operands[0]])
           : node.op == Op::constant ? add(node)
           : node.op == Op::anchor   ? add({Op::anchor, {copies[node.operands[0]]}})
                                     : copies[id];
  };
  const std::vector<NodeId> parts = parts_of(other, formula);
  for (const NodeId part : std::views::reverse(parts)) {
    Node node = other[part];
    if (node.call) {
      copies[part] = add_like(node, copy_of);
      continue;
    }
    for (std::size_t i = 0; i < about(node.op).operands; ++i)
      node.operands[i] = copy_of(node.operands[i]);
    copies[part] = add(node);
  }
  return copy_of(formula);
}

std::vector<NodeId> Graph::rebuild(const Graph& other,
                                   const std::function<NodeId(std::size_t)>& input_node) {
  std::vector<NodeId> nodes;
  nodes.reserve(other.size());
  const std::function<NodeId(NodeId)> node_for = [&](NodeId id) { return nodes[id]; };
  for (const Node& node : other.nodes_) {
    nodes.push_back(node.op == Op::anchor  ? nodes[node.operands[0]]
                    : node.op == Op::input ? input_node(node.operands[0])
                    : is_leaf(node.op)     ? add(node)
                                           : add_like(node, node_for));
  }
  return nodes;
}

NodeId Graph::whole_power(NodeId base, int exponent, Spot spot) {
  if (exponent < 0)
    return apply(Op::divide, {constant({1}), whole_power(base, -exponent, spot)}, spot);
  if (exponent == 1) return base;
  const NodeId half = whole_power(base, exponent / 2, spot);
  const NodeId even = apply(Op::multiply, {half, half}, spot);
  return exponent % 2 == 0 ? even : apply(Op::multiply, {even, base}, spot);
}

double apply_once(Op op, const std::array<double, 3>& operands) {
  std::array<std::array<double, simd::lanes>, 4> rows{};
  for (std::size_t i = 0; i < operands.size(); ++i) rows[i].fill(operands[i]);
  simd::kernels().apply[static_cast<std::size_t>(op)](rows[3].data(), rows[0].data(),
                                                      rows[1].data(), rows[2].data(), simd::lanes);
  return rows[3][0];
}

std::vector<NodeId> parts_of(const Graph& graph, NodeId formula) {
  std::vector<NodeId> parts;
  std::vector<char> is_part(formula + 1);
  is_part.back() = 1;
  for (NodeId id = formula + 1; id-- > 0;) {
    if (is_part[id] == 0 || is_leaf(graph[id].op)) continue;
    for (const NodeId used : graph[id].uses()) is_part[used] = 1;
    parts.push_back(id);
  }
  return parts;
}

std::vector<std::size_t> inputs_of(const Graph& graph, NodeId formula) {
  std::vector<std::size_t> inputs;
  const auto note = [&](NodeId id) {
    if (graph[id].op == Op::input) inputs.push_back(graph[id].operands[0]);
  };
  note(formula);
  for (const NodeId id : parts_of(graph, formula)) std::ranges::for_each(graph[id].uses(), note);
  std::vector<char> is_used(inputs.empty() ? 0 : std::ranges::max(inputs) + 1);
  for (const std::size_t i : inputs) is_used[i] = 1;
  inputs.clear();
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] != 0) inputs.push_back(i);
  }
  return inputs;
}

std::vector<Quad> precise_values(const Graph& graph, NodeId last, std::span<const double> inputs) {
  return values_of<Quad>(graph, last, inputs, apply_quad);
}

std::vector<double> node_values(const Graph& graph, NodeId last, std::span<const double> inputs) {
  if (!graph.is_extended) return values_of<double>(graph, last, inputs, apply_once);
  std::vector<double> values;
  for (const Quad x : precise_values(graph, last, inputs)) {
    const auto rounded = static_cast<double>(x);
    values.push_back(rounded == 0 && x != 0 ? std::numeric_limits<double>::denorm_min() : rounded);
  }
  return values;
}

Error no_value_error(const Graph& graph, NodeId formula, std::span<const double> inputs) {
  const std::vector<double> values = node_values(graph, formula, inputs);
  NodeId culprit = formula;
  while (!is_leaf(graph[culprit].op)) {
    const Node& node = graph[culprit];
    const NodeId* first = node.uses().data();
    const NodeId* last = first + node.uses().size();
    if (node.op == Op::select && values[*first] == 0) first += 2;  // the branch that was taken
    const NodeId* bad = std::find_if(first, last, [&](NodeId id) {
      return !std::isfinite(values[id]) && !(node.call && graph.constant_value(id));
    });
    if (bad == last) break;
    culprit = *bad;
  }

  const Node& node = graph[culprit];
  if (node.call)
    return make_runner<double>(*node.call->routine)
        ->fault(arguments_at(*node.call, values), node.spot);
  std::string cause = "a value is beyond the range of a double";
  if (!is_leaf(node.op)) {
    const double a = values[node.operands[0]];
    const double b = values[node.operands[1]];
    if (node.op == Op::divide && b == 0) {
      cause = "division by zero";
    } else if (node.op >= first_function) {
      cause = fmt::format("{} has no {} value",
                          node.op == Op::pow ? fmt::format("{} to the power {}", brief(a), brief(b))
                                             : fmt::format("{}({})", about(node.op).name, brief(a)),
                          std::isnan(values[culprit]) ? "real" : "finite");
    }
  }
  return {node.spot, cause, {}, Error::Kind::computation};
}

}  // namespace errprop
