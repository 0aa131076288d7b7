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

/// Stands for a misfit that is no number, so that a step out of the domain is taken back.
constexpr double hopeless = 1e150;
/// MINPACK's bound on the first step, as a multiple of the parameters: its usual one, and none.
constexpr double usual_step_bound = 100;
constexpr double no_step_bound = 1e30;
/// A fit has converged once another step would be under this share of the uncertainties, or
/// within this many rounding errors; with few points it is then polished to the last share.
constexpr double converged_share = 2e-3;
constexpr double converged_roundings = 100;
constexpr double polished_share = 1e-7;
/// Parameters are indistinct along a singular value within ten times the Jacobian's error, which
/// is taken to lie in this range.
constexpr Interval rank_cutoffs{1e-12, 1e-4};
/// Another minimum is deeper only by this share of the misfit, and this many rounding errors.
constexpr double deeper_share = 1e-6;
constexpr double deeper_roundings = 100;
/// Up to here, more tries and more digits take no time that anyone would notice.
constexpr std::size_t few_points = 2000;

Interval range_of(const FitModel::Parameter& parameter) {
  return parameter.prior ? parameter.prior->range() : Interval{-infinity, infinity};
}

/// The fit as a problem of 2p + 1 rows that has the same misfit, gradient and normal equations:
/// the length of the residuals over p zeros, whose Jacobian is the triangle, and then the priors.
class Reduced {
 public:
  explicit Reduced(const Residuals& residuals, std::vector<std::size_t> held = {})
      : residuals_(residuals),
        parameters_(residuals.model().parameters),
        count_(std::ssize(parameters_)),
        held_(std::move(held)) {}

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
    r = with_priors(length < hopeless ? length : hopeless, point);
    return 0;
  }

  int df(const VectorXd& x, MatrixXd& jacobian) {
    linearise(clamped(x.cwiseProduct(units_)));
    jacobian = free_jacobian() * units_.asDiagonal();
    return 0;
  }

  /// Only for counts does the purpose matter.
  void linearise(const Point& point, Purpose purpose = Purpose::misfit) {
    if (residuals_.noise() != Noise::poisson) purpose = Purpose::misfit;
    if (point == point_ && purpose == purpose_) return;
    point_ = point;
    purpose_ = purpose;
    linearised = residuals_.linearise(point, purpose);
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

  Point minimise(const Point& start, double step_bound, Index most_steps) {
    // The solver judges rank by its columns' lengths, so it works in units that make them alike.
    VectorXd x = VectorXd::Map(start.data(), count_);
    linearise(clamped(x));
    units_ = jacobian.colwise().stableNorm().transpose().unaryExpr(
        [](double norm) { return std::isnormal(norm) ? std::ldexp(1.0, -std::ilogb(norm)) : 1; });
    x = x.cwiseQuotient(units_);
    Eigen::LevenbergMarquardt<Reduced> solver(*this);
    solver.parameters.factor = step_bound;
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

  Point point_;
  Purpose purpose_ = Purpose::misfit;
};

/// The singular values of a Jacobian whose columns are scaled to length 1.
struct Spectrum {
  Spectrum(const MatrixXd& jacobian, double error)
      : scales(jacobian.colwise().stableNorm().transpose().unaryExpr(
            [](double norm) { return norm > 0 ? 1 / norm : 0; })),
        svd(jacobian * scales.asDiagonal(), Eigen::ComputeThinU | Eigen::ComputeThinV),
        rank((svd.singularValues().array() >
              std::clamp(10 * error, rank_cutoffs.low, rank_cutoffs.high))
                 .count()) {}
  VectorXd scales;
  Eigen::JacobiSVD<MatrixXd, Eigen::HouseholderQRPreconditioner> svd;
  Index rank;
};

/// The step of Gauss and Newton from where the problem was last linearised.
struct Step {
  explicit Step(const Reduced& problem) {
    const Spectrum spectrum(problem.free_jacobian(), problem.linearised.error);
    const Index rank = spectrum.rank;
    const VectorXd along = spectrum.svd.matrixU().leftCols(rank).transpose() * problem.r;
    length = along.norm();
    change = -spectrum.scales.cwiseProduct(
        spectrum.svd.matrixV().leftCols(rank) *
        along.cwiseQuotient(spectrum.svd.singularValues().head(rank)));
  }
  double length;  ///< in the residuals
  VectorXd change;
};

/// The misfit is too flat at its least to give more than half the digits, but its gradient isn't.
Point polished(Reduced& problem, Point point, Step step, double good_enough) {
  for (int round = 0; round < 12 && step.length > good_enough; ++round) {
    const Point next =
        problem.clamped(VectorXd::Map(point.data(), std::ssize(point)) + step.change);
    problem.linearise(next, Purpose::scoring);
    const Step after(problem);
    if (!(after.length < 0.9 * step.length)) break;
    std::tie(point, step) = std::pair(next, after);
  }
  problem.linearise(point, Purpose::scoring);
  return point;
}

std::string stopped_at(const FitModel& model, const Point& point) {
  std::vector<std::string> values;
  values.reserve(point.size());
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
          {gradient.begin(), gradient.end()}};
}

