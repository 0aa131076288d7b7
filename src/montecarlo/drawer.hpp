#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "formula/evaluator.hpp"
#include "montecarlo/memo.hpp"
#include "montecarlo/points.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

/// Turns a block of standard normals into inputs, and evaluates a program on those. Each thread
/// needs its own.
class Drawer {
 public:
  /// If `conditional`, the program's last output says which draws to keep. A `memo` of the program
  /// must hold all the blocks that are drawn.
  Drawer(const Program& program, bool conditional, const Population& population,
         const Stream& stream, const Memo* memo = nullptr);

  /// Take up the numbers that the population has now. Its groups must be the same.
  void restart() { evaluator_.centre_on(population_->stated); }

  /// With one block of the stream, from dimension `first` on.
  void draw(std::size_t replicate, std::uint64_t index, std::size_t first = 0);
  /// With given normals: a row for each of `dimensions`, of which `count` points matter.
  void evaluate(const simd::Rows& normals, std::size_t count = simd::block);

  /// Those of the population that the program needs, ascending.
  [[nodiscard]] const std::vector<std::size_t>& dimensions() const { return dimensions_; }

  /// How many of the block's draws met the conditions. Each output holds those first.
  [[nodiscard]] std::size_t kept() const { return kept_; }
  [[nodiscard]] const double* output(std::size_t index) const {
    return selects_ ? selected_[index] : evaluator_.output(index);
  }

  /// Of every point in its place, kept or not.
  [[nodiscard]] const double* all(std::size_t index) const { return evaluator_.output(index); }
  [[nodiscard]] const double* input(std::size_t index) { return evaluator_.input(index); }
  [[nodiscard]] bool is_kept(std::size_t point) const { return keep_[point] != 0; }

 private:
  /// `fetch(row, i, variate)` makes a variate from the i-th of `dimensions`.
  template <typename Fetch>
  void set_inputs(Fetch fetch, bool may_be_far);
  void bend(double* x, const QuantileCurve& curve, bool may_be_far);
  void shape(double* x, const Variate& variate, bool may_be_far);
  void pick_draws(const Population::Group& group);
  void select();

  const Population* population_;
  const Memo* memo_;
  std::vector<const Population::Group*> groups_;  ///< those that are needed
  std::vector<std::size_t> dimensions_;
  Stream stream_;
  bool conditional_;
  bool selects_;
  Evaluator evaluator_;
  simd::Rows scratch_;
  simd::Rows selected_;
  std::array<std::uint8_t, simd::block> keep_{};
  std::size_t kept_ = simd::block;
};

}  // namespace errprop
