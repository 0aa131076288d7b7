#include "rows/bend_bound.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "derivative/radius.hpp"
#include "errprop/report.hpp"

namespace errprop {

BendBound::BendBound(const Graph& graph, std::size_t width) : bends_(graph.size(), width) {
  std::fill_n(bends_[0], graph.size() * width, 0.0);
}

ERRPROP_VECTORISED bool BendBound::run(const Differentiator& differentiator,
                                       const simd::Rows& spreads, std::size_t size) {
  for (const NodeId id : std::views::reverse(differentiator.reached())) {
    const Node& node = differentiator.graph()[id];
    if (node.op == Op::input) continue;
    const auto [first, second] = differentiator.operands(id);
    const bool both_move = first != id && second != id;
    // An operand that stays put is read as the other one, with a weight of 0.
    const NodeId a = first == id ? second : first;
    const NodeId b = second == id ? first : second;
    const double* slopes_a = differentiator.at(id, Differentiator::slope + (first == id ? 1 : 0));
    const double* slopes_b = differentiator.at(id, Differentiator::slope + (second == id ? 0 : 1));
    const double weight = both_move ? 1 : 0;
    const auto set = [&](auto own_bend) {
      double* bends = bends_[id];
      ERRPROP_INDEPENDENT
      for (std::size_t k = 0; k < size; ++k) {
        const double bend = std::abs(slopes_a[k]) * bends_[a][k] +
                            weight * std::abs(slopes_b[k]) * bends_[b][k] + own_bend(k);
        bends[k] = bend <= most_bend * spreads[id][k] ? bend : undefined;
      }
    };
    const auto set_curved = [&](Op op, bool of_b) {
      const double* as = differentiator.at(node.operands[0], Differentiator::value);
      const double* bs =
          differentiator.at(node.operands[about(op).operands - 1], Differentiator::value);
      set([&](std::size_t k) {
        return spreads[id][k] * spreads[b][k] / radius(op, of_b, as[k], bs[k]);
      });
    };
    switch (node.op) {
      case Op::add:
      case Op::subtract:
      case Op::negate:
      case Op::multiply:
        set([&, own_weight = node.op == Op::multiply ? weight : 0](std::size_t k) {
          return own_weight * spreads[a][k] * spreads[b][k];
        });
        break;
      case Op::divide:
        second == id ? set([](std::size_t) { return 0; }) : set_curved(Op::divide, true);
        break;
      case Op::pow:
        if (both_move) return false;
        first == id ? set_curved(Op::pow, true) : set_curved(Op::pow, false);
        break;
      case Op::exp: set_curved(Op::exp, false); break;
      case Op::sqrt:
      case Op::cbrt:
      case Op::ln:
      case Op::log:
      case Op::log2:
      case Op::log10: set_curved(Op::ln, false); break;  // whose radius they share
      default: return false;
    }
  }
  return true;
}

}  // namespace errprop
