#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "distribution/variate.hpp"

namespace errprop {

/// The joint distribution of a job's inputs, as a recipe from independent standard normals.
struct Population {
  /// An input is the sum of its sources.
  struct Source {
    std::size_t input;
    Variate variate;
    const double* drawn = nullptr;  ///< in a group of given draws, its deviation in each
  };
  /// Sources whose normals are mixed; an independent source is a group of one with no factor.
  struct Group {
    std::vector<Source> sources;
    std::vector<double> factor;  ///< F, by rows, with F·Fᵀ their correlation matrix
    Curve common_scale;          ///< makes the group a multivariate t
    Curve first_cut;             ///< replaces the first normal with one that is cut at bounds

    /// Where the draws are given, the share of their weight up to each. The first normal picks one.
    std::span<const double> cumulative;

    /// How many standard normals it takes.
    [[nodiscard]] std::size_t dimensions() const { return sources.size() + (common_scale ? 1 : 0); }
  };
  /// Draws of an input outside its bounds are dropped.
  struct Cut {
    std::size_t input;
    Interval bounds;
  };
  std::vector<double> stated;  ///< each input's value
  std::vector<Group> groups;
  std::vector<Cut> cuts;
  /// A factor on all the normals of a draw, which makes a straight formula's result Student's t.
  Curve common_scale;
  double given_draws = HUGE_VAL;  ///< how many there are in effect, if any group has them

  /// No search can then follow a slope in the normals, and no tail reaches past those draws.
  [[nodiscard]] bool has_given_draws() const { return given_draws < HUGE_VAL; }

  [[nodiscard]] std::size_t largest_group() const {
    std::size_t largest = 0;
    for (const Group& group : groups) largest = std::max(largest, group.sources.size());
    return largest;
  }

  /// Those of its groups.
  [[nodiscard]] std::size_t dimensions() const {
    std::size_t count = 0;
    for (const Group& group : groups) count += group.dimensions();
    return count;
  }
};

}  // namespace errprop
