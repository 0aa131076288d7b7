#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "base/quad.hpp"
#include "base/text.hpp"
#include "errprop/error.hpp"
#include "formula/construct.hpp"
#include "formula/reduction.hpp"
#include "simd/operations.hpp"

namespace errprop {

/// One step of a formula in postfix order.
struct Term {
  /// `Op::constant` for a number; `Op::input` for a name or a quantity; `Op::variable` for a name
  /// that a function, a root or an integral binds; `Op::routine` for a construct that is called.
  Op op;
  Real value;
  std::string_view text;                  ///< the part of the formula whose value this is
  Reduction reduction = Reduction::none;  ///< whose op is the identity
  std::size_t arguments = 0;              ///< of that, or of a construct
  Construct construct = Construct::none;

  [[nodiscard]] std::size_t operands() const {
    return reduction != Reduction::none || op == Op::routine ? arguments
           : is_leaf(op)                                     ? 0
                                                             : about(op).operands;
  }
  /// Whether it stands for something that is defined outside the formula.
  [[nodiscard]] bool is_reference() const {
    return op == Op::input || construct == Construct::call;
  }
  [[nodiscard]] std::string_view name() const {
    return construct == Construct::call ? text.substr(0, name_length(text)) : text;
  }
};

/// A root or an integral has four operands: its two limits, its binding, and then its formula.
using Expression = std::vector<Term>;

/// Make each use of a name in some terms a variable. Returns whether there is one.
bool bind_variable(std::span<Term> terms, std::string_view name);

/// Parse `formula.part`. The terms are views into it.
Expression parse_expression(Spot formula);

}  // namespace errprop
