#pragma once

#include <numeric>

namespace errprop {

/// Where `holds` ends, between a point where it does and one where it doesn't: the last point at
/// which it holds, to 2⁻⁶⁴ of their distance.
template <typename Holds>
double bisect(double inside, double outside, Holds holds) {
  for (int step = 0; step < 64; ++step) {
    const double middle = std::midpoint(inside, outside);
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

}  // namespace errprop
