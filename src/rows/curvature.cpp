#include "rows/curvature.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace errprop {

RowCurvature::RowCurvature(const Model& model, const StatedInputs& stated)
    : output_(model.results[0].node),
      stated_(stated),
      lanes_(std::min(stated.width, simd::lanes)),
      differentiator_(model.graph, {&output_, 1}, lanes_),
      nodes_(model.inputs.size()),
      tangents_(model.graph.size() * lanes_),
      products_(tangents_.size()),
      column_(model.inputs.size()) {
  std::vector<bool> is_clustered(model.inputs.size());
  for (const auto& [inputs, correlation, factor, is_precise] : stated.clusters) {
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      is_clustered[inputs[j]] = true;
      for (std::size_t i = j; i < inputs.size(); ++i)
        moves_.push_back({inputs[j], inputs[i], &factor[(i * inputs.size() + j) * stated.width]});
    }
  }
  for (const std::size_t i : model.program.used_inputs) {
    if (!is_clustered[i]) moves_.push_back({i, i, nullptr});
  }
}

double RowCurvature::step(const Move& move, std::size_t row) const {
  return stated_.sigmas[move.input * stated_.width + row] *
         (move.factor == nullptr ? 1 : move.factor[row]);
}

void RowCurvature::expand(std::size_t first) {
  first_ = first;
  differentiator_.run({&stated_.values[first], &stated_.sigmas[first], stated_.width, lanes_},
                      {.errors = false});
  differentiator_.differentiate(output_);
  operations_.clear();
  std::ranges::fill(nodes_, std::nullopt);
  for (const NodeId id : std::views::reverse(differentiator_.reached())) {
    const Node& node = differentiator_.graph()[id];
    node.op == Op::input ? (void)(nodes_[node.operands[0]] = id) : operations_.push_back(id);
  }

  trace_ = squares_ = {};
  const auto has_same_axis = [](const Move& a, const Move& b) { return a.axis == b.axis; };
  for (const auto along : moves_ | std::views::chunk_by(has_same_axis)) {
    std::ranges::fill(tangents_, 0.0);
    std::ranges::fill(products_, 0.0);
    for (const Move& move : along) {
      const std::optional<NodeId> node = nodes_[move.input];
      for (std::size_t k = 0; node && k < lanes_; ++k)
        tangents_[*node * lanes_ + k] = step(move, first + k);
    }
    differentiator_.hessian_product(operations_, tangents_.data(), products_.data(), lanes_);
    std::ranges::fill(column_, Lanes{});
    for (const Move& move : moves_) {
      const std::optional<NodeId> node = nodes_[move.input];
      for (std::size_t k = 0; node && k < lanes_; ++k)
        column_[move.axis][k] += step(move, first + k) * products_[*node * lanes_ + k];
    }
    for (std::size_t k = 0; k < lanes_; ++k) {
      trace_[k] += column_[along.front().axis][k];
      for (const Lanes& entry : column_) squares_[k] += entry[k] * entry[k];
    }
  }
}

std::optional<SecondOrder> RowCurvature::second_order(std::size_t row, const Linear& linear) {
  const std::size_t k = row % lanes_;
  if (first_ != row - k) expand(row - k);
  const double value = linear.value + trace_[k] / 2;
  const double u = std::sqrt(linear.u * linear.u + squares_[k] / 2);
  if (!std::isfinite(value + u + differentiator_.at(output_, Differentiator::motion)[k]))
    return std::nullopt;
  return SecondOrder{value, u, {value - linear.k * u, value + linear.k * u}};
}

}  // namespace errprop
