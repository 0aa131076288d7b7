#include "montecarlo/design_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "formula/noise.hpp"

namespace errprop {
namespace {

using simd::block;

/// Points along a ray, and then between the two on either side of the edge.
constexpr std::size_t ray_points = 24;
constexpr double difference_step = 1e-4;
/// A plane describes the margin no farther than this, where no ray confirms it.
constexpr double longest_step = 3;
/// The draws about a point have a σ of 1, so it needn't be exact, nor have a neighbour nearer than
/// this.
constexpr double settled_step = 0.02;
constexpr double same_point = 1;
constexpr std::size_t most_rounds = 12;

/// Starts in arbitrary directions, for each dimension past the first, and at most.
constexpr std::size_t arbitrary_starts = 4;
constexpr std::size_t most_arbitrary_starts = 24;
/// Starts times dimensions, which the time goes by.
constexpr std::size_t most_effort = 1 << 14;
/// A point with less than e to this power of the likeliest one's density adds nothing.
constexpr double least_log_density = -12;

/// Wide draws are widened by this factor until this share of them meets the event. Were it more,
/// one way to the event would often hide another.
constexpr double widening = 1.25;
constexpr double ample_hits = 0.1;
/// The hunt ends after this many hits in a row that show nothing new, and this many more for each
/// known point: one in a thousand alike is then missed once in e^12 times.
constexpr std::size_t patience = 300;
constexpr std::size_t patience_a_point = 12;
/// A descent that ends at a known point counts as this many such hits, for its cost.
constexpr std::size_t cost_of_a_descent = 8;
constexpr std::size_t most_wide_blocks = 2000;

double dot(const NormalPoint& a, const NormalPoint& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

NormalPoint combined(double p, NormalPoint a, double q, const NormalPoint& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = p * a[i] + q * b[i];
  return a;
}

NormalPoint scaled(double factor, const NormalPoint& a) { return combined(factor, a, 0, a); }

double distance(const NormalPoint& a, const NormalPoint& b) {
  return length_of(combined(1, a, -1, b));
}

/// The margin near some point, as slope·(normal·z − offset).
struct Plane {
  NormalPoint normal;
  double offset;
  double slope;
};

/// By Hildreth's method: each plane in turn pushes the point out to itself, or takes back its push.
NormalPoint nearest_beyond(const std::vector<Plane>& planes) {
  constexpr int sweeps = 30;
  NormalPoint z(planes[0].normal.size());
  std::vector<double> pushes(planes.size());
  for (int sweep = 0; sweep < (planes.size() == 1 ? 1 : sweeps); ++sweep) {
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const double push = std::max(planes[i].offset - dot(planes[i].normal, z), -pushes[i]);
      pushes[i] += push;
      z = combined(1, std::move(z), push, planes[i].normal);
    }
  }
  return z;
}

class Search {
 public:
  Search(Drawer& margin, double reach, std::size_t most)
      : margin_(margin),
        reach_(reach),
        most_(most),
        count_(margin.dimensions().size()),
        normals_(count_) {
    std::fill_n(normals_[0], count_ * block, 0.0);
  }

  DesignPoints run(bool is_kinked) {
    if (count_ == 0) return {};
    descend(NormalPoint(count_), false);
    const std::size_t arbitrary = std::min(arbitrary_starts * (count_ - 1), most_arbitrary_starts);
    const std::size_t starts =
        std::min(2 * count_ + arbitrary, std::max(most_effort / count_, arbitrary));
    for (std::size_t start = 0; start < starts && found_.size() < most_; ++start) {
      NormalPoint direction(count_);
      for (std::size_t i = 0; start < arbitrary && i < count_; ++i)
        direction[i] = arbitrary_weight(start, i);
      if (start >= arbitrary) direction[(start - arbitrary) / 2] = start % 2 == 0 ? 1 : -1;
      const std::optional<NormalPoint> edge = crossing(direction, reach_);
      if (edge || count_ > 1)
        descend(edge ? *edge : scaled(longest_step / length_of(direction), direction),
                edge.has_value());
    }
    if (count_ > 1 && !found_.empty() && (is_kinked || found_.size() > 2)) hunt();
    const bool is_cut_short = found_.size() >= most_;
    std::ranges::stable_sort(found_, {}, length_of);
    const double least = found_.empty() ? 0 : dot(found_[0], found_[0]);
    std::erase_if(
        found_, [&](const NormalPoint& z) { return (least - dot(z, z)) / 2 < least_log_density; });
    return {std::move(found_), is_cut_short};
  }

 private:
  /// Those of one block of draws that are `width` times too wide, which meet the event.
  std::vector<NormalPoint> wide_hits(std::uint64_t index, double width) {
    for (std::size_t i = 0; i < count_; ++i)
      simd::kernels().place_normals(normals_[i], normal_block({Sampler::random, 0, 1}, i, 0, index),
                                    {0, width, width});
    margin_.evaluate(normals_);
    std::vector<NormalPoint> hits;
    for (std::size_t k = 0; k < block; ++k) {
      if (!(margin_.all(0)[k] > 0)) continue;
      NormalPoint& hit = hits.emplace_back(count_);
      for (std::size_t i = 0; i < count_; ++i) hit[i] = normals_[i][k];
    }
    return hits;
  }

  /// Whether it lies beyond the plane of a known point, so that the draws about that one reach it.
  [[nodiscard]] bool is_explained(const NormalPoint& z) const {
    return std::ranges::any_of(found_, [&](const NormalPoint& known) {
      const double length = length_of(known);
      return dot(known, z) > length * (length - settled_step);
    });
  }

