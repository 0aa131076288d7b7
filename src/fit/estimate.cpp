#include "fit/estimate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "fit/goodness.hpp"
#include "fit/picture.hpp"
#include "fit/refusals.hpp"
#include "fit/search.hpp"

namespace errprop {
namespace {

/// Beside data of this size, a start of 1 may be lost in rounding.
constexpr double huge_data = 1e8;
/// Residuals within this many of their rounding errors are those of data without noise.
constexpr double noiseless_roundings = 8;
/// A minimum that lies within 2σ of the deepest is its rival, if their curves are over 1σ apart.
constexpr double rival_depth = 4;
/// One within this depth before it is followed to its end may turn out so.
constexpr double possible_rival_depth = 30;
constexpr double notable_bias = 0.25;

class Estimator {
 public:
  Estimator(const FitModel& model, const std::vector<Series>& data, const Options& options)
      : model_(model),

        options_(options),
        residuals_(model, data, options.threads),
        points_(static_cast<double>(residuals_.count())),
        count_(model.parameters.size()),
        estimates_scale_(options.scales_errors || !residuals_.has_errors()),
        fit_{.model = model.text,
             .column = model.column,
             .points = residuals_.count(),
             .is_of_counts = model.is_of_counts,
             .has_scaled_errors = options.scales_errors && residuals_.has_errors()} {
    const auto is_datum = [&](const FitModel::Parameter& p) {
      return p.prior && (estimates_scale_ || p.prior->is_normal());
    };
    fit_.dof = std::max(points_ - static_cast<double>(count_) +
                            static_cast<double>(std::ranges::count_if(model.parameters, is_datum)),
                        0.0);
  }

  FittedModel run() {
    Point start;
    for (const FitModel::Parameter& parameter : model_.parameters) start.push_back(parameter.start);
    const std::vector<double>& y = residuals_.series(model_.response).values;
    const double size = std::abs(std::ranges::max(y, {}, [](double v) { return std::abs(v); }));
    residuals_.scale.scatter = size > 0 ? size : 1;
    if (fit_.dof < 1 && (estimates_scale_ || (residuals_.count() < count_ && !has_priors())))
      refuse_few_points();
    require_data(residuals_, options_);
    const std::vector<Point> minima = search_minima(residuals_, start);
    solution_ = solve_from(minima, start, size);
    const bool is_noiseless = std::sqrt(solution_.chi2) <= noiseless_roundings * solution_.noise;
    keep_weights();
    if (is_noiseless) drop_rounding();
    if (estimates_scale_) settle_scale();
    if (!is_noiseless) keep_weights();
    require_digits(residuals_);
    add_parameters();
    add_goodness(fit_, residuals_, solution_, estimates_scale_);
    const bool is_curved = !is_exact(solution_) && check_covariance(fit_, residuals_, solution_);
    if (!is_exact(solution_)) check_rivals(minima);
    if (options_.density) fit_.picture = picture_of(residuals_, solution_);
    add_shared_errors();
    if (residuals_.noise() == Noise::orthogonal) check_bias();
    return {std::move(fit_), is_curved, std::move(factor_)};
  }

 private:
  [[nodiscard]] bool has_priors() const {
    return std::ranges::any_of(model_.parameters,
                               [](const FitModel::Parameter& p) { return p.prior.has_value(); });
  }

  [[noreturn]] void refuse_few_points() const {
    throw Error(fmt::format("{} has {} parameters, but there are only {} points", model_.text,
                            count_, residuals_.count()),
                "it takes more points than parameters to estimate the scatter too",
                Error::Kind::computation);
  }

  /// The first of the minima that is sound; or failing those, the one that the start leads to.
  /// `size` is that of the data, beside which a start of 1 may be lost in rounding.
  [[nodiscard]] Solution solve_from(const std::vector<Point>& minima, Point start,
                                    double size) const {
    std::optional<Error> failure;
    const auto attempt = [&](const Point& from) -> std::optional<Solution> {
      try {
        require_start(residuals_, from);
        return solve(residuals_, minima.empty() ? warm_start(from) : from);
      } catch (const Error& error) {
        if (!failure) failure = error;
        return std::nullopt;
      }
    };
    for (const Point& minimum : minima | std::views::take(2)) {
      if (auto found = attempt(minimum)) return *std::move(found);
    }
    if (auto found = minima.empty() ? attempt(start) : std::nullopt) return *std::move(found);
    if (size >= huge_data && std::ranges::contains(start, 1.0)) {
      std::ranges::replace(start, 1.0, size);
      if (auto found = attempt(start)) return *std::move(found);
    }
    throw Error(failure.value());
  }

