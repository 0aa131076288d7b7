#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/quad.hpp"
#include "errprop/error.hpp"
#include "formula/reduction.hpp"
#include "simd/operations.hpp"

namespace errprop {

/// One step of a formula in postfix order.
struct Term {
  /// `Op::constant` for a number; `Op::input` for a name or a quantity.
  Op op;
  Real value;
  std::string_view text;                  ///< the part of the formula whose value this is
  Reduction reduction = Reduction::none;  ///< whose op is the identity
  std::size_t arguments = 0;              ///< of that

  [[nodiscard]] std::size_t operands() const {
    return reduction != Reduction::none ? arguments : is_leaf(op) ? 0 : about(op).operands;
  }
};

using Expression = std::vector<Term>;

/// Parse `formula.part`. The terms are views into it.
Expression parse_expression(Spot formula);

}  // namespace errprop
