#pragma once

#include <vector>

#include "montecarlo/design_points.hpp"

namespace errprop {

/// Where to draw standard normals from, so that a rare event becomes a common one. Part of each
/// block comes from unit normals about the design points. The rest comes from one normal
/// whose mean and covariance are fitted to the event, and which covers what lies between those
/// points, as on the sphere of a sum of squares.
class Proposal {
 public:
  explicit Proposal(std::vector<NormalPoint> centres);

  /// Fill a block of normals. Each point has the weight that undoes its being drawn here.
  void draw(const Stream& stream, std::size_t replicate, std::uint64_t index, simd::Rows& normals,
            double* weights);

  /// Fit it to whole blocks of its own points, which lie one after the other, with new weights.
  void adapt(const std::vector<double>& points, const std::vector<double>& weights);

  /// Whether the fitted part has taken over from the centres.
  [[nodiscard]] bool is_on_ridge() const { return centres_.empty(); }

  /// Rough nanoseconds a point.
  [[nodiscard]] double cost() const;

 private:
  /// The first column of a row of the covariance that is kept.
  [[nodiscard]] std::size_t first_in(std::size_t row) const { return is_full_ ? 0 : row; }
  [[nodiscard]] std::size_t at(std::size_t row, std::size_t column) const {
    return is_full_ ? row * size_ + column : row;
  }
  void add_scatter(const double* point, double weight);
  void factor();
  void share_out(double to_centres);
  void weigh(const simd::Rows& normals, double* weights);

  std::size_t size_;
  bool is_full_;  ///< else the covariance is diagonal
  std::vector<NormalPoint> centres_;
  std::vector<std::vector<std::size_t>> axes_;  ///< along which each centre lies off the origin
  std::vector<double> shares_;                  ///< of the centres, by their densities
  std::size_t fitted_count_ = simd::block;
  NormalPoint mean_;
  std::vector<double> covariance_;
  std::vector<double> factor_;
  simd::Rows plain_;  ///< by dimension, and then two spare rows
};

}  // namespace errprop