/// The best values for the parameters in which the model is linear, with the others at `scale`
/// times their start.
Point with_amplitudes(const Residuals& residuals, Point start, double scale = 1) {
  const std::vector<bool> is_straight = straight_inputs(residuals.model().program());
  std::vector<std::size_t> held;
  for (std::size_t i = 0; i < start.size(); ++i) {
    if (is_straight[residuals.model().parameters[i].input]) continue;
    held.push_back(i);
    start[i] *= scale;
  }
  return held.size() == start.size() ? start
                                     : Reduced(residuals, held).minimise(start, no_step_bound, 30);
}

Solution descend(const Residuals& residuals, Point point, double step_bound) {
  const FitModel& model = residuals.model();
  const double cost =
      static_cast<double>(residuals.count() + 1000) * static_cast<double>(point.size());
  const auto most_steps = static_cast<Index>(std::clamp(2e8 / cost, 50.0, 1500.0));
  Reduced problem(residuals);
  double length = infinity;
  // A start that is wrong by 1e30 sheds sixteen digits a round.
  for (int slow_rounds = 0; slow_rounds < 3;) {
    point = problem.minimise(point, step_bound, most_steps);
    problem.linearise(point);
    const double size = problem.r.norm();
    problem.linearise(point, Purpose::scoring);
    const double sigma = size / std::sqrt(static_cast<double>(residuals.count()));
    if (const Step step(problem);
        step.length <= converged_share * sigma + converged_roundings * problem.linearised.noise) {
      if (residuals.count() <= few_points && step.length > polished_share * sigma)
        point = polished(problem, point, step, polished_share * sigma);
      Solution solution = solution_at(model, problem, point);
      if (residuals.noise() == Noise::poisson) solution.chi2 = residuals.chi2(point);
      return solution;
    }

    const double before = std::exchange(length, size);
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
  std::optional<Solution> best;
  std::optional<Error> failure;
  const auto attempt = [&](const Point& from, double step_bound) {
    try {
      Solution found = descend(residuals, from, step_bound);
      if (!best || misfit(residuals, found.parameters) <
                       (1 - deeper_share) * misfit(residuals, best->parameters) -
                           std::pow(deeper_roundings * best->noise, 2))
        best = std::move(found);
    } catch (const Error& error) {
      if (!failure) failure = error;
    }
  };
  attempt(start, usual_step_bound);
  // Amplitudes that start far off drag the other parameters astray, perhaps to a false minimum.
  if (!best || residuals.count() <= few_points)
    attempt(with_amplitudes(residuals, start), usual_step_bound);
  // A long first step is quickest, but can leap onto a plateau from which there is no way back.
  for (const double step_bound : {1.0, 0.1, 0.01}) {
    if (!best) attempt(start, step_bound);
  }
  // Rates and widths are often guessed at the wrong order of magnitude.
  for (const double scale :
       !best && residuals.count() <= few_points ? Point{0.1, 0.01, 10, 100} : Point{}) {
    attempt(with_amplitudes(residuals, start, scale), usual_step_bound);
  }
  if (!best) throw Error(failure.value());
  return *std::move(best);
}

Point approach(const Residuals& residuals, const Point& start) {
  constexpr Index most_steps = 60;
  return Reduced(residuals).minimise(start, usual_step_bound, most_steps);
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
  Point best = Reduced(residuals, {held}).minimise(start, usual_step_bound, 50);
  best[held] = start[held];
  return misfit(residuals, best);
}

}  // namespace errprop
