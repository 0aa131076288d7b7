#pragma once

#include <functional>
#include <span>
#include <vector>

#include "errprop/report.hpp"

namespace errprop {

/// A distribution, given by its density alone. That is all that Monte Carlo needs: one numerical
/// inversion serves every family, and so bounds and priors, which only change the density.
struct Pdf {
  /// Sets each `log_density[i]` for `x[i]`, up to a constant. NaN counts as no density.
  using LogDensity = std::function<void(std::span<const double> x, std::span<double> log_density)>;

  LogDensity log_density;
  Interval support{-infinity, infinity};
  std::vector<double> landmarks;  ///< its modes and corners
  double scale = 1;               ///< about its width

  /// The posterior under a flat prior between the bounds.
  [[nodiscard]] Pdf cut(Interval bounds) const;
  /// The posterior under a prior flat in the logarithm.
  [[nodiscard]] Pdf with_log_prior() const;
  /// The distribution of offset + factor·x.
  [[nodiscard]] Pdf placed(double offset, double factor) const;
};

template <typename Function>
Pdf::LogDensity pointwise(Function function) {
  return [function](std::span<const double> x, std::span<double> log_density) {
    for (std::size_t i = 0; i < x.size(); ++i) log_density[i] = function(x[i]);
  };
}

/// Two half-normals of equal weight that meet at `median`.
Pdf normal_pdf(double median, double below, double above);
Pdf student_pdf(double dof);
/// The distribution of √(ν/χ²), the common factor that turns correlated normals into a multivariate
/// t.
Pdf student_scale_pdf(double dof);

}  // namespace errprop