  void hunt() {
    double width = widening;
    const double widest = length_of(std::ranges::min(found_, {}, length_of));
    std::size_t idle = 0;
    for (std::uint64_t index = 0; index < most_wide_blocks; ++index) {
      const std::vector<NormalPoint> hits = wide_hits(index, width);
      if (static_cast<double>(hits.size()) < ample_hits * block && width < widest)
        width *= widening;
      idle += hits.empty() ? cost_of_a_descent : 0;
      for (const NormalPoint& hit : hits) {
        ++idle;
        if (found_.size() >= most_ || is_explained(hit)) continue;
        const std::size_t known = found_.size();
        descend(crossing(hit, length_of(hit)).value_or(hit), true);
        idle = found_.size() > known ? 0 : idle + cost_of_a_descent;
      }
      if (found_.size() >= most_ || idle > patience + patience_a_point * found_.size()) return;
    }
  }

  /// The first point of the event along a ray from the origin.
  std::optional<NormalPoint> crossing(const NormalPoint& direction, double reach) {
    const double length = length_of(direction);
    if (!(length > 0)) return std::nullopt;
    Interval span{0, reach};
    for (int pass = 0; pass < 2; ++pass) {
      const double step = (span.high - span.low) / ray_points;
      for (std::size_t i = 0; i < count_; ++i) {
        for (std::size_t k = 0; k < ray_points; ++k)
          normals_[i][k] = (span.low + static_cast<double>(k + 1) * step) * direction[i] / length;
      }
      margin_.evaluate(normals_, ray_points);
      const double* values = margin_.all(0);
      const auto first = static_cast<double>(
          std::find_if(values, values + ray_points, [](double m) { return m > 0; }) - values);
      if (first == ray_points && pass == 0) return std::nullopt;
      if (first < ray_points) span = {span.low + first * step, span.low + (first + 1) * step};
    }
    return scaled(span.high / length, direction);
  }

  /// Nullopt where the margin is flat, or has no value.
  std::optional<Plane> tangent_at(const NormalPoint& z, double& value) {
    NormalPoint gradient(count_);
    for (std::size_t first = 0; first < count_; first += block - 1) {
      const std::size_t size = std::min(block - 1, count_ - first);
      for (std::size_t i = 0; i < count_; ++i) std::fill_n(normals_[i], size + 1, z[i]);
      for (std::size_t k = 0; k < size; ++k) normals_[first + k][k + 1] += difference_step;
      margin_.evaluate(normals_, size + 1);
      value = margin_.all(0)[0];
      for (std::size_t k = 0; k < size; ++k)
        gradient[first + k] = (margin_.all(0)[k + 1] - value) / difference_step;
    }
    const double largest = std::abs(std::ranges::max(gradient, {}, size_of<double>));
    gradient = scaled(1 / largest, gradient);  // so that its squares stay in range
    const double length = length_of(gradient);
    if (!std::isfinite(length)) return std::nullopt;
    const NormalPoint normal = scaled(1 / length, gradient);
    return Plane{normal, dot(normal, z) - value / largest / length, largest * length};
  }

  void descend(NormalPoint z, bool is_on_edge) {
    std::optional<NormalPoint> best;
    std::vector<Plane> planes;
    const double start = length_of(z);
    for (std::size_t round = 0; round < most_rounds + std::min(count_, most_rounds); ++round) {
      if (is_on_edge && (!best || length_of(z) < length_of(*best))) best = z;
      if (is_known(z)) return;
      double value = 0;
      const std::optional<Plane> plane = tangent_at(z, value);
      if (!plane) break;
      // A plane that lies below the margin here belongs to a part that bends the other way.
      std::erase_if(planes, [&](const Plane& old) {
        return dot(old.normal, z) - old.offset < value / old.slope - difference_step;
      });
      planes.push_back(*plane);
      const NormalPoint target = nearest_beyond(planes);
      const double step = distance(target, z);
      // An event may be too narrow for any ray to hit.
      if (step < settled_step && length_of(z) <= reach_ &&
          (!best || length_of(z) < length_of(*best)))
        best = z;
      if (step < settled_step || (is_on_edge && count_ == 1 && step < same_point)) break;
      const std::optional<NormalPoint> edge = crossing(target, reach_);
      is_on_edge = edge && distance(*edge, z) > settled_step / 2;
      if (edge && !is_on_edge && (!best || length_of(*edge) < length_of(*best))) best = edge;
      const double share = std::min(1.0, longest_step / step);
      z = is_on_edge ? *edge : combined(1 - share, z, share, target);
      if (length_of(z) > std::max(reach_, start) + longest_step) break;
    }
    if (best && length_of(*best) <= reach_ && !is_known(*best)) found_.push_back(*std::move(best));
  }

  [[nodiscard]] bool is_known(const NormalPoint& z) const {
    return std::ranges::any_of(
        found_, [&](const NormalPoint& known) { return distance(known, z) < same_point; });
  }

  Drawer& margin_;
  double reach_;
  std::size_t most_;
  std::size_t count_;
  simd::Rows normals_;
  std::vector<NormalPoint> found_;
};

}  // namespace

double length_of(const NormalPoint& z) { return std::sqrt(dot(z, z)); }

DesignPoints design_points(Drawer& margin, bool is_kinked, double reach, std::size_t most) {
  return Search(margin, reach, most).run(is_kinked);
}

}  // namespace errprop
