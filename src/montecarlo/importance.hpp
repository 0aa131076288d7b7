#pragma once

#include <functional>
#include <vector>

#include "montecarlo/proposal.hpp"
#include "montecarlo/sample.hpp"

namespace errprop {

/// Means over a rare event, by importance sampling. The first output of the drawer's program is the
/// event's margin. It refers to the drawer.
class ImportanceSampler {
 public:
  /// Sets each integrand's value at every point of the drawer's block: 0 outside the event. The
  /// first is never negative, and draws go where it is large.
  using Integrands = std::function<void(simd::Rows& values)>;

  /// `cost` is that of the drawer, in nanoseconds a point.
  ImportanceSampler(Drawer& drawer, double cost, std::vector<NormalPoint> centres,
                    const Stream& stream, std::size_t count, Integrands integrands);

  /// Fit the proposal to the event, from this many blocks at a time. False where no draw meets it.
  bool adapt(std::size_t blocks);

  /// Draw as many again, or at first one block for each replicate.
  void double_draws();

  [[nodiscard]] bool is_on_ridge() const { return proposal_.is_on_ridge(); }
  [[nodiscard]] Figure mean(std::size_t integrand) const;
  [[nodiscard]] std::uint64_t draws() const { return blocks_ * stream_.replicates * simd::block; }
  /// The nanoseconds that those have taken, roughly.
  [[nodiscard]] double time() const {
    return static_cast<double>(draws()) * (cost_ + proposal_.cost());
  }

 private:
  /// Draws from the present proposal.
  struct Trial {
    std::vector<double> points;  ///< one after the other
    std::vector<double> margins;
    std::vector<double> weights;
    std::vector<double> terms;  ///< the weights times the first integrand
  };
  Trial try_out(std::size_t round, std::size_t blocks);
  void draw(std::size_t replicate, std::uint64_t index);

  Drawer* drawer_;
  double cost_;
  Proposal proposal_;
  Stream stream_;
  std::size_t count_;
  Integrands integrands_;
  simd::Rows normals_;
  simd::Rows values_;  ///< by integrand, and then the weights
  std::uint64_t blocks_ = 0;
  std::vector<double> sums_;  ///< by integrand, then replicate
};

/// From equally good, independent estimates.
Figure mean_of_replicates(std::span<const double> estimates);

}  // namespace errprop
