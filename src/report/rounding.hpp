#pragma once

// Rounding for people. It works on a number's shortest decimal form, half away from zero, so 2.675
// gives 2.68 whatever its binary value, and it prints neither -0 nor a digit that a double lacks.

#include <string>

#include "errprop/report.hpp"

namespace errprop {

/// How the figures of one result are written: all to one decimal place, with one power of ten.
class Rounding {
 public:
  /// For `value` ± `u`, with `digits` significant digits of u (or `pdg_digits`).
  Rounding(double value, double u, int digits);

  /// The same power of ten, with more or fewer places.
  [[nodiscard]] Rounding finer(int places) const;

  /// Without the places that lie beyond the first digit of `error`.
  [[nodiscard]] Rounding no_finer_than(double error) const;

  /// `x` over the power of ten, without that.
  [[nodiscard]] std::string mantissa(double x) const;
  /// "e-7", or nothing.
  [[nodiscard]] std::string suffix() const;
  [[nodiscard]] std::string operator()(double x) const;
  /// An uncertainty as it stands in the parentheses of 5.00(56).
  [[nodiscard]] std::string concise(double u) const;

  [[nodiscard]] int exponent() const { return exponent_; }

 private:
  int place_ = 0;  ///< the power of ten of the last digit
  int exponent_ = 0;
  bool is_exact_;
};

/// A number on its own, to some significant digits.
std::string significant(double x, int digits);

}  // namespace errprop
