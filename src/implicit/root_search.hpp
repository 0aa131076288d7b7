#pragma once

#include "implicit/panels.hpp"

namespace errprop {

template <typename T>
struct Root {
  std::uint32_t point;
  T x;
  T spacing;      ///< from it to a sample nearby that has a value, on either side
  int direction;  ///< the sign of the formula's slope; 0 where it only touches zero
};

/// Finds every root between the limits. It samples the range until the formula is resolved, narrows
/// down each change of sign, and looks into each dip for a pair of roots between two samples.
template <typename T>
class RootSearch {
 public:
  explicit RootSearch(Body<T>& body) : body_(&body), sampler_(body) {}

  /// In the order of the points, and for each from low to high. A double root is there twice.
  const std::vector<Root<T>>& run(Arguments<T> arguments, std::span<const std::uint32_t> points);

  /// Of the last run: the points whose formula was too wild to be resolved, and the places where a
  /// sign changes at a pole or a jump.
  std::vector<std::uint32_t> unresolved;
  std::vector<T> leaps;

 private:
  struct Sample {
    T x;
    T f;
  };
  struct Bracket {
    std::uint32_t point;
    Sample low;
    Sample high;
    std::array<T, 2> samples{low.x, high.x};  ///< where it started
    T small = 0;  ///< what the formula must come down to, for this to be a root
  };

  void take_samples(std::span<const std::uint32_t> points);
  [[nodiscard]] bool is_resolved(std::size_t k, const Panel<T>& panel);
  void find_brackets(std::uint32_t point);
  void look_into_dip(std::uint32_t point, Sample before, Sample after, T small);
  void narrow(std::span<Bracket> brackets);
  [[nodiscard]] bool is_steep_root(Sample low, Sample high, std::uint32_t point) const;

  Body<T>* body_;
  PanelSampler<T> sampler_;
  Arguments<T> arguments_;
  std::vector<std::vector<Sample>> samples_;  ///< by point
  std::vector<Bracket> brackets_;
  std::vector<Root<T>> roots_;
};

}  // namespace errprop
