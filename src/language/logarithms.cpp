#include "language/logarithms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"

namespace errprop {
namespace {

/// ln 10, or Nernst's slope in volts or millivolts, to the digits that books give.
bool is_decimal_constant(const Term& term) {
  const double size = term.op == Op::constant ? term.value.value
                      : term.op == Op::input
                          ? read_number(term.text.substr(0, number_length(term.text))).value_or(0)
                          : 0;
  return (size >= 2.302 && size <= 2.303) || (size >= 0.059 && size <= 0.0592) ||
         (size > 59 && size <= 59.2);
}

/// The first `log` that is multiplied by 2.5, 5, 10 or 20, by itself or in a sum.
const Term* scaled_log(const Expression& terms) {
  struct Part {
    const Term* log = nullptr;
    bool is_scale = false;
  };
  std::vector<Part> stack;
  for (const Term& term : terms) {
    const double size = term.value.value;
    const std::size_t count = term.operands();
    const Part a = count == 0 ? Part{} : stack[stack.size() - count];
    const Part b = count < 2 ? Part{} : stack.back();
    const Term* log = a.log != nullptr ? a.log : b.log;
    if (term.op == Op::multiply && log != nullptr && (a.is_scale || b.is_scale)) return log;
    stack.resize(stack.size() - count);
    stack.push_back(term.op == Op::log ? Part{&term}
                    : term.op == Op::constant
                        ? Part{nullptr, size == 2.5 || size == 5 || size == 10 || size == 20}
                    : term.op == Op::negate                         ? a
                    : term.op == Op::add || term.op == Op::subtract ? Part{log}
                                                                    : Part{});
  }
  return nullptr;
}

}  // namespace

void refuse_decimal_log(const Statement& statement) {
  const Expression& terms = statement.expression;
  const auto first = std::ranges::find(terms, Op::log, &Term::op);
  if (first == terms.end()) return;
  const bool is_acidity =
      statement.name == "pH" || statement.name == "pOH" || statement.name.starts_with("pK");
  const Term* log =
      is_acidity || std::ranges::any_of(terms, is_decimal_constant) ? &*first : scaled_log(terms);
  if (log == nullptr) return;
  const Spot name = statement.spot(log->text.substr(0, name_length(log->text)));
  throw refusal(name, "this log could be decimal, as such formulas have it, or natural",
                {replacing(name, "log10", "for base 10"), replacing(name, "ln", "for base e")});
}

}  // namespace errprop
