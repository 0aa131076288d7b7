#include "fit/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/number.hpp"
#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "fit/picture.hpp"
#include "propagation/linearity.hpp"

namespace errprop {
namespace {

/// A χ² is implausible beyond this probability, on either side.
constexpr double implausible = 1e-3;
/// The likelihood is probed this many σ out, about as far as the 95% interval.
constexpr double reach = 2;
/// Residuals within this many of their rounding errors are those of an exact fit, and say nothing
/// of the model.
constexpr double exact_roundings = 1e4;
/// Beside data of this size, a start of 1 may be lost in rounding.
constexpr double huge_data = 1e8;
/// Neighbouring residuals are alike beyond this correlation, if that is this many σ from chance.
constexpr double alike_correlation = 0.5;
constexpr double beyond_chance = 4;
/// A column is too long for doubles where they blur it by the first share of its range, and so the
/// data by the second of their σ.
constexpr double notable_blur = 1e-6;
constexpr double blurred_share = 0.05;
const double log_two_pi = std::log(2 * std::numbers::pi);

class Estimator {
 public:
  Estimator(const FitModel& model, const std::vector<Series>& data, const Options& options)
      : model_(model),

        options_(options),
        residuals_(model, data, options.threads),
        points_(static_cast<double>(residuals_.count())),
        count_(model.parameters.size()),
        fit_{.model = model.text,
             .column = model.column,
             .points = residuals_.count(),
             .dof = std::max(points_ - static_cast<double>(count_), 0.0)} {}

  FittedModel run() {
    Point start;
    for (const FitModel::Parameter& parameter : model_.parameters) start.push_back(parameter.start);
    const std::vector<double>& y = residuals_.series(model_.response).values;
    const double size = std::abs(std::ranges::max(y, {}, [](double v) { return std::abs(v); }));
    residuals_.scatter = size > 0 ? size : 1;
    require_start(start);
    solution_ = solve_from(start, size);
    if (!residuals_.has_errors()) settle_scatter();
    require_digits();
    add_parameters();
    add_goodness();
    const bool is_curved = !is_exact() && check_covariance();
    if (options_.density) fit_.picture = picture_of(residuals_, solution_);
    return {std::move(fit_), is_curved, std::move(solution_.factor)};
  }

 private:
  [[nodiscard]] bool is_exact() const {
    return std::sqrt(solution_.chi2) <= exact_roundings * solution_.noise;
  }

  [[nodiscard]] bool has_priors() const {
    return std::ranges::any_of(model_.parameters,
                               [](const FitModel::Parameter& p) { return p.prior.has_value(); });
  }

  /// A fit works in doubles, which hold a time in nanoseconds only to the nearest 256.
  void require_digits() const {
    const auto [least_y, most_y] = std::ranges::minmax(residuals_.series(model_.response).values);
    const double range_of_y = most_y - least_y;
    const double sigma =
        residuals_.has_errors() ? residuals_.series(model_.response).sigmas[0] : residuals_.scatter;
    const auto require = [&](std::size_t series, const std::string& label) {
      const std::vector<double>& values = residuals_.series(series).values;
      const auto [least, most] = std::ranges::minmax(values);
      const double size = std::max(-least, most);
      const double blur = size * std::numeric_limits<double>::epsilon() / (most - least);
      if (least == most || blur < notable_blur || blur * range_of_y < blurred_share * sigma ||
          (size < 0x1p53 &&
           std::ranges::all_of(values, [](double x) { return x == std::rint(x); })))
        return;
      throw Error(
          fmt::format(
              "{} has more digits than a fit can use: its rounding would show in the result",
              label),
          "subtract its offset first, with --csv, which keeps every digit",
          Error::Kind::computation);
    };
    require(model_.response, model_.label);
    for (const FitModel::Variable& variable : model_.variables)
      require(variable.series, variable.label);
  }

