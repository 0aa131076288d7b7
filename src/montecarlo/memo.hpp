#pragma once

// The draws of a thread's latest results, for jobs that build on them.
//
// Line 400 of a batch whose lines each use the last would draw 400 inputs, only to find again what
// line 399 found. So each value in a program gets a fingerprint of all that decides its draws, and
// one that was an output before is copied instead. That changes no bit of any draw.

#include <memory>
#include <vector>

#include "formula/evaluator.hpp"
#include "montecarlo/points.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

class Memo {
 public:
  /// Whether keeping this many draws of a program's outputs may repay the trouble.
  static bool is_worthwhile(const Program& program, std::uint64_t draws);

  /// For the first `blocks` of each replicate.
  Memo(const Program& program, const Population& population, const Stream& stream,
       std::uint64_t blocks);

  /// The program, less all that is known. It may use fewer inputs.
  [[nodiscard]] const Program& rest() const { return rest_; }

  /// Before and after a run of that. Threads may do different blocks at once.
  void recall(Evaluator& evaluator, std::size_t replicate, std::uint64_t index) const;
  void record(const Evaluator& evaluator, std::size_t replicate, std::uint64_t index) const;

  /// Keep the outputs for this thread's next jobs, once every block has been recorded.
  void keep() const;

  struct Entry {
    std::uint64_t fingerprint;
    std::shared_ptr<double[]> draws;
  };

 private:
  void drop_dead_code();

  std::uint64_t blocks_;
  Program rest_;
  std::vector<std::pair<Register, Entry>> known_;
  std::vector<Entry> outputs_;
};

}  // namespace errprop
