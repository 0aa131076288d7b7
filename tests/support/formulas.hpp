#pragma once

// Random formulas that can evaluate and differentiate themselves, with none of errprop's code.

#include <cmath>
#include <span>

#include "model/model.hpp"
#include "support/jobs.hpp"

namespace errprop::test {

/// A value with its exact partials in two directions a and b, in extended precision.
struct Jet {
  long double f = 0;
  long double a = 0;
  long double b = 0;
  long double ab = 0;
};

class RandomFormula {
 public:
  /// In the inputs x0, x1, … up to `inputs`.
  RandomFormula(Dice& dice, std::size_t inputs, int depth);

  /// A function of one input over the sum of all.
  static RandomFormula share_of_sum(Dice& dice, std::size_t inputs);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double operator()(std::span<const double> x) const;
  /// In any precision, with `apply(i, x)` for sqrt, exp, ln, sin, cos, atan, x² and x^1.25.
  template <typename T, typename Apply>
  T evaluate(const std::vector<T>& x, Apply apply) const {
    if (operands_.empty()) return constant_ != 0 ? T(constant_) : x[choice_];
    const T a = operands_[0].evaluate(x, apply);
    if (operands_.size() == 1) return apply(choice_, a);
    const T b = operands_[1].evaluate(x, apply);
    return choice_ == 0 ? T(a + b) : choice_ == 1 ? T(a - b) : choice_ == 2 ? T(a * b) : T(a / b);
  }
  /// Along inputs `a` and `b`.
  [[nodiscard]] Jet jet(std::span<const double> x, std::size_t a, std::size_t b) const;

 private:
  RandomFormula(std::size_t choice, std::vector<RandomFormula> operands)
      : choice_(choice), operands_(std::move(operands)) {}

  std::size_t choice_;  ///< of the input, the function or the operator
  double constant_ = 0;
  std::vector<RandomFormula> operands_;
};

/// A formula in x0, x1, … as a model whose inputs have those numbers.
Model model_of(const std::string& formula, std::size_t inputs);

}  // namespace errprop::test
