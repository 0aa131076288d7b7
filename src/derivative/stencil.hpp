#pragma once

// The derivatives of one operation, by central differences.
//
// The operation is evaluated 1, 2, 3 and 4 steps to each side, and the eight values are weighed so
// that all terms of its Taylor series up to the eighth power cancel but the one wanted. A step is
// about 1/128 of the operation's radius (derivative/radius.hpp). For 1/b at b = 2, that is 1/64;
// the slope -0.25 then comes out with a truncation error near 1e-15, and a rounding error near
// 1e-14.
//
// It fails where the radius is 0 or only a few hundred doubles wide, as for sin(1e15).

#include <array>

#include "simd/buffer.hpp"
#include "simd/operations.hpp"

namespace errprop {

class Stencil {
 public:
  /// For up to `width` points at a time: 1, or a multiple of `simd::lanes`.
  explicit Stencil(std::size_t width) : rows_(array_count, points * width) {}

  struct Operation {
    Op op;
    std::array<const double*, 2> operands;
    const double* value;
    std::size_t size;
  };

  /// Arrays to fill. A derivative is NaN where there is none, and 0 where it is within its error.
  struct Derivatives {
    double* first;
    double* first_error;
    double* second;
    double* second_error;
  };

  /// Along one operand.
  void difference(const Operation& operation, std::size_t operand, const Derivatives& out);

  /// Only the first of those, to about 12 digits, for more than one point at a time. It is left as
  /// it is found.
  void slope(const Operation& operation, std::size_t operand, double* out);

  /// ∂²/∂a∂b, given the second derivative along each. Differences on the diagonal hold all three.
  void cross_difference(const Operation& operation, const double* along_a, const double* along_b,
                        double* out);

 private:
  static constexpr std::size_t points = 8;
  enum Array : std::size_t { moved, steps = 2, values = 4, array_count };

  template <std::size_t count>
  void place(const Operation& operation, std::size_t operand);
  /// At the nearest `count` points.
  template <std::size_t count = points>
  void evaluate(const Operation& operation, std::array<bool, 2> moves);

  simd::Rows rows_;
};

}  // namespace errprop
