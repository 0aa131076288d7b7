#include "lowering/complex.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {
namespace {

/// Up to this, a whole power is a product, which has a value at 0 too.
constexpr double largest_product = 64;

class Arithmetic {
 public:
  Arithmetic(Graph& graph, Spot spot) : graph_(graph), spot_(spot), zero_(graph.constant({0})) {}

  Complex apply(Op op, Complex a, Complex b) {
    switch (op) {
      case Op::add: return {plus(a.re, b.re), plus(a.im, b.im)};
      case Op::subtract: return {minus(a.re, b.re), minus(a.im, b.im)};
      case Op::negate: return {minus(zero_, a.re), minus(zero_, a.im)};
      case Op::multiply: return product(a, b);
      case Op::divide: return quotient(a, b);
      case Op::abs: return {size(a), zero_};
      case Op::exp: return polar(real(Op::exp, a.re), a.im);
      case Op::sqrt: return polar(real(Op::sqrt, size(a)), times(graph_.constant({0.5}), angle(a)));
      case Op::pow: return power(a, b);
      case Op::sinh:
        return {times(real(Op::sinh, a.re), real(Op::cos, a.im)),
                times(real(Op::cosh, a.re), real(Op::sin, a.im))};
      case Op::cosh:
        return {times(real(Op::cosh, a.re), real(Op::cos, a.im)),
                times(real(Op::sinh, a.re), real(Op::sin, a.im))};
      case Op::tanh: return quotient(apply(Op::sinh, a, a), apply(Op::cosh, a, a));
      case Op::sin: return turned(apply(Op::sinh, turned(a, 1), a), -1);
      case Op::cos: return apply(Op::cosh, turned(a, 1), a);
      case Op::tan: return turned(apply(Op::tanh, turned(a, 1), a), -1);
      default: return {real(Op::ln, size(a)), angle(a)};
    }
  }

 private:
  NodeId real(Op op, NodeId a, NodeId b = 0) { return graph_.apply(op, {a, b}, spot_); }
  [[nodiscard]] bool is(NodeId id, double x) const { return graph_.constant_value(id) == x; }

  // A part that is plainly 0 stays so, rather than becoming a product that only comes to 0.
  NodeId plus(NodeId a, NodeId b) { return is(a, 0) ? b : is(b, 0) ? a : real(Op::add, a, b); }
  NodeId minus(NodeId a, NodeId b) {
    return is(b, 0) ? a : is(a, 0) ? real(Op::negate, b) : real(Op::subtract, a, b);
  }
  NodeId times(NodeId a, NodeId b) {
    return is(a, 0) || is(b, 0) ? zero_ : is(a, 1) ? b : is(b, 1) ? a : real(Op::multiply, a, b);
  }
  NodeId over(NodeId a, NodeId b) { return is(a, 0) && !is(b, 0) ? zero_ : real(Op::divide, a, b); }

  NodeId size(Complex a) {
    return is(a.im, 0)   ? real(Op::abs, a.re)
           : is(a.re, 0) ? real(Op::abs, a.im)
                         : real(Op::hypot, a.re, a.im);
  }
  NodeId angle(Complex a) { return real(Op::atan2, without_signed_zero(graph_, a.im), a.re); }
  Complex polar(NodeId radius, NodeId turn) {
    return {times(radius, real(Op::cos, turn)), times(radius, real(Op::sin, turn))};
  }

  Complex product(Complex a, Complex b) {
    return {minus(times(a.re, b.re), times(a.im, b.im)),
            plus(times(a.re, b.im), times(a.im, b.re))};
  }

  /// Times ±j.
  Complex turned(Complex a, double way) { return product(a, {zero_, graph_.constant({way})}); }

  Complex quotient(Complex a, Complex b) {
    if (is(b.im, 0)) return {over(a.re, b.re), over(a.im, b.re)};
    if (is(b.re, 0)) return {over(a.im, b.im), minus(zero_, over(a.re, b.im))};
    const Complex above = product(a, {b.re, minus(zero_, b.im)});
    const NodeId below = plus(times(b.re, b.re), times(b.im, b.im));
    return {over(above.re, below), over(above.im, below)};
  }

  Complex power(Complex a, Complex b) {
    const double n = graph_.constant_value(b.re).value_or(0.5);
    if (!is(b.im, 0)) return apply(Op::exp, product(b, apply(Op::ln, a, a)), a);
    if (n != std::rint(n) || std::abs(n) > largest_product)
      return polar(real(Op::pow, size(a), b.re), times(b.re, angle(a)));
    const Complex one{graph_.constant({1}), zero_};
    Complex whole = one;
    for (auto rest = static_cast<unsigned>(std::abs(n)); rest > 0; rest /= 2, a = product(a, a)) {
      if (rest % 2 == 1) whole = product(whole, a);
    }
    return n < 0 ? quotient(one, whole) : whole;
  }

  Graph& graph_;
  Spot spot_;
  NodeId zero_;
};

}  // namespace

NodeId without_signed_zero(Graph& graph, NodeId part) {
  return graph.apply(Op::add, {part, graph.constant({0})});
}

bool takes_complex(Op op) {
  return std::ranges::contains(
      std::array{Op::add, Op::subtract, Op::negate, Op::multiply, Op::divide, Op::pow, Op::abs,
                 Op::sqrt, Op::exp, Op::ln, Op::log, Op::sin, Op::cos, Op::tan, Op::sinh, Op::cosh,
                 Op::tanh},
      op);
}

Complex apply_complex(Graph& graph, Op op, Complex a, Complex b, Spot spot) {
  return Arithmetic(graph, spot).apply(op, a, b);
}

}  // namespace errprop
