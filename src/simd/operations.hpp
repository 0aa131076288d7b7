#pragma once

// Every operation that a formula can hold. A new function is one new line here, and one in
// derivative/radius.hpp.
//
// Columns: name; operands; what it does to dimensions; whether it is linear, straight between
// kinks, curved or stepped; its value for vectors a, b and c (see simd/vector.hpp). A NaN operand
// must give NaN, or draws outside the domain would go unseen. The exception is any_margin, the
// greater of two margins, since an event happens in one way even where another has no value.

#include <cstddef>
#include <cstdint>

// clang-format off
#define ERRPROP_OPERATORS(X)                                                              \
  X(add,           2, alike,    linear,  a + b)                                           \
  X(subtract,      2, alike,    linear,  a - b)                                           \
  X(negate,        1, alike,    linear,  -a)                                              \
  X(multiply,      2, product,  curved,  a * b)                                           \
  X(divide,        2, quotient, curved,  a / b)                                           \
  X(less,          2, compare,  stepped, unless_nan(a, b, truth(a < b)))                  \
  X(less_equal,    2, compare,  stepped, unless_nan(a, b, truth(a <= b)))                 \
  X(greater,       2, compare,  stepped, unless_nan(a, b, truth(a > b)))                  \
  X(greater_equal, 2, compare,  stepped, unless_nan(a, b, truth(a >= b)))                 \
  X(equal,         2, compare,  stepped, unless_nan(a, b, truth(a == b)))                 \
  X(not_equal,     2, compare,  stepped, unless_nan(a, b, truth(a != b)))                 \
  X(both,          2, number,   stepped, a == 0 ? all(0) : unless_nan(a, b, truth(b != 0))) \
  X(either,        2, number,   stepped, unless_nan(a, a == 0 ? b : a, truth((a != 0) | (b != 0)))) \
  X(select,        3, choice,   kinked,  unless_nan(a, a, a != 0 ? b : c))                \
  X(any_margin,    2, alike,    kinked,  ((a > b) | (b != b)) != 0 ? a : b)               \
  X(routine,       0, number,   curved,  a) /* see `Call`, which has its operands */      \
  X(nearest_turn,  2, number,   linear,  a - two_pi * SLEEF(rint, )((a - b) / two_pi))

#define ERRPROP_FUNCTIONS(X)                                                              \
  X(sqrt,   1, square_root, curved,  square_root(a))                                      \
  X(cbrt,   1, cube_root,   curved,  SLEEF(cbrt, u10)(a))                                 \
  X(exp,    1, number,      curved,  SLEEF(exp, u10)(a))                                  \
  X(expm1,  1, number,      curved,  SLEEF(expm1, u10)(a))                                \
  X(ln,     1, number,      curved,  SLEEF(log, u10)(a))                                  \
  X(log,    1, number,      curved,  SLEEF(log, u10)(a))                                  \
  X(log1p,  1, number,      curved,  a > 1e300 ? log_twice(a / 2) : SLEEF(log1p, u10)(a)) \
  X(log2,   1, number,      curved,  SLEEF(log2, u10)(a))                                 \
  X(log10,  1, number,      curved,  SLEEF(log10, u10)(a))                                \
  X(pow,    2, power,       curved,  unless_nan(a, b, SLEEF(pow, u10)(a, b)))             \
  X(abs,    1, alike,       kinked,  magnitude(a))                                        \
  X(sign,   1, compare,     stepped, unless_nan(a, a, truth(a > 0) - truth(a < 0)))       \
  X(min,    2, alike,       kinked,  unless_nan(a, b, a < b ? a : b))                     \
  X(max,    2, alike,       kinked,  unless_nan(a, b, a > b ? a : b))                     \
  X(hypot,  2, alike,       curved,  unless_nan(a, b, SLEEF(hypot, u05)(a, b)))           \
  X(floor,  1, number,      stepped, SLEEF(floor, )(a))                                   \
  X(ceil,   1, number,      stepped, SLEEF(ceil, )(a))                                    \
  X(round,  1, number,      stepped, SLEEF(round, )(a))                                   \
  X(sin,    1, number,      curved,  SLEEF(sin, u10)(a))                                  \
  X(cos,    1, number,      curved,  SLEEF(cos, u10)(a))                                  \
  X(tan,    1, number,      curved,  SLEEF(tan, u10)(a))                                  \
  X(asin,   1, number,      curved,  SLEEF(asin, u10)(a))                                 \
  X(acos,   1, number,      curved,  SLEEF(acos, u10)(a))                                 \
  X(atan,   1, number,      curved,  SLEEF(atan, u10)(a))                                 \
  X(atan2,  2, compare,     curved,  SLEEF(atan2, u10)(a, b))                             \
  X(sinh,   1, number,      curved,  magnitude(a) > 700 ? signed_like(a, half_exp(a)) : SLEEF(sinh, u10)(a)) \
  X(cosh,   1, number,      curved,  magnitude(a) > 700 ? half_exp(a) : SLEEF(cosh, u10)(a)) \
  X(tanh,   1, number,      curved,  SLEEF(tanh, u10)(a))                                 \
  X(asinh,  1, number,      curved,  magnitude(a) > 1e150 ? signed_like(a, log_twice(a)) : SLEEF(asinh, u10)(a)) \
  X(acosh,  1, number,      curved,  a > 1e150 ? log_twice(a) : SLEEF(acosh, u10)(a))     \
  X(atanh,  1, number,      curved,  SLEEF(atanh, u10)(a))                                \
  X(erf,    1, number,      curved,  SLEEF(erf, u10)(a))                                  \
  X(erfc,   1, number,      curved,  SLEEF(erfc, u15)(a))                                 \
  X(tgamma, 1, number,      curved,  SLEEF(tgamma, u10)(a))                               \
  X(lgamma, 1, number,      curved,  SLEEF(lgamma, u10)(a))                               \
  X(kelvin, 1, alike,       linear,  a)

