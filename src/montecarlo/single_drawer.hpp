#pragma once

// Draws in single precision, which take a half to a third as long.
//
// A float is rounded by 6e-8 of itself. For x/y at 10 ± 1 and 2 ± 0.1 that is 1e-6 of u, far less
// than 1e7 draws can tell. The caller checks this much, at typical points. What could go wrong at
// others is guarded here, and each failure leads back to doubles:
//
//     a rounding that grows without bound    the form of the formula must rule it out
//     a part that floats can't resolve       as f0+df at 1e7 ± 0.1; the first draws show it
//     overflow, underflow, a pole            the processor's flags show them

#include <cstdint>
#include <vector>

#include "formula/single_evaluator.hpp"
#include "montecarlo/points.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

/// A `Drawer` of normal inputs, in floats. Each thread needs its own.
class SingleDrawer {
 public:
  /// Whether the formula and the kinds of input allow floats. Their numbers are left to `restart`.
  static bool suits(const Program& program, const Population& population);

  SingleDrawer(const Program& program, const Population& population, const Stream& stream);

  /// Take up the numbers that the population has now. False where floats don't resolve them.
  [[nodiscard]] bool restart();

  /// False where a value is out of a float's range.
  [[nodiscard]] bool draw(std::size_t replicate, std::uint64_t index);
  [[nodiscard]] const float* output(std::size_t index) const { return evaluator_.output(index); }

 private:
  /// The draw of one source of an input.
  struct Step {
    const simd::Placement* placement;
    float* input;
    bool adds;  ///< to what the step before has put there
    std::size_t dimension;
    const Population::Group* mixed_in;  ///< null where it is independent
    std::size_t place;                  ///< in that group
  };

  /// As in `SingleEvaluator::run`.
  template <typename Inspect>
  bool draw(std::size_t replicate, std::uint64_t index, Inspect inspect);
  void set_inputs(std::size_t replicate, std::uint64_t index);
  const float* mix(const Step& step, std::size_t replicate, std::uint64_t index);

  const Program* program_;
  const Population* population_;
  Stream stream_;
  SingleEvaluator evaluator_;
  simd::RowsOf<float> scratch_;
  std::vector<Step> steps_;
  std::vector<bool> varies_;  ///< by register
  bool holds_first_block_ = false;
};

}  // namespace errprop
