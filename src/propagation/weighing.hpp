#pragma once

// The weights of a mean, and the test of whether its terms agree.

#include <span>
#include <vector>

#include "errprop/error.hpp"
#include "errprop/report.hpp"
#include "formula/reduction.hpp"

namespace errprop {

struct Weighing {
  std::vector<double> weights;  ///< which add up to 1
  Average average;
  /// The uncertainty of the mean that the terms' own don't give: that of a consensus, or where they
  /// have none, that of their scatter.
  double added_u = 0;
  double added_dof = infinity;
  double scatter_u = undefined;  ///< what the scatter gives in place of their own
};

/// `covariance` is that of the values' own errors, by rows; or its diagonal, where there is no
/// more.
Weighing weigh(Reduction kind, Spot spot, std::span<const double> values,
               std::span<const double> covariance);

/// For a term whose weight would be infinite.
Error unweighable(Reduction kind, Spot spot);

/// From the terms' χ², or NaN.
Average average_of(std::size_t n, double chi2);

/// For a mean of which some terms are exact: its scatter beside the sum of the terms' variances.
Average unweighed_average(std::size_t n, double scatter_u, double variances);

/// Tell a result of an average that it rests on. `slope` is that of the result in it.
void add_average(Result& result, const Weighing& weighing, Spot spot, double slope, bool is_only);

}  // namespace errprop
