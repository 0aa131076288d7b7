#pragma once

// How far off the linear result may be, from a few evaluations and no draws.
//
// Write a formula as its tangent plus a residual ρ(z), in units of u, on independent standard
// normal axes z. To first order in ρ, its quantile at k standard deviations moves by the mean of ρ
// over the plane that lies k along the gradient. The screen bounds that from a few pairs of probes:
//
//     along the gradient   ρ there itself. An inflection has no curvature, but shows here.
//     along each axis      half the sum of the curvatures, less that along the gradient, shifts
//                          every quantile alike.
//     on diagonals         the odd part of ρ holds terms such as z₁·z₂², which change the slope.
//
// To second order, curvature also widens the distribution. For x/y at 10 ± 1 and 2 ± 0.1 the
// estimate is 0.05 of the half-width, and Monte Carlo finds 0.05. A narrow peak can lie between the
// probes; propagation/watched.hpp guards against that.

#include <span>
#include <type_traits>
#include <vector>

#include "formula/evaluator.hpp"
#include "formula/single_evaluator.hpp"
#include "model/model.hpp"
#include "propagation/linearity.hpp"
#include "propagation/tangent.hpp"
#include "propagation/watched.hpp"

namespace errprop {

/// Whether the linear method and the screen are enough for those rows that pass.
bool is_screened(const Model& model, const Options& options);

enum class Reach {
  intervals,  ///< as far as the 95% interval: enough to warn by
  tails,      ///< and beyond, where the sd is decided: enough to do without draws
};

/// It works in doubles, or in floats for a model that has no anchors. In floats it takes no
/// `resolutions`, and finds no `Nonlinearity::spread`.
template <typename Real>
class Screen {
 public:
  /// For the results of a model, at up to `width` points at a time. Each thread needs its own.
  /// `ends` has for each result the k of its own interval, where that may be wider.
  Screen(const Model& model, std::size_t width, Reach reach, std::span<const double> ends = {});

  /// With a tangent for each result, and the rounding error of each where that may matter.
  void run(const StatedInputs& stated, std::span<const Tangent* const> tangents,
           std::span<const double> resolutions = {});

  [[nodiscard]] Nonlinearity of(std::size_t result, std::size_t point) const {
    const auto sum = [&](Sum which) { return sums_[result * sum_count + which][point]; };
    return {sum(miss), sum(bend), sum(spread), sum(invalid) != 0};
  }

 private:
  static constexpr bool is_single = std::is_same_v<Real, float>;

  /// For each result, in units of its u, an array over the points.
  enum Sum : std::size_t {
    along,
    mean,
    mean_along,
    cubic,
    variance,
    mixed,
    steepest,
    spread,
    invalid,
    unit,
    miss,
    bend,
    sum_count
  };

  /// Two points, `t` times a direction to each side of the stated inputs.
  struct Probe {
    std::size_t direction;
    Real t;
    bool is_end = false;  ///< of an interval that is quoted
  };
  /// Evaluate probes, as many at a time as fit. `place` sets the inputs of one at an offset in the
  /// evaluator, and `use` takes its outputs from there.
  template <typename Place, typename Use>
  void evaluate(auto size, const std::vector<Probe>& probes, Place place, Use use);
  template <typename Weight>
  void aim(auto size, Weight weight);
  void move(auto size, std::size_t input, const Real* weights, Real t, std::size_t offset);
  void move_along_axis(auto size, std::size_t axis, Real t, std::size_t offset);
  template <typename Use>
  void use_residuals(auto size, std::size_t result, const Real* rates, Real t, std::size_t offset,
                     Use use);
  void watch(auto size, std::size_t offset);

  std::size_t plan_probes(const Model& model, std::size_t width, std::span<const double> ends);
  const Real* in_own_precision(std::span<const double> numbers);
  void centre(auto size);
  void probe_axes(auto size);
  void probe_gradients(auto size);
  void probe_diagonals(auto size);
  void conclude(auto size, std::size_t result);

  Real* sums(std::size_t result, Sum sum) { return sums_[result * sum_count + sum]; }

  std::size_t results_;
  Reach reach_;
  Watched watched_;
  std::vector<std::size_t> axes_;  ///< by the index of their inputs
  Real even_weight_ = 0;           ///< of each axis in a probe, where there is no gradient
  std::vector<Probe> axis_probes_;
  std::vector<Probe> gradient_probes_;
  std::vector<Probe> diagonal_probes_;
  std::size_t probes_at_once_;
  std::conditional_t<is_single, SingleEvaluator, Evaluator> evaluator_;
  simd::RowsOf<Real> sums_;
  simd::RowsOf<Real> scratch_;
  simd::RowsOf<Real> directions_;  ///< by input
  simd::RowsOf<Real> centres_;     ///< of the watched parts

  // Of the present run:
  const StatedInputs* stated_ = nullptr;
  const Real* values_ = nullptr;
  const Real* sigmas_ = nullptr;
  std::vector<const Real*> factors_;  ///< by cluster
  struct Line {
    const Real* value;
    const Real* gradient;
    const Real* u;
  };
  std::vector<Line> tangents_;
  std::span<const double> resolutions_;
  std::vector<simd::RowsOf<float>> copies_;  ///< of those arrays, whose sizes never change
  std::size_t copies_in_use_ = 0;
};

}  // namespace errprop
