#include "fit/solver.hpp"

#include <fmt/format.h>

#include <Eigen/SVD>
#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/NonLinearOptimization>

#include "base/text.hpp"

namespace errprop {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The error allowed in the Jacobian on the way, and where the covariance comes from it.
constexpr double rough = 1e-6;
constexpr double fine = 1e-9;
/// Parameters that are all but indistinct need all the precision there is.
constexpr double finest = 1e-13;

Interval range_of(const FitModel::Parameter& parameter) {
  return parameter.prior ? parameter.prior->range() : Interval{-infinity, infinity};
}

/// The fit as a problem of 2p + 1 rows that has the same misfit, gradient and normal equations:
/// the length of the residuals over p zeros, whose Jacobian is the triangle, and then the priors.
class Reduced {
 public:
  Reduced(const Residuals& residuals, const Point& start, std::vector<std::size_t> held = {})
      : residuals_(residuals),
        parameters_(residuals.model().parameters),
        count_(std::ssize(start)),
        held_(std::move(held)) {
    for (const double value : start) steps_.push_back(1e-6 * (value == 0 ? 1 : std::abs(value)));
  }

  [[nodiscard]] int values() const { return static_cast<int>(2 * count_ + 1); }

  /// Outside a prior's range a parameter counts as on its edge.
  [[nodiscard]] Point clamped(const VectorXd& x) const {
    Point point(x.begin(), x.end());
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] = std::clamp(point[i], range_of(parameters_[i]).low, range_of(parameters_[i]).high);
    return point;
  }

  int operator()(const VectorXd& x, VectorXd& r) const {
    const Point point = clamped(x.cwiseProduct(units_));
    const double length = std::sqrt(residuals_.chi2(point));
    r = with_priors(length < 1e150 ? length : 1e150,
                    point);  // so that a step out of the domain is taken back
    return 0;
  }

  int df(const VectorXd& x, MatrixXd& jacobian) {
    linearise(clamped(x.cwiseProduct(units_)), tolerance);
    jacobian = free_jacobian() * units_.asDiagonal();
    return 0;
  }

  void linearise(const Point& point, double allowed) {
    if (point == point_ && linearised.error <= allowed) return;
    point_ = point;
    linearised = residuals_.linearise(point, steps_, allowed);
    r = with_priors(linearised.triangle[0], point);
    jacobian = MatrixXd::Zero(values(), count_);
    jacobian.topRows(count_ + 1) =
        MatrixXd::Map(linearised.triangle.data() + count_ + 1, count_ + 1, count_);
    on_bounds.clear();
    for (Index i = 0; i < count_; ++i) {
      const std::optional<Prior>& prior = parameters_[i].prior;
      if (!prior) continue;
      jacobian(count_ + 1 + i, i) = prior->residual_slope(point[i]);
      if (point[i] == (jacobian.col(i).dot(r) > 0 ? prior->range().low : prior->range().high))
        on_bounds.push_back(i);
    }
  }

  /// Without the parameters that are held, or that press against a bound.
  [[nodiscard]] MatrixXd free_jacobian() const {
    MatrixXd free = jacobian;
    for (const std::size_t i : on_bounds) free.col(static_cast<Index>(i)).setZero();
    for (const std::size_t i : held_) free.col(static_cast<Index>(i)).setZero();
    return free;
  }

  /// `boldness` is MINPACK's factor for the first step.
  Point minimise(const Point& start, double boldness, Index most_steps) {
    // The solver judges rank by its columns' lengths, so it works in units that make them alike.
    VectorXd x = VectorXd::Map(start.data(), count_);
    linearise(clamped(x), tolerance);
    units_ = jacobian.colwise().stableNorm().transpose().unaryExpr(
        [](double norm) { return std::isnormal(norm) ? std::ldexp(1.0, -std::ilogb(norm)) : 1; });
    x = x.cwiseQuotient(units_);
    Eigen::LevenbergMarquardt<Reduced> solver(*this);
    solver.parameters.factor = boldness;
    solver.parameters.maxfev = most_steps;
    solver.parameters.ftol =
        !held_.empty() ? 1e-3 / static_cast<double>(residuals_.count()) : 1e-14;
    solver.parameters.xtol = 1e-15;
    // Stop within about 1e-7 of the uncertainties, or 1e-4 where each pass is long.
    const auto points = static_cast<double>(residuals_.count());
    solver.parameters.gtol = std::clamp(1e-10 * points, 1e-7, 1e-4) / std::sqrt(points);
    solver.minimize(x);
    return clamped(x.cwiseProduct(units_));
  }

