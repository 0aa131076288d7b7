#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "distribution/variate.hpp"
#include "formula/evaluator.hpp"
#include "montecarlo/points.hpp"

namespace errprop {

/// The joint distribution of a job's inputs, as a recipe from independent standard normals.
struct Population {
  /// An input is the sum of its sources.
  struct Source {
    std::size_t input;
    Variate variate;
  };
  /// Sources whose normals are mixed; an independent source is a group of one with no factor.
  struct Group {
    std::vector<Source> sources;
    std::vector<double> factor;  ///< F, by rows, with F·Fᵀ their correlation matrix
    Curve common_scale;          ///< makes the group a multivariate t
    Curve first_cut;             ///< replaces the first normal with one that is cut at bounds
  };
  /// Draws of an input outside its bounds are dropped.
  struct Cut {
    std::size_t input;
    Interval bounds;
  };
  std::vector<double> stated;  ///< each input's value
  std::vector<Group> groups;
  std::vector<Cut> cuts;
};

/// Draws a block of inputs and evaluates the program on it. Each thread needs its own.
class Drawer {
 public:
  /// If `conditional`, the program's last output says which draws to keep.
  Drawer(const Program& program, bool conditional, const Population& population,
         const Stream& stream);

  void draw(std::size_t replicate, std::uint64_t index);

  /// How many of the block's draws met the conditions. Each output holds those first.
  [[nodiscard]] std::size_t kept() const { return kept_; }
  [[nodiscard]] const double* output(std::size_t index) const {
    return selects_ ? selected_[index] : evaluator_.output(index);
  }

 private:
  void mix(const Population::Group& group, std::size_t& dimension, std::size_t replicate,
           std::uint64_t index);
  void select();

  const Population* population_;
  Stream stream_;
  bool conditional_;
  bool selects_;
  Evaluator evaluator_;
  simd::Rows scratch_;
  simd::Rows selected_;
  std::size_t kept_ = simd::block;
};

}  // namespace errprop