  void require_start(const Point& start) const {
    if (fit_.dof < 1 &&
        (!residuals_.has_errors() || (residuals_.count() < count_ && !has_priors()))) {
      throw Error(fmt::format("{} has {} parameters, but there are only {} points", model_.text,
                              count_, residuals_.count()),
                  "it takes more points than parameters to estimate the scatter too",
                  Error::Kind::computation);
    }
    if (!residuals_.has_errors() && model_.has_error_column && !residuals_.has_x_errors()) {
      throw Error(fmt::format("the uncertainty of {} is 0 in every row", fit_.column),
                  fmt::format("to estimate the scatter instead, write {0}=@{0}", fit_.column));
    }
    if (std::isfinite(residuals_.chi2(start))) return;
    residuals_.for_each(start, [&](std::size_t row, double residual, double sigma) {
      if (sigma == 0)
        throw Error(fmt::format(
            "the uncertainty of {} is 0 in data row {}, which would give it infinite weight",
            fit_.column, row + 1));
      if (std::isfinite(residual)) return;
      std::vector<double> inputs(model_.compiled.inputs.size());
      for (std::size_t i = 0; i < count_; ++i) inputs[model_.parameters[i].input] = start[i];
      for (const FitModel::Variable& v : model_.variables)
        inputs[v.input] = residuals_.series(v.series).values[row];
      Error error = no_value_error(model_.compiled.graph, model_.compiled.results[0].node, inputs);
      error.hint =
          fmt::format("that is in data row {}, at the starting values; give others, as in {}~0.5",
                      row + 1, model_.parameters.back().name);
      throw Error(error);
    });
    throw Error(
        fmt::format("at its starting values, {} is too far from the data to fit", model_.text),
        fmt::format("give others, as in {}~0.5", model_.parameters.back().name),
        Error::Kind::computation);
  }

  /// `size` is that of the data, beside which a start of 1 may be lost in rounding.
  [[nodiscard]] Solution solve_from(Point start, double size) const {
    try {
      return solve(residuals_, warm_start(start));
    } catch (const Error& error) {
      if (size < huge_data || !std::ranges::contains(start, 1.0)) throw;
      std::ranges::replace(start, 1.0, size);
      try {
        return solve(residuals_, start);
      } catch (const Error&) {
        throw Error(error);
      }
    }
  }

  /// The answer to an easier fit. With very many points, it takes a small part of them. It leaves
  /// out errors in x, which give χ² false minima at steep slopes.
  [[nodiscard]] Point warm_start(const Point& start) const {
    constexpr std::size_t part = 1 << 14;
    const std::size_t stride = residuals_.count() < 8 * part ? 1 : residuals_.count() / part;
    if (stride == 1 && !residuals_.has_x_errors()) return start;
    std::vector<Series> few(residuals_.series_count());
    for (std::size_t i = 0; i < few.size(); ++i) {
      const Series& all = residuals_.series(i);
      const bool is_weighed =
          i == model_.response && !all.sigmas.empty() && std::ranges::min(all.sigmas) > 0;
      for (std::size_t k = 0; k < residuals_.count() / stride; ++k) {
        const std::size_t row =
            k * stride + simd::splitmix(0, k) % stride;  // even steps could alias a period
        few[i].values.push_back(all.values[row]);
        if (is_weighed) few[i].sigmas.push_back(all.sigmas[row]);
      }
    }
    Residuals residuals(model_, few, 1);
    residuals.scatter = 1e-3 * residuals_.scatter;
    try {
      const Point nearer = solve(residuals, start).parameters;
      return misfit(residuals_, nearer) < misfit(residuals_, start) ? nearer : start;
    } catch (const Error&) {
      return start;
    }
  }

