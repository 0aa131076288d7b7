#pragma once

#include <vector>

#include "distribution/pdf.hpp"

namespace errprop {

/// The log of a share far below that of the rarest draw, 1e-10.
inline constexpr double below_any_draw = -32;

/// The cumulative distribution function of a density. The support is cut into pieces on
/// which the log density is all but straight, so that each piece is an exponential and inverts
/// exactly.
class Cumulative {
 public:
  /// Throws where the density has no finite, positive mass. `negligible` is the log of a share of
  /// the mass that needs no care.
  explicit Cumulative(const Pdf& pdf, double negligible = below_any_draw);

  struct Quantile {
    double x;
    double density;
  };
  /// The point that has probability `tail` below it, or above it if `upper`.
  [[nodiscard]] Quantile quantile(double tail, bool upper) const;

  /// Of the density as given, which needn't add up to 1.
  [[nodiscard]] double log_mass() const { return log_mass_; }

 private:
  struct Piece {
    double low;
    double high;
    double rise;  ///< of the log density from `low` to `high`
    double mass;
  };
  double log_mass_ = 0;
  std::vector<Piece> pieces_;
  // The mass through each piece, summed from each end so that both tails keep their digits.
  std::vector<double> from_below_;
  std::vector<double> from_above_;
};

}  // namespace errprop