  double tolerance = rough;  ///< of the Jacobian, while minimising
  Residuals::Linearised linearised;
  VectorXd r;
  MatrixXd jacobian;
  std::vector<std::size_t> on_bounds;

 private:
  [[nodiscard]] VectorXd with_priors(double length, const Point& point) const {
    VectorXd all = VectorXd::Zero(values());
    all[0] = length;
    for (Index i = 0; i < count_; ++i) {
      if (const auto& prior = parameters_[i].prior) all[count_ + 1 + i] = prior->residual(point[i]);
    }
    return all;
  }

  const Residuals& residuals_;
  const std::vector<FitModel::Parameter>& parameters_;
  Index count_;
  std::vector<std::size_t> held_;
  VectorXd units_;
  Point steps_;
  Point point_;
};

/// The singular values of a Jacobian whose columns are scaled to length 1.
struct Spectrum {
  Spectrum(const MatrixXd& jacobian, double error)
      : scales(jacobian.colwise().stableNorm().transpose().unaryExpr(
            [](double norm) { return norm > 0 ? 1 / norm : 0; })),
        svd(jacobian * scales.asDiagonal(), Eigen::ComputeThinU | Eigen::ComputeThinV),
        rank((svd.singularValues().array() > std::clamp(10 * error, 1e-12, 1e-4)).count()) {}
  VectorXd scales;
  Eigen::JacobiSVD<MatrixXd, Eigen::HouseholderQRPreconditioner> svd;
  Index rank;
};

/// Whether one more step of Gauss and Newton would be far inside the uncertainties.
bool has_converged(const Reduced& problem, std::size_t points) {
  const Spectrum spectrum(problem.free_jacobian(), problem.linearised.error);
  const double step =
      (spectrum.svd.matrixU().leftCols(spectrum.rank).transpose() * problem.r).norm();
  return step <= 2e-3 * problem.r.norm() / std::sqrt(static_cast<double>(points)) +
                     100 * problem.linearised.noise;
}

std::string stopped_at(const FitModel& model, const Point& point) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < point.size(); ++i)
    values.push_back(fmt::format("{}~{:.9g}", model.parameters[i].name, point[i]));
  return fmt::format("it stopped at {}", listed(values));
}

Error indistinct_error(const FitModel& model, const Point& point, const Spectrum& spectrum) {
  const MatrixXd null_space =
      spectrum.svd.matrixV().rightCols(spectrum.scales.size() - spectrum.rank);
  std::vector<std::string> names;
  bool has_effect = false;
  for (Index i = 0; i < null_space.rows(); ++i) {
    if (null_space.row(i).norm() < 0.01) continue;
    names.push_back(model.parameters[i].name);
    has_effect |= spectrum.scales[i] != 0;
  }
  return Error(has_effect
                   ? fmt::format("in {}, the data can't tell {} apart", model.text, listed(names))
                   : fmt::format("in {}, the data say nothing of {}", model.text, listed(names)),
               fmt::format("fix one (as in {0}=1), give it a prior, start nearer the answer (as in "
                           "{0}~1), or subtract a large offset from x; {1}",
                           names.back(), stopped_at(model, point)),
               Error::Kind::computation);
}

/// Throws unless the data and the priors pin down every parameter.
Solution solution_at(const FitModel& model, const Reduced& problem, const Point& point) {
  const auto count = std::ssize(point);
  MatrixXd information = problem.jacobian;
  for (Index i = 0; i < count; ++i) {
    if (const auto& prior = model.parameters[i].prior)
      information(count + 1 + i, i) = std::sqrt(prior->curvature(point[i]));
  }
  const Spectrum spectrum(information, problem.linearised.error);
  if (spectrum.rank < count) throw indistinct_error(model, point, spectrum);
  const VectorXd gradient = problem.jacobian.transpose() * problem.r;
  const VectorXd& singular = spectrum.svd.singularValues();
  const MatrixXd by_rows =
      (spectrum.scales.asDiagonal() * spectrum.svd.matrixV() * singular.cwiseInverse().asDiagonal())
          .transpose();
  return {point,
          problem.r[0] * problem.r[0],
          problem.linearised.noise,
          {by_rows.data(), by_rows.data() + by_rows.size()},
          2 * (spectrum.scales.array().log().sum() - singular.array().log().sum()),
          problem.on_bounds,
          {gradient.begin(), gradient.end()},
          singular.minCoeff() < 3e-5};
}