  /// Find the σ at which χ² is N − p. Beside priors or errors in x, σ moves the fit itself.
  void settle_scatter() {
    const bool moves_fit = has_priors() || residuals_.has_x_errors();
    const double least = 1e-15 * residuals_.scatter;
    for (int round = 0; round < 100; ++round) {
      const double change = std::sqrt(solution_.chi2 / fit_.dof);
      if (!moves_fit) {
        residuals_.scatter *= change;
        for (double& entry : solution_.factor) entry *= change;
        solution_.noise = change > 0 ? solution_.noise / change : infinity;
        solution_.chi2 = fit_.dof;
        return;
      }
      if (std::abs(change - 1) < 1e-9 || residuals_.scatter < least) return;
      const double before = solution_.chi2;
      residuals_.scatter *= std::max(change, 1e-3);
      solution_ = solve(residuals_, solution_.parameters);
      if (change < 1 && solution_.chi2 < before * (1 + 1e-6) && round > 8)
        return;  // the errors in x explain it all
    }
  }

  /// Its rows are scaled first, since the variance of a parameter near 1e-170 is no double.
  [[nodiscard]] double correlation(std::size_t i, std::size_t j) const {
    const double u_i = fit_.parameters[i].u;
    const double u_j = fit_.parameters[j].u;
    double sum = 0;
    for (std::size_t k = 0; k < count_ && u_i > 0 && u_j > 0; ++k)
      sum += solution_.factor[i * count_ + k] / u_i * (solution_.factor[j * count_ + k] / u_j);
    return std::clamp(sum, -1.0, 1.0);
  }

  void add_parameters() {
    const double k = options_.coverage_factor.value_or(
        coverage_factor(options_.coverage, residuals_.has_errors() ? infinity : fit_.dof));
    for (std::size_t i = 0; i < count_; ++i) {
      const double value = solution_.parameters[i];
      double u = 0;
      for (std::size_t k = 0; k < count_; ++k) u = std::hypot(u, solution_.factor[i * count_ + k]);
      fit_.parameters.push_back({model_.parameters[i].name,
                                 model_.parameters[i].unit.text,
                                 value,
                                 u,
                                 {value - k * u, value + k * u}});
    }
    fit_.correlation.assign(count_, std::vector<double>(count_, 1));
    for (std::size_t i = 0; i < count_; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        fit_.correlation[i][j] = fit_.correlation[j][i] = correlation(i, j);
      }
    }
  }

  void add_goodness() {
    double log_sigmas = 0;
    double product = 1;  // of the σ since the last logarithm, which is slow
    double neighbours = 0;
    double last = 0;
    residuals_.for_each(solution_.parameters, [&](std::size_t, double residual, double sigma) {
      product *= sigma;
      if (!(product > 1e-100 && product < 1e100)) log_sigmas += std::log(std::exchange(product, 1));
      neighbours += residual / sigma * std::exchange(last, residual / sigma);
    });
    log_sigmas += std::log(product);

    auto estimated = static_cast<double>(count_);
    if (residuals_.has_errors()) {
      fit_.log_likelihood = -(solution_.chi2 + points_ * log_two_pi) / 2 - log_sigmas;
      add_chi2();
    } else {
      fit_.sigma = residuals_.scatter;
      fit_.sigma_ml = fit_.sigma * std::sqrt(fit_.dof / points_);
      fit_.log_likelihood =
          fit_.sigma == 0
              ? infinity
              : -points_ * (1 + log_two_pi + std::log(solution_.chi2 / points_)) / 2 - log_sigmas;
      ++estimated;
      check_runs(neighbours / solution_.chi2);
    }
    fit_.bic = estimated * std::log(points_) - 2 * fit_.log_likelihood;
  }

