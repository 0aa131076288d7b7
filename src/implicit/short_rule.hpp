#pragma once

#include "implicit/body.hpp"

namespace errprop {

/// One Gauss–Lobatto rule of nine nodes across the whole range, which is all that the draws of most
/// integrals need. It is trusted only where it has matched the adaptive integral at the stated
/// inputs.
template <typename T>
class ShortRule {
 public:
  explicit ShortRule(Body<T>& body);

  /// `roughness` is the size of the highest terms of the polynomial through the samples, over that
  /// of the formula. It is infinite where a part comes near zero.
  void run(Arguments<T> arguments, std::size_t n, T* values, T* roughness);

 private:
  Body<T>* body_;
  simd::RowsOf<T> samples_;  ///< of the formula, and then of each part
};

}  // namespace errprop
