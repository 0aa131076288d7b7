#pragma once

#include <memory>
#include <span>
#include <vector>

#include "distribution/families.hpp"
#include "distribution/pdf.hpp"
#include "simd/buffer.hpp"

namespace errprop {

/// A distribution's quantile as a function of the standard normal variate z with the same
/// probability. In z every distribution is smooth far into its tails, so a few hundred cubics hold
/// it, and a draw from any distribution costs the same. Correlation, which acts on z, needs nothing
/// more.
class QuantileCurve {
 public:
  enum class Extent {
    draws,  ///< to 6.5σ, just beyond the farthest variate
    tails,  ///< to 13σ, for events far rarer than any draw
  };
  explicit QuantileCurve(Pdf pdf, Extent extent = Extent::draws);

  /// Beyond its reach it goes straight on, as far as the support allows.
  double operator()(double z) const;
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] const Pdf& pdf() const { return pdf_; }
  /// Whether its density is the same all over its support, so that a draw needs no curve.
  [[nodiscard]] bool is_uniform() const { return is_uniform_; }
  [[nodiscard]] simd::Cubics cubics() const;
  [[nodiscard]] std::span<const double> coefficients() const { return coefficients_; }

 private:
  Pdf pdf_;
  double reach_;
  bool is_uniform_ = true;
  simd::Array coefficients_;
};

using Curve = std::shared_ptr<const QuantileCurve>;

/// Curves that many inputs share, made once.
Curve shape_curve(const Shape& shape);
Curve student_curve(double dof);
Curve student_scale_curve(double dof);

/// How one standard normal variate becomes a draw: through the curve, if any, then the placement.
struct Variate {
  simd::Placement placement;
  Curve curve;

  double operator()(double z) const;
  [[nodiscard]] bool is_normal() const { return !curve && placement.below == placement.above; }

  struct Moments {
    double mean;
    double sd;
  };
  [[nodiscard]] Moments moments() const;

  /// The first coefficients of the standardised variate's series in orthonormal Hermite
  /// polynomials, from degree 1. Their squares add up to 1.
  [[nodiscard]] std::vector<double> hermite_series() const;
};

}  // namespace errprop
