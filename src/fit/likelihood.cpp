#include "fit/likelihood.hpp"

#include <cmath>

namespace errprop {
namespace {

/// Those of the response.
const double* sigmas_of(PointBlock& block, ErrorScale scale, double* spare) {
  const std::vector<double>& sigmas = block.data[block.model.response].sigmas;
  if (!sigmas.empty()) return block.view(sigmas, 1);
  simd::kernels().fill(spare, scale.scatter, block.lanes);
  return spare;
}

ERRPROP_VECTORISED void weigh_normal(const PointBlock& block, const double* sigmas, double factor,
                                     double* __restrict residuals, double* __restrict weights) {
  const double* f = block.values();
  const double* y = block.y;
  for (std::size_t k = 0, end = block.lanes; k < end; ++k) {
    weights[k] = 1 / (sigmas[k] * factor);
    residuals[k] = (f[k] - y[k]) * weights[k];
  }
}

class Normal : public Likelihood {
 public:
  explicit Normal(ErrorScale scale) : scale_(scale) {}

  void find(PointBlock& block, Purpose /*purpose*/, double* residuals, double* weights) override {
    block.evaluate();
    weigh_normal(block, sigmas_of(block, scale_, spare_[0]), scale_.factor, residuals, weights);
  }

 private:
  ErrorScale scale_;
  simd::Rows spare_{1};
};

/// 2·(μ − n + n·ln(n/μ))
double deviance_of(double n, double mu) {
  if (n == 0) return 2 * mu;
  const double t = (mu - n) / n;
  constexpr double small = 1e-4;  // below which the series keeps more digits than the logarithm
  return std::abs(t) < small ? n * t * t * (1 - t * (2.0 / 3 - t / 2))
                             : 2 * n * (t - (t > -0.5 ? std::log1p(t) : std::log(mu / n)));
}

class Poisson : public Likelihood {
 public:
  void find(PointBlock& block, Purpose purpose, double* residuals, double* weights) override {
    block.evaluate();
    for (std::size_t k = 0; k < block.lanes; ++k) {
      const double n = block.y[k];
      const double mu = std::max(block.values()[k], least_mean);
      const double root = std::copysign(std::sqrt(deviance_of(n, mu)), mu - n);
      const double slope = root == 0 ? 1 / std::sqrt(mu) : (mu - n) / (mu * root);
      const double residual = root + slope * (block.values()[k] - mu);
      weights[k] = purpose == Purpose::misfit ? slope : 1 / std::sqrt(mu);
      residuals[k] = residual * slope / weights[k];
    }
  }

 private:
  /// Below this mean a residual goes straight on, steeply, which leads a solver back from a
  /// negative one.
  static constexpr double least_mean = 1e-9;
};

/// Each point's true x is found within its residual, by Gauss–Newton steps from the measured one.
/// There the residual is that of the tangent, over its effective σ.
class Orthogonal : public Likelihood {
 public:
  Orthogonal(const FitModel& model, ErrorScale scale)
      : scale_(scale), rows_(row_count + 2 * model.variables.size()) {}

  void find(PointBlock& block, Purpose /*purpose*/, double* residuals, double* weights) override {
    start(block);
    for (int step = 0; step < most_steps; ++step) {
      block.evaluate();
      linearise(block);
      if (!move(block)) break;
    }
    for (std::size_t k = 0; k < block.lanes; ++k) {
      weights[k] = 1 / (scale_.factor * std::sqrt(rows_[variance][k]));
      residuals[k] = rows_[distance][k] * weights[k];
    }
  }

  /// A point that strays along a curve's tangent ends up on its outer side.
  void find_offsets(PointBlock& block, double* offsets) override {
    std::fill_n(offsets, block.lanes, 0.0);
    const std::vector<double> centre(block.values(), block.values() + block.lanes);
    Matrix spreads;
    for (const Axis& axis : axes_) {
      std::vector<double>& spread = spreads.emplace_back(block.lanes);
      for (std::size_t k = 0; k < block.lanes; ++k)
        spread[k] = scale_.factor * axis.sigmas[k] *
                    std::sqrt(std::max(0.0, 1 - std::pow(pull(axis, k), 2) / rows_[variance][k]));
    }
    for (std::size_t v = 0; v < axes_.size(); ++v) {
      for (const double side : {1, -2, 1}) {
        for (std::size_t k = 0; k < block.lanes; ++k) axes_[v].input[k] += side * spreads[v][k];
        block.evaluate();
        for (std::size_t k = 0; k < block.lanes; ++k)
          offsets[k] += std::isfinite(block.values()[k]) ? (block.values()[k] - centre[k]) / 2 : 0;
      }
    }
  }

 private:
  /// A step of this many σ changes a residual by about its square.
  static constexpr double settled_step = 1e-5;
  static constexpr int most_steps = 40;
  enum Row : std::size_t { spare, zeros, distance, variance, damping, row_count };

