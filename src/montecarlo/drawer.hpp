#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formula/evaluator.hpp"
#include "montecarlo/memo.hpp"
#include "montecarlo/points.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

/// Draws a block of inputs and evaluates the program on it. Each thread needs its own.
class Drawer {
 public:
  /// If `conditional`, the program's last output says which draws to keep. A `memo` of
  /// the program must hold all the blocks that are drawn.
  Drawer(const Program& program, bool conditional, const Population& population,
         const Stream& stream, const Memo* memo = nullptr);

  void draw(std::size_t replicate, std::uint64_t index);

  /// How many of the block's draws met the conditions. Each output holds those first.
  [[nodiscard]] std::size_t kept() const { return kept_; }
  [[nodiscard]] const double* output(std::size_t index) const {
    return selects_ ? selected_[index] : evaluator_.output(index);
  }

 private:
  void mix(const Population::Group& group, std::size_t dimension, std::size_t replicate,
           std::uint64_t index);
  void select();

  /// A group that is needed, and the first of its dimensions.
  struct Placed {
    const Population::Group* group;
    std::size_t dimension;
  };

  const Population* population_;
  const Memo* memo_;
  std::vector<Placed> groups_;
  Stream stream_;
  bool conditional_;
  bool selects_;
  Evaluator evaluator_;
  simd::Rows scratch_;
  simd::Rows selected_;
  std::size_t kept_ = simd::block;
};

}  // namespace errprop