/// `start`, with the best values for the parameters in which the model is linear.
Point with_amplitudes(const Residuals& residuals, const Point& start) {
  Reduced whole(residuals, start);
  whole.linearise(start, rough);
  std::vector<std::size_t> held;
  for (std::size_t i = 0; i < start.size(); ++i) {
    if (!whole.linearised.is_straight[i]) held.push_back(i);
  }
  return held.size() == start.size() ? start
                                     : Reduced(residuals, start, held).minimise(start, 1e30, 30);
}

Solution descend(const Residuals& residuals, Point point, double boldness) {
  const FitModel& model = residuals.model();
  const double cost =
      static_cast<double>(residuals.count() + 1000) * static_cast<double>(point.size());
  const auto most_steps = static_cast<Index>(std::clamp(2e8 / cost, 50.0, 1500.0));
  Reduced problem(residuals, point);
  double length = infinity;
  // A start that is wrong by 1e30 sheds sixteen digits a round.
  for (int slow_rounds = 0; slow_rounds < 3;) {
    point = problem.minimise(point, boldness, most_steps);
    problem.linearise(point, fine);
    const Spectrum spectrum(problem.jacobian, problem.linearised.error);
    if (spectrum.svd.singularValues().minCoeff() < 1e-4) problem.linearise(point, finest);
    if (has_converged(problem, residuals.count())) return solution_at(model, problem, point);
    problem.tolerance = finest;
    const double before = std::exchange(length, problem.r.norm());
    slow_rounds += length < 1e-3 * before ? 0 : 1;
  }
  throw Error(fmt::format("the fit of {} doesn't converge", model.text),
              fmt::format("give starting values near the answer, fix a parameter, or subtract a "
                          "large offset from x; {}",
                          stopped_at(model, point)),
              Error::Kind::computation);
}

}  // namespace

Solution solve(const Residuals& residuals, const Point& start) {
  constexpr std::size_t few_points = 2000;
  std::optional<Solution> best;
  std::optional<Error> failure;
  const auto attempt = [&](const Point& from, double boldness) {
    try {
      Solution found = descend(residuals, from, boldness);
      if (!best ||
          misfit(residuals, found.parameters) <
              (1 - 1e-6) * misfit(residuals, best->parameters) - 1e4 * best->noise * best->noise)
        best = std::move(found);
    } catch (const Error& error) {
      if (!failure) failure = error;
    }
  };
  attempt(start, 100);
  // Amplitudes that start far off drag the other parameters astray, perhaps to a false minimum.
  if (!best || residuals.count() <= few_points) attempt(with_amplitudes(residuals, start), 100);
  // A bold first step is quickest, but can leap onto a plateau from which there is no way back.
  for (const double boldness : {1.0, 0.1, 0.01}) {
    if (!best) attempt(start, boldness);
  }
  if (!best) throw Error(failure.value());
  return *std::move(best);
}

double misfit(const Residuals& residuals, const Point& parameters) {
  double sum = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::optional<Prior>& prior = residuals.model().parameters[i].prior;
    if (!prior) continue;
    if (parameters[i] < prior->range().low || parameters[i] > prior->range().high) return infinity;
    sum += std::pow(prior->residual(parameters[i]), 2);
  }
  sum += residuals.chi2(parameters);
  return std::isnan(sum) ? infinity : sum;
}

double profile_misfit(const Residuals& residuals, const Point& start, std::size_t held) {
  Point best = Reduced(residuals, start, {held}).minimise(start, 100, 50);
  best[held] = start[held];
  return misfit(residuals, best);
}

}  // namespace errprop