  /// A variable with errors.
  struct Axis {
    double* input;
    const double* measured;
    const double* sigmas;
    const double* slopes;  ///< times those
    const double* correlations;
    double* shifts;  ///< of the true value from the measured one, in σ
    double* steps;   ///< the last
  };

  [[nodiscard]] double pull(const Axis& axis, std::size_t k) const {
    return axis.slopes[k] - axis.correlations[k] * sigmas_[k];
  }

  void start(PointBlock& block) {
    sigmas_ = sigmas_of(block, scale_, rows_[spare]);
    std::fill_n(rows_[zeros], block.lanes, 0.0);
    std::fill_n(rows_[damping], block.lanes, 1.0);
    axes_.clear();
    for (const FitModel::Variable& variable : block.model.variables) {
      const Series& series = block.data[variable.series];
      if (series.sigmas.empty()) continue;
      const std::size_t v = 2 * axes_.size();
      axes_.push_back({block.input(variable.input), block.view(series.values, 2 + v),
                       block.jacobian.value().sigmas(variable.input),
                       block.jacobian.value().slopes(variable.input),
                       variable.correlation
                           ? block.view(block.data[*variable.correlation].values, 3 + v)
                           : rows_[zeros],
                       rows_[row_count + v], rows_[row_count + v + 1]});
      std::fill_n(axes_.back().shifts, 2 * simd::block, 0.0);
    }
  }

  ERRPROP_VECTORISED void linearise(const PointBlock& block) {
    double* __restrict d = rows_[distance];
    double* __restrict s = rows_[variance];
    const double* f = block.values();
    const std::size_t lanes = block.lanes;
    for (std::size_t k = 0; k < lanes; ++k) {
      d[k] = f[k] - block.y[k];
      s[k] = sigmas_[k] * sigmas_[k];
    }
    for (const Axis& axis : axes_) {
      for (std::size_t k = 0; k < lanes; ++k) {
        d[k] -= axis.slopes[k] * axis.shifts[k];
        s[k] += axis.slopes[k] * (axis.slopes[k] - 2 * axis.correlations[k] * sigmas_[k]);
      }
    }
  }

  /// False once all have settled. A point that swings to and fro, or leaves the domain, takes
  /// shorter steps.
  ERRPROP_VECTORISED bool move(const PointBlock& block) {
    const double* d = rows_[distance];
    const double* s = rows_[variance];
    double* damp = rows_[damping];
    const std::size_t lanes = block.lanes;
    std::size_t unsettled = 0;
    for (const Axis axis : axes_) {
      const double* sigmas = sigmas_;
      ERRPROP_INDEPENDENT
      for (std::size_t k = 0; k < lanes; ++k) {
        const double wanted =
            -(axis.slopes[k] - axis.correlations[k] * sigmas[k]) * d[k] / s[k] - axis.shifts[k];
        const bool is_valid = is_finite(wanted);
        damp[k] *=
            !is_valid || damp[k] * wanted * axis.steps[k] < -0.5 * axis.steps[k] * axis.steps[k]
                ? 0.5
                : 1;
        axis.steps[k] = is_valid ? damp[k] * wanted : -0.5 * axis.shifts[k];
        unsettled += std::abs(axis.steps[k]) > settled_step ? 1 : 0;
      }
    }
    for (const Axis axis : unsettled != 0 ? std::span(axes_) : std::span<Axis>()) {
      ERRPROP_INDEPENDENT
      for (std::size_t k = 0; k < lanes; ++k) {
        axis.shifts[k] += axis.steps[k];
        axis.input[k] = axis.measured[k] + axis.shifts[k] * axis.sigmas[k];
      }
    }
    return unsettled != 0;
  }

  ErrorScale scale_;
  simd::Rows rows_;
  const double* sigmas_ = nullptr;
  std::vector<Axis> axes_;
};

}  // namespace

std::unique_ptr<Likelihood> make_likelihood(Noise noise, const FitModel& model, ErrorScale scale) {
  if (noise == Noise::poisson) return std::make_unique<Poisson>();
  if (noise == Noise::orthogonal) return std::make_unique<Orthogonal>(model, scale);
  return std::make_unique<Normal>(scale);
}

DevianceMoments deviance_moments(double mu) {
  constexpr double large = 40;  // from which the first terms in 1/μ are right to 0.1%
  if (mu > large) return {1 + 1 / (6 * mu), 2 + 2 / (3 * mu), 0};
  DevianceMoments sums{};
  double probability = std::exp(-mu);
  for (int n = 0; n < 3 * large; probability *= mu / ++n) {
    const double deviance = deviance_of(n, mu);
    sums.mean += probability * deviance;
    sums.variance += probability * deviance * deviance;
    sums.covariance += probability * deviance * (n - mu);
  }
  sums.variance -= sums.mean * sums.mean;
  return sums;
}

}  // namespace errprop
