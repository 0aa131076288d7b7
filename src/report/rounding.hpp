#pragma once

// Rounding for people. It works on a number's shortest decimal form, half away from zero, so 2.675
// gives 2.68 whatever its binary value, and it prints neither -0 nor a digit that a double lacks.

#include <string>

#include "errprop/report.hpp"

namespace errprop {

/// How the figures of one result are written: all to one decimal place, with one power of ten.
class Rounding {
 public:
  /// For `value` ± `u`, with `digits` significant digits of u (or `pdg_digits`). The value, and
  /// each
  /// `place`, are measured from `origin`.
  Rounding(double value, double u, int digits, Origin origin = {});

  /// The same power of ten, with more or fewer places.
  [[nodiscard]] Rounding finer(int places) const;

  /// Without the places that lie beyond the first digit of `error`.
  [[nodiscard]] Rounding no_finer_than(double error) const;

  /// An uncertainty, raised to the next number that these places can hold.
  [[nodiscard]] double up(double u) const;

  /// `x` over the power of ten, without that.
  [[nodiscard]] std::string mantissa(double x) const;
  /// "e-7", or nothing.
  [[nodiscard]] std::string suffix() const;
  [[nodiscard]] std::string operator()(double x) const;
  /// Likewise for a value, or the end of an interval.
  [[nodiscard]] std::string place_mantissa(double x) const;
  [[nodiscard]] std::string place(double x) const;
  /// An uncertainty as it stands in the parentheses of 5.00(56).
  [[nodiscard]] std::string concise(double u) const;

  [[nodiscard]] int exponent() const { return exponent_; }

 private:
  [[nodiscard]] std::string written(double x, Origin origin) const;

  Origin origin_;
  int place_ = 0;  ///< the power of ten of the last digit
  int exponent_ = 0;
  bool is_exact_;
};

/// origin + x for a script, to a millionth of `u`.
std::string full_text(double x, double u, Origin origin);

/// A number on its own, to some significant digits.
std::string significant(double x, int digits);

}  // namespace errprop