  /// With very many points, or a likelihood that is harder to descend, the answer to an easier fit.
  [[nodiscard]] Point warm_start(const Point& start) const {
    constexpr std::size_t part = 1 << 14;
    const bool is_long = residuals_.count() >= 8 * part;
    if (!is_long && residuals_.noise() == Noise::normal && !model_.row_factor) return start;
    try {
      const Point nearer = solve(EasierFit(residuals_, part).residuals, start).parameters;
      return misfit(residuals_, nearer) < misfit(residuals_, start) ? nearer : start;
    } catch (const Error&) {
      return start;
    }
  }

  void keep_weights() {
    unscaled_.scale = residuals_.scale;
    unscaled_factor_ = solution_.factor;
  }

  [[nodiscard]] double own_u(std::size_t parameter) const {
    double u = 0;
    for (std::size_t k = 0; k < count_; ++k)
      u = std::hypot(u, solution_.factor[parameter * count_ + k]);
    return u;
  }

  /// Data without noise have a χ² of 0, and parameters without the digits that rounding has made.
  void drop_rounding() {
    for (std::size_t i = 0; i < count_; ++i) {
      const double blur = noiseless_roundings * solution_.noise * own_u(i);
      const Quad place = quad::pow(10, std::ceil(std::log10(2 * blur)));
      if (blur > 0)
        solution_.parameters[i] =
            static_cast<double>(quad::round(solution_.parameters[i] / place) * place) + 0.0;
    }
    solution_.chi2 = 0;
  }

  /// N less the trace of the hat matrix: each parameter costs the share of it that its prior
  /// doesn't fix.
  [[nodiscard]] double residual_dof() const {
    double dof = points_ - static_cast<double>(count_);
    for (std::size_t i = 0; i < count_; ++i) {
      if (const auto& prior = model_.parameters[i].prior)
        dof += prior->curvature(solution_.parameters[i]) * own_u(i) * own_u(i);
    }
    constexpr double rounding = 1e-4;  // of a prior's curvature
    return std::abs(dof - std::round(dof)) < rounding ? std::round(dof) : dof;
  }

  /// Find the σ, or the factor on the errors, at which χ² equals its dof. Beside priors or errors
  /// in x that keep their size, it moves the fit itself.
  void settle_scale() {
    double& scale = residuals_.has_errors() ? residuals_.scale.factor : residuals_.scale.scatter;
    const bool moves_fit =
        solution_.chi2 > 0 &&
        (has_priors() || (residuals_.noise() == Noise::orthogonal && !residuals_.has_errors()));
    const double least = 1e-15 * scale;
    for (int round = 0; round < 100; ++round) {
      fit_.dof = residual_dof();
      if (fit_.dof <= 0) refuse_few_points();
      const double change = std::sqrt(solution_.chi2 / fit_.dof);
      if (!moves_fit) {
        scale *= change;
        for (double& entry : solution_.factor) entry *= change;
        solution_.noise = change > 0 ? solution_.noise / change : infinity;
        solution_.chi2 = fit_.dof;
        return;
      }
      if (std::abs(change - 1) < 1e-9 || scale < least) break;
      const double before = solution_.chi2;
      scale *= std::max(change, 1e-3);
      solution_ = solve(residuals_, solution_.parameters);
      if (change < 1 && solution_.chi2 < before * (1 + 1e-6) && round > 8)
        break;  // the errors in x explain it all
    }
    if (fit_.dof < 1) refuse_few_points();
  }

  /// From `factor_`, whose rows are scaled first, since the variance of a parameter near 1e-170 is
  /// no double.
  void describe(const std::vector<double>& dofs) {
    fit_.parameters.clear();
    Matrix directions = factor_;
    for (std::size_t i = 0; i < count_; ++i) {
      const double u = std::ranges::fold_left(factor_[i], 0.0,
                                              [](double a, double b) { return std::hypot(a, b); });
      for (double& entry : directions[i]) entry = u > 0 ? entry / u : 0;
      const double own_share = std::inner_product(
          directions[i].data(), directions[i].data() + count_, directions[i].data(), 0.0);
      double inverse_dof = estimates_scale_ ? own_share * own_share / fit_.dof : 0;
      for (std::size_t j = 0; j < dofs.size(); ++j)
        inverse_dof += std::pow(directions[i][count_ + j], 4) / dofs[j];
      const double dof = estimates_scale_ && dofs.empty() ? fit_.dof : 1 / inverse_dof;
      const double k = options_.coverage_factor.value_or(coverage_factor(options_.coverage, dof));
      const double value = solution_.parameters[i];
      fit_.parameters.push_back({model_.parameters[i].name,
                                 model_.parameters[i].unit.text,
                                 value,
                                 u,
                                 {value - k * u, value + k * u},
                                 dof});
    }
    fit_.correlation.assign(count_, std::vector<double>(count_, 1));
    for (std::size_t i = 0; i < count_; ++i) {
      for (std::size_t j = 0; j < i; ++j)
        fit_.correlation[i][j] = fit_.correlation[j][i] =
            std::clamp(std::inner_product(directions[i].begin(), directions[i].end(),
                                          directions[j].begin(), 0.0),
                       -1.0, 1.0);
    }
  }

