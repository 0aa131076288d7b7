#pragma once

#include "model/input.hpp"

namespace errprop {

/// What is known of a parameter before the fit, as one more residual.
class Prior {
 public:
  explicit Prior(const Input& input);

  [[nodiscard]] bool is_normal() const { return is_normal_; }
  [[nodiscard]] double centre() const { return centre_; }
  /// Just inside the support, where the density is finite.
  [[nodiscard]] Interval range() const { return range_; }
  [[nodiscard]] double log_density(double x) const;
  /// Its square is twice the fall of the log density from its top: (x − μ)/σ for a normal.
  [[nodiscard]] double residual(double x) const;
  [[nodiscard]] double residual_slope(double x) const;
  /// −(log density)″, or 0 where that is negative.
  [[nodiscard]] double curvature(double x) const;

 private:
  bool is_normal_;
  Pdf pdf_;
  double log_mass_ = 0;
  Interval range_;
  double centre_;
  double width_;
  double top_;
};

}  // namespace errprop