// Stand-ins that lose up to three digits; see `with_fast_functions`.
#define ERRPROP_QUICK_FUNCTIONS(X)                                                        \
  X(quick_log,   1, number, curved, quick_log(a))                                         \
  X(quick_log10, 1, number, curved, quick_log(a) * 0.434294481903251827651)               \
  X(quick_exp,   1, number, curved, quick_exp(a))                                         \
  X(quick_pow,   3, power,  curved, quick_pow(a, b, c))                                   \
  X(quick_sin,   1, number, curved, SLEEF(sin, u35)(a))                                   \
  X(quick_cos,   1, number, curved, SLEEF(cos, u35)(a))                                   \
  X(quick_tan,   1, number, curved, SLEEF(tan, u35)(a))
// clang-format on

#define ERRPROP_OPERATIONS(X) ERRPROP_OPERATORS(X) ERRPROP_FUNCTIONS(X) ERRPROP_QUICK_FUNCTIONS(X)

namespace errprop {

enum class Op : std::uint8_t {
#define X(name, ...) name,
  ERRPROP_OPERATIONS(X)
#undef X
  // The leaves of a formula, which have no kernel:
  input,
  constant,
  anchor,    // the value that an angle had at the stated inputs
  variable,  // of an equation or an integral, which only its routine evaluates
};

inline constexpr std::size_t operation_count = static_cast<std::size_t>(Op::input);

enum class DimensionRule : std::uint8_t {
  alike,    // operands of one dimension give that dimension
  compare,  // operands of one dimension give a pure number
  number,   // pure numbers only
  choice,   // a pure number picks one of two alike
  product,
  quotient,
  power,
  square_root,
  cube_root,
};

enum class Form : std::uint8_t { linear, kinked, curved, stepped };

struct Operation {
  const char* name;
  std::size_t operands;
  DimensionRule rule;
  Form form;
};

inline constexpr Operation operations[] = {
#define X(name, operands, rule, form, value) {#name, operands, DimensionRule::rule, Form::form},
    ERRPROP_OPERATIONS(X)
#undef X
};

inline constexpr Op identity = Op::kelvin;

/// The operations between these are called by name.
inline constexpr Op first_function = Op::sqrt;
inline constexpr auto functions_end = static_cast<std::size_t>(Op::quick_log);

constexpr const Operation& about(Op op) { return operations[static_cast<std::size_t>(op)]; }
constexpr bool is_leaf(Op op) { return op >= Op::input; }

}  // namespace errprop