  void add_chi2() {
    fit_.chi2 = solution_.chi2;
    if (fit_.dof > 0) fit_.p_value = chi_squared_tail(fit_.chi2, fit_.dof);
    const std::string seen = fmt::format("χ² is {} for {} dof", brief(fit_.chi2), fit_.dof);
    if (fit_.p_value < implausible) {
      fit_.warnings.push_back(
          {WarningCode::poor_fit,
           fmt::format("{}, implausibly large: the model doesn't fit, the errors are understated, "
                       "or the fit has found a false minimum. The parameters' uncertainties are "
                       "then too small. Look at --plot.",
                       seen)});
    } else if (fit_.p_value > 1 - implausible) {
      fit_.warnings.push_back({WarningCode::poor_fit,
                               fmt::format("{}, implausibly small: the errors are overstated, or "
                                           "shared between the points. Check them.",
                                           seen)});
    }
    // Laplace: the posterior at its top, times the volume of its normal approximation.
    fit_.log_evidence = fit_.log_likelihood +
                        (static_cast<double>(count_) * log_two_pi + solution_.log_determinant) / 2;
    for (std::size_t i = 0; i < count_; ++i) {
      const std::optional<Prior>& prior = model_.parameters[i].prior;
      fit_.log_evidence += prior ? prior->log_density(solution_.parameters[i]) +
                                       std::log(share_within(i, prior->range()))
                                 : undefined;
    }
  }

  /// The part of a parameter's normal approximation that its prior's range keeps.
  [[nodiscard]] double share_within(std::size_t i, Interval range) const {
    constexpr int steps = 400;
    const double u = fit_.parameters[i].u;
    const double tilt = solution_.gradient[i] * u;
    const double farthest = std::min(8.0, 20 / std::abs(tilt));
    const double low = std::max((range.low - solution_.parameters[i]) / u, -farthest);
    const double high = std::min((range.high - solution_.parameters[i]) / u, farthest);
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
      const double z = std::lerp(low, high, (step + 0.5) / steps);
      sum += normal_density(z) * std::exp(-tilt * z);
    }
    return sum * (high - low) / steps;
  }

  /// With no χ² to judge by, a wrong model still shows as residuals that follow their neighbours.
  void check_runs(double correlation) {
    if (!(correlation > std::max(alike_correlation, beyond_chance / std::sqrt(points_))) ||
        is_exact())
      return;
    fit_.warnings.push_back(
        {WarningCode::poor_fit,
         fmt::format("Neighbouring residuals are alike (r = {:.2f}): the model misses a trend, the "
                     "noise is correlated, or the fit has found a false minimum. The parameters' "
                     "uncertainties are then too small. Look at --plot.",
                     correlation)});
  }

  /// Warns of the parameters whose profile likelihood is no parabola. True where the profiles are,
  /// but only along curved paths.
  bool check_covariance() {
    const double least = misfit(residuals_, solution_.parameters);
    const auto is_off = [&](double value) {
      return !(std::abs(std::sqrt(std::max(value - least, 0.0)) - reach) <=
               linearity_tolerance * reach);
    };
    std::vector<std::string> names;
    bool is_curved = false;
    for (std::size_t i = 0; i < count_; ++i) {
      bool is_poor = std::ranges::contains(solution_.on_bounds, i);
      for (const double side : {-reach, reach}) {
        Point point = solution_.parameters;
        for (std::size_t j = 0; j < count_; ++j)
          point[j] += side * fit_.correlation[i][j] * fit_.parameters[j].u;
        if (is_poor || !solution_.on_bounds.empty() || !is_off(misfit(residuals_, point))) continue;
        is_curved = true;
        is_poor = is_off(profile_misfit(residuals_, point, i));
      }
      if (is_poor) names.push_back(model_.parameters[i].name);
    }
    if (names.empty()) return is_curved;
    fit_.warnings.push_back(
        {WarningCode::poor_covariance,
         fmt::format("The likelihood of {} is {}, so the ± here and in all that follows is only a "
                     "rough guide. Take more data, or fit another function of the parameter, such "
                     "as its logarithm.",
                     listed(names),
                     solution_.on_bounds.empty() ? "far from normal within 2σ"
                                                 : "highest on a bound of the prior")});
    return false;
  }

  const FitModel& model_;

  const Options& options_;
  Residuals residuals_;
  double points_;
  std::size_t count_;
  Fit fit_;
  Solution solution_;
};

}  // namespace

FittedModel estimate(const FitModel& model, const std::vector<Series>& data,
                     const Options& options) {
  return Estimator(model, data, options).run();
}

}  // namespace errprop
