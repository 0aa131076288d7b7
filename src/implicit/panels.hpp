#pragma once

// Samples of a formula across a range, for quadrature and for the search for roots.
//
// No rule that sees only the formula's values can find a narrow peak between its nodes. But such a
// peak lies where some part of the formula comes near zero, as the exponent of a Gaussian does, and
// that part is itself smooth. So a panel is split until each part is resolved where it is least.

#include <array>
#include <optional>
#include <vector>

#include "implicit/body.hpp"

namespace errprop {

/// How far a part may move between nearby samples, on top of its own size.
constexpr double reach_of(Routine::Part part) { return part == Routine::Part::exponent ? 4 : 0; }

/// The lowest and highest of `count` samples of one point, which lie a block apart.
template <std::size_t count, typename T>
std::pair<T, T> range_of_samples(const T* first) {
  T lowest = *first;
  T highest = lowest;
#pragma GCC unroll 17
  for (std::size_t j = 1; j < count; ++j) {
    lowest = std::min(lowest, first[j * simd::block]);
    highest = std::max(highest, first[j * simd::block]);
  }
  return {lowest, highest};
}

/// Whether a part that keeps between these across a panel comes near zero nowhere in it.
template <typename T>
bool is_calm_between(T lowest, T highest, T reach) {
  constexpr double calm_factor = 8;
  return highest - lowest < calm_factor * (reach + std::max<T>(std::max<T>(lowest, -highest), 0));
}

/// A stretch of the range of one point.
template <typename T>
struct Panel {
  std::uint32_t point;
  T low;
  T high;
  T range = high - low;  ///< that of the first panel that it came from
  /// Unless `scale` is 0, a place t stands for origin + scale/t, which reaches infinity.
  T origin = 0;
  T scale = 0;
  /// −1 or 1 where its nodes crowd as s² towards its low or high end. That makes √x smooth.
  double crowding = 0;
  T parent_roughness = endless<T>;

  [[nodiscard]] T width() const { return high - low; }
  /// Whether it is too narrow to be split.
  [[nodiscard]] bool is_finest() const;
};

/// Where to split a panel, and which of its ends are singular.
template <typename T>
struct Split {
  T at;
  bool is_needed = false;  ///< since it may hide a feature
  std::array<bool, 2> singular_ends{};

  void add_halves(const Panel<T>& whole, std::vector<Panel<T>>& panels) const;
};

/// Evaluates up to a block of panels: at their ends, and at the 15 Gauss–Kronrod nodes between.
template <typename T>
class PanelSampler {
 public:
  static constexpr std::size_t samples = 17;

  explicit PanelSampler(Body<T>& body);

  void run(Arguments<T> arguments, std::span<const Panel<T>> panels, bool with_noise);

  /// Of sample j in panel k.
  [[nodiscard]] T x(std::size_t j, std::size_t k) const;
  T& value(std::size_t j, std::size_t k) { return values_[j][k]; }
  /// |dx| for a step across the whole panel.
  [[nodiscard]] T stretch(std::size_t j, std::size_t k) const { return stretches_[j][k]; }
  /// Whether a part of the formula has left the range of its numbers there, or is about to.
  [[nodiscard]] bool overflows(std::size_t j, std::size_t k) const;

  /// Whether all its samples are finite, and no part comes near zero in it.
  [[nodiscard]] bool is_calm(std::size_t k) const { return sums_[unrest][k] == 0; }
  /// Whether the formula or a part is not finite at some sample.
  [[nodiscard]] bool has_gaps(std::size_t k) const { return sums_[gap][k] != 0; }
  [[nodiscard]] Split<T> split_of(std::size_t k) const;

  enum Sum : std::size_t { kronrod, gauss, size, spread, noise, unrest, gap, sum_count };
  /// Integrate each panel by the two rules, and likewise |f| and its rounding.
  void add_up();
  /// The integral and its error, if the formula is a power of the distance from a singular end at 0
  /// or at infinity. That serves for what is left where no panel can be finer.
  [[nodiscard]] std::optional<std::pair<T, T>> as_power_law(std::size_t k) const;
  [[nodiscard]] T sum(Sum which, std::size_t k) const { return sums_[which][k]; }

 private:
  void place(std::size_t j);
  void find_unrest();
  [[nodiscard]] T place_of(std::size_t j, std::size_t k) const;
  [[nodiscard]] T part(std::size_t i, std::size_t j, std::size_t k) const {
    return parts_[i * samples + j][k];
  }
  [[nodiscard]] bool vanishes(std::size_t i, std::size_t end, std::size_t k) const;
  struct Feature {
    T place;
    bool is_zero = false;  ///< of a part, which is the best place to split
  };
  [[nodiscard]] std::optional<Feature> feature_near(std::size_t i, std::size_t j,
                                                    std::size_t k) const;
  [[nodiscard]] std::optional<T> beside_end(std::size_t i, std::size_t end, std::size_t k) const;

  enum Field : std::size_t { low, high, crowding, field_count };

  Body<T>* body_;
  std::span<const Routine::Part> kinds_;
  std::span<const Panel<T>> panels_;
  bool has_tails_ = false;
  simd::RowsOf<T> fields_{field_count};
  simd::RowsOf<T> values_{samples};
  simd::RowsOf<T> stretches_{samples};
  simd::RowsOf<T> parts_;
  simd::RowsOf<T> part_unrests_;
  simd::RowsOf<T> sums_{sum_count};
};

}  // namespace errprop
