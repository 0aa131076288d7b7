#pragma once

#include "implicit/panels.hpp"
#include "implicit/runner.hpp"
#include "implicit/short_rule.hpp"

namespace errprop {

/// Adaptive Gauss–Kronrod quadrature. The panels of all points are evaluated together, round by
/// round, and each point has the panels that it needs. Draws first try the short rule.
template <typename T>
class Integrator final : public Runner<T> {
 public:
  Integrator(const Routine& routine, bool is_quick);

  void anchor(Arguments<T> arguments, std::size_t n) override;
  void run(Arguments<T> arguments, std::size_t n, T* values, T* errors) override;
  Error fault(Arguments<T> arguments, Spot spot) override;

 private:
  struct Total {
    T value = 0;
    T error = 0;
    T noise = 0;
    T size = 0;  ///< the integral of |f| over the panels that are done, and those at hand
    std::size_t panels = 0;
    T worst_error = 0;  ///< of a panel that didn't converge,
    T worst_place = 0;  ///< and where that lies
    bool lacks_value = false;
  };
  struct Estimate {
    T value;
    T error;
    T noise;
    T size;
    T roughness;  ///< by which the two rules differ, over the size

    Split<T> split;
  };
  /// What is known of the samples that have no value.
  struct Gaps {
    T error = 0;
    bool is_all = false;
  };

  /// For the points whose value is NaN.
  void adapt(Arguments<T> arguments, std::size_t n, T* values, T* errors);
  void start(std::uint32_t point, T from, T to);
  Gaps fill_gaps(std::size_t k, const Panel<T>& panel);
  void estimate(Arguments<T> arguments, std::span<const Panel<T>> panels, bool with_noise);
  [[nodiscard]] bool is_at_noise(std::size_t i) const;
  void keep_or_split();

  Body<T> body_;
  PanelSampler<T> sampler_{body_};
  std::optional<ShortRule<T>> short_rule_;  ///< for draws
  T most_roughness_ = 0;                    ///< at which that is trusted
  T tolerance_;
  std::vector<Total> totals_;
  std::vector<Panel<T>> panels_;
  std::vector<Panel<T>> next_;
  std::vector<Estimate> estimates_;
};

}  // namespace errprop
