#include "formula/quad_kernels.hpp"

namespace errprop {
namespace {

// What simd/vector.hpp gives the table of operations.
#define SLEEF(name, accuracy) quad::name
constexpr Quad two_pi = 2 * quad_pi;
Quad all(Quad value) { return value; }
Quad truth(bool is_true) { return is_true ? 1 : 0; }
Quad magnitude(Quad a) { return size_of(a); }
Quad signed_like(Quad sign, Quad size) { return sign < 0 ? -size : size; }
Quad unless_nan(Quad a, Quad b, Quad value) {
  return a != a || b != b ? a + b : value;
}  // NOLINT(misc-redundant-expression)
Quad square_root(Quad a) { return quad::sqrt(a); }
Quad log_twice(Quad a) { return quad::log(2 * size_of(a)); }
Quad half_exp(Quad a) { return quad::exp(size_of(a)) / 2; }
Quad quick_log(Quad a) { return quad::log(a); }
Quad quick_exp(Quad a) { return quad::exp(a); }
Quad quick_pow(Quad a, Quad b, Quad /*log_a*/) { return quad::pow(a, b); }

/// The library's functions are right to a few units in the last place.
constexpr double function_roundings = 4;
/// An error under half an ulp would vanish when added, so its effect is found magnified.
constexpr double magnification = 64;

}  // namespace

Quad apply_quad(Op op, const std::array<Quad, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (op) {
#define X(name, operands, rule, form, value) \
  case Op::name: return value;
    ERRPROP_OPERATIONS(X)  // NOLINT(bugprone-branch-clone)
#undef X
    default: return a;
  }
}

Bounded fold(Op op, const std::array<Bounded, 3>& operands) {
  std::array<Quad, 3> x{};
  std::array<Quad, 3> errors{};
  for (std::size_t i = 0; i < about(op).operands; ++i) {
    x[i] = operands[i].real.precise();
    const bool is_whole =
        operands[i].error == 0 && x[i] == quad::rint(x[i]) && size_of(x[i]) * quad_rounding < 1;
    errors[i] = is_whole ? 0 : operands[i].error + size_of(x[i]) * quad_rounding;
  }
  if (about(op).form == Form::stepped) {
    const Quad step = about(op).operands == 2 ? x[1] : quad::rint(2 * x[0]) / 2;
    if (size_of(x[0] - step) <= 2 * (errors[0] + errors[1])) x[0] = step;
    return {Real::of(apply_quad(op, x))};
  }
  const Quad value = apply_quad(op, x);
  if (!is_finite(value)) return {Real::of(value)};
  const bool is_exact_sum = about(op).form != Form::curved && errors == std::array<Quad, 3>{} &&
                            size_of(value) * quad_rounding < 1;
  Quad error = is_exact_sum ? 0
                            : size_of(value) * quad_rounding *
                                  (op >= first_function ? function_roundings : 1);
  for (std::size_t i = op == Op::select ? 1 : 0; i < about(op).operands; ++i) {
    if (errors[i] == 0) continue;
    std::array<Quad, 3> moved = x;
    moved[i] += magnification * errors[i];
    const Quad change = size_of(apply_quad(op, moved) - value);
    if (is_finite(change)) error += change / magnification;
  }
  return {Real::of(size_of(value) <= error ? 0 : value), static_cast<double>(error)};
}

}  // namespace errprop
