#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "distribution/pdf.hpp"

namespace errprop {

struct Distribution {
  double value;  ///< as stated
  double u;
  double skewness = 0;  ///< for the second-order method
  double excess_kurtosis = 0;
  Pdf pdf;
};

/// A distribution that is written as a call, such as `uniform(a,b)`.
struct Family {
  std::string_view name;
  std::string_view parameters;  ///< as in the manual: "a,b"
  std::string_view requirement;
  bool (*is_valid)(const double* parameters);
  Distribution (*make)(const double* parameters);
  /// How many of its first parameters are places, which all move if the distribution does.
  std::size_t locations = 0;

  [[nodiscard]] std::size_t parameter_count() const;
};

std::span<const Family> families();

/// A distribution of half-width 1 about 0 that is written as a modifier, such as `,rect`.
struct Shape {
  std::string_view name;
  std::string_view full_name;
  Distribution (*make)();
};

std::span<const Shape> shapes();

}  // namespace errprop
