#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "errprop/options.hpp"
#include "montecarlo/drawer.hpp"
#include "montecarlo/sample.hpp"
#include "montecarlo/single_drawer.hpp"
#include "montecarlo/tally.hpp"

namespace errprop {

/// Rough nanoseconds to draw the inputs of one point, and run a program on it.
double cost_of(const Program& program, const Population& population);

/// A Monte Carlo run that can be extended. It stores no draws. Work is split by position in the
/// sequence and merged in that order, so the number of threads changes no bit of any figure.
class Simulation {
 public:
  struct Plan {
    const Program* program;
    bool conditional;        ///< the program's last output says which draws to keep
    std::size_t correlated;  ///< how many of its first outputs need their correlations
    Stream stream;
    int bits;  ///< of the histograms; see `simd::Binning`
    /// Each output's rounding error in floats; empty where floats are too coarse.
    std::span<const double> single_rounding;
  };

  Simulation(const Plan& plan, const Population& population, const Options& options);

  /// Start again, with the numbers that the population has now. Its groups must be the same.
  void restart(std::span<const double> single_rounding);

  /// Go on to at least this many draws in all.
  void extend_to(std::uint64_t draws);

  [[nodiscard]] std::uint64_t draws() const {
    return blocks_ * simd::block * plan_.stream.replicates;
  }
  /// How many of them met the conditions.
  [[nodiscard]] std::uint64_t kept() const;
  [[nodiscard]] double kept_fraction() const {
    return static_cast<double>(kept()) / static_cast<double>(draws());
  }
  /// About how many nanoseconds a draw takes, from the program alone.
  [[nodiscard]] double cost() const { return cost_; }
  [[nodiscard]] Sample sample(std::size_t output) const {
    return {tallies_[output], bins_[output]};
  }
  [[nodiscard]] double correlation(std::size_t i, std::size_t j) const {
    return cross_.correlation(i, j);
  }

 private:
  struct Stretch {
    std::size_t replicate;
    std::uint64_t first_block;
    std::uint64_t end_block;
    std::vector<Tally> tallies;  ///< one an output
    CrossTally cross;
  };

  bool choose_bins(SingleDrawer* singles);
  void run(Stretch& stretch, Drawer& drawer, SingleDrawer* singles) const;
  void tally_products(const Drawer& drawer, simd::Rows& deviations, CrossTally& cross) const;

  Plan plan_;
  const Population* population_;
  const Options* options_;
  Drawer drawer_;
  std::optional<SingleDrawer> singles_;  ///< where the job suits them
  bool in_singles_ = false;
  bool has_sure_domain_ = has_sure_domain(*plan_.program);
  bool follows_a_job_ = false;  ///< on this thread, and so more may follow it
  double cost_ = 1;
  std::uint64_t blocks_ = 0;  ///< of each replicate
  std::vector<Bins> bins_;
  std::vector<std::vector<Tally>> tallies_;  ///< by output, then replicate
  CrossTally cross_;
};

}  // namespace errprop
