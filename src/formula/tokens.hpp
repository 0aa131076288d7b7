#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/quad.hpp"
#include "errprop/error.hpp"
#include "formula/construct.hpp"
#include "formula/reduction.hpp"
#include "simd/operations.hpp"

namespace errprop {

struct Token {
  enum class Kind : std::uint8_t {
    number,
    name,
    quantity,  // `10cm`, or `(10±1)` with its parentheses
    function,
    sign,  // a minus before an operand
    infix,
    open,
    close,
    comma,
  };
  Kind kind;
  std::string_view text;      ///< as the user wrote it
  std::string_view spelling;  ///< as muparser knows it
  Real value;
  Op op = Op::constant;  ///< of a function
  Reduction reduction = Reduction::none;
  Construct construct = Construct::none;
};

/// The tokens of the formula in `formula.part`. What isn't well formed is refused here, where the
/// spot and the likely fix are known.
std::vector<Token> tokenize(Spot formula);

/// The function of this name, or `Op::constant`.
Op find_function(std::string_view name);

/// Whether the language has a function of this name, of any kind.
bool is_built_in(std::string_view name);

/// min, max and hypot take any number of operands.
constexpr bool is_variadic(Op op) { return op == Op::min || op == Op::max || op == Op::hypot; }

/// Bytes in the number with a unit, such as `9.81m/s^2`, that starts `text`; else 0.
std::size_t literal_length(std::string_view text);

/// Bytes in the `±`, `+-` or `+/-` that starts `text`; else 0.
std::size_t plus_minus_length(std::string_view text);

}  // namespace errprop