  void add_parameters() {
    factor_ = solution_.factor | std::views::chunk(count_) | std::ranges::to<Matrix>();
    describe({});
  }

  /// How the parameters move with the data, whose weights stay as they are.
  [[nodiscard]] Point response_to(const Matrix& shifts) const {
    const Point gradient = unscaled_.gradient_change(solution_.parameters, shifts);
    Point change(count_);
    for (std::size_t axis = 0; axis < count_; ++axis) {
      double along = 0;
      for (std::size_t i = 0; i < count_; ++i)
        along += gradient[i] * unscaled_factor_[i * count_ + axis];
      for (std::size_t i = 0; i < count_; ++i)
        change[i] -= unscaled_factor_[i * count_ + axis] * along;
    }
    return change;
  }

  /// They go through the fit, but not into its weights, which they would bias.
  void add_shared_errors() {
    std::vector<double> dofs;
    for (const auto& [contributions, data_series, dof] : model_.shared_errors) {
      Matrix shifts;
      for (std::size_t i = 0; i < data_series; ++i)
        shifts.push_back(residuals_.series(contributions + i).values);
      const Point change = response_to(shifts);
      for (std::size_t i = 0; i < count_; ++i) factor_[i].push_back(change[i]);
      dofs.push_back(residuals_.series(dof).values[0]);
    }
    if (!dofs.empty()) describe(dofs);
  }

  void check_bias() {
    Matrix shifts(model_.response + 1);
    shifts.back() = residuals_.offsets(solution_.parameters);
    const Point change = response_to(shifts);
    std::vector<std::string> biases;
    for (std::size_t i = 0; i < count_; ++i) {
      const Fit::Parameter& p = fit_.parameters[i];
      if (p.u > 0 && std::abs(change[i]) > notable_bias * p.u)
        biases.push_back(fmt::format("{} by about {:.2g}{}", p.name, -change[i],
                                     p.unit.empty() ? "" : " " + p.unit));
    }
    if (biases.empty()) return;
    fit_.warnings.push_back(
        {WarningCode::biased,
         fmt::format("The model bends within the errors of x, which biases {}. Subtract that.",
                     listed(biases))});
  }

  /// A mirror image gives the same curve, and is no rival.
  void check_rivals(const std::vector<Point>& minima) {
    const double least = misfit(residuals_, solution_.parameters);
    std::vector<double> fitted;
    const auto is_apart = [&](const Point& other) {
      if (fitted.empty())
        residuals_.for_each(solution_.parameters, [&](std::size_t, double residual, double) {
          fitted.push_back(residual);
        });
      double distance = 0;
      residuals_.for_each(other, [&](std::size_t row, double residual, double sigma) {
        distance += std::pow((residual - fitted[row]) / sigma, 2);
      });
      return distance > 1;
    };
    for (const Point& minimum : minima.size() > 1 ? minima : std::vector<Point>()) {
      if (!(misfit(residuals_, minimum) < least + possible_rival_depth) || !is_apart(minimum))
        continue;
      const Point rival = approach(residuals_, minimum);
      const double depth = misfit(residuals_, rival) - least;
      if (depth > rival_depth || !is_apart(rival)) continue;
      std::vector<std::string> starts;
      starts.reserve(count_);
      for (std::size_t i = 0; i < count_; ++i)
        starts.push_back(fmt::format("{}~{:.6g}", model_.parameters[i].name, rival[i]));
      fit_.warnings.push_back(
          {WarningCode::multimodal,
           fmt::format(
               "Another curve fits about as well (Δχ² = {:.2g}), at {}. The ± here hold for one of "
               "them alone. Choose by starting values or a prior, or take more data.",
               depth, fmt::join(starts, " "))});
      return;
    }
  }

  const FitModel& model_;

  const Options& options_;
  Residuals residuals_;
  double points_;
  std::size_t count_;
  bool estimates_scale_;
  Fit fit_;
  Solution solution_;
  Matrix factor_;  ///< of the covariance, with a further column for each shared error
  /// A scale at which the residuals have weights even if the data have no noise, and the factor for
  /// it.
  Residuals unscaled_ = residuals_;
  std::vector<double> unscaled_factor_;
};

}  // namespace

FittedModel estimate(const FitModel& model, const std::vector<Series>& data,
                     const Options& options) {
  return Estimator(model, data, options).run();
}

}  // namespace errprop
