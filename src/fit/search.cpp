#include "fit/search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/guesser.hpp"
#include "formula/noise.hpp"

namespace errprop {
namespace {

/// The best guess of each round is followed down. Rounds that end apart show rival minima.
constexpr std::size_t rounds = 8;
constexpr std::size_t guesses_a_round_and_parameter = 40;
/// A frequency must be guessed to within a cycle over all the points, and so takes more guesses the
/// more there are.
constexpr std::size_t guesses_a_round_and_row = 2;
constexpr std::size_t most_guesses_a_round = 4000;
/// Rows by which a guess is judged: enough to show a narrow peak, where a sine shows in few.
constexpr std::size_t rows_to_judge = 1024;
constexpr std::size_t rows_to_judge_sine = 256;
constexpr std::size_t rows_to_approach = 4096;
/// For both, where each row takes a root or an integral.
constexpr std::size_t costly_rows = 48;
/// Two misfits within this share are those of one minimum, or of its mirror image.
constexpr double same_share = 1e-7;
constexpr double same_shape = 1e-4;
constexpr std::size_t most_mirrored = 6;

std::vector<Series> some_rows(const Residuals& whole, std::size_t most) {
  const FitModel& model = whole.model();
  const std::size_t stride = (whole.count() + most - 1) / most;
  const std::vector<double>& sigmas = whole.series(model.response).sigmas;
  const bool is_weighed = !sigmas.empty() && std::ranges::min(sigmas) > 0;
  std::vector<Series> few(whole.data().size());
  for (std::size_t k = 0; k < whole.count() / stride; ++k) {
    const std::size_t row =
        k * stride + simd::splitmix(0, k) % stride;  // even steps could alias a period
    for (std::size_t i = 0; i < few.size(); ++i)
      few[i].values.push_back(whole.series(i).values[row]);
    Series& y = few[model.response];
    if (is_weighed || model.is_of_counts)
      y.sigmas.push_back(is_weighed ? sigmas[row] : std::sqrt(y.values.back() + 1));
  }
  return few;
}

/// Some parameters in which the model is linear, all at once.
std::vector<std::size_t> linear_parameters(const FitModel& model) {
  const std::vector<bool> is_straight = straight_inputs(model.program());
  const auto coupled = coupled_inputs(model.program());
  std::vector<std::size_t> linear;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    const auto is_coupled = [&](std::size_t j) {
      return std::ranges::contains(
          coupled, std::pair<std::size_t, std::size_t>(
                       std::minmax(model.parameters[i].input, model.parameters[j].input)));
    };
    const auto& prior = model.parameters[i].prior;
    if (is_straight[model.parameters[i].input] && !(prior && prior->is_normal()) &&
        std::ranges::none_of(linear, is_coupled))
      linear.push_back(i);
  }
  return linear;
}

/// Solves for the linear parameters directly, given the others.
class Projection {
 public:
  Projection(const FitModel& model, const std::vector<Series>& data,
             std::vector<std::size_t> linear)
      : model_(model),
        y_(data[model.response].values),
        lanes_(simd::round_up(y_.size())),
        linear_(std::move(linear)),
        program_(with_fast_functions(model.program())),
        evaluator_(program_, lanes_),
        weights_(lanes_),
        columns_(linear_.size() + 1, lanes_) {
    const std::vector<double>& sigmas = data[model.response].sigmas;
    for (std::size_t k = 0; k < y_.size(); ++k) weights_[k] = sigmas.empty() ? 1 : 1 / sigmas[k];
    y_.resize(lanes_);
    for (const FitModel::Variable& variable : model.variables) {
      const std::vector<double>& x = data[variable.series].values;
      std::fill(std::ranges::copy(x, evaluator_.input(variable.input)).out,
                evaluator_.input(variable.input) + lanes_, x[0]);
    }
  }

  /// Sets them, and returns χ².
  double solve(Point& parameters) {
    const simd::Kernels& kernels = simd::kernels();
    const std::size_t n = linear_.size();
    for (const std::size_t i : linear_) parameters[i] = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      kernels.fill(input(i), parameters[i], lanes_);
    double* rest = columns_[n];
    evaluate(rest);
    for (std::size_t j = 0; j < n; ++j) {
      kernels.fill(input(linear_[j]), 1, lanes_);
      evaluate(columns_[j]);
      kernels.fill(input(linear_[j]), 0, lanes_);
      for (std::size_t k = 0; k < lanes_; ++k)
        columns_[j][k] = (columns_[j][k] - rest[k]) * weights_[k];
    }
    for (std::size_t k = 0; k < lanes_; ++k) rest[k] = (y_[k] - rest[k]) * weights_[k];
    overlaps_.assign(n * (n + 1), 0);
    for (std::size_t i = 0; i < n; ++i) {
      const double square = kernels.dot(columns_[i], columns_[i], lanes_);
      for (std::size_t j = i + 1; j <= n; ++j) {
        const double overlap = overlaps_[i * (n + 1) + j] =
            kernels.dot(columns_[i], columns_[j], lanes_) / square;
        kernels.add_scaled(columns_[j], columns_[j], -overlap, columns_[i], lanes_);
      }
    }
    for (std::size_t i = n; i-- > 0;) {
      parameters[linear_[i]] = overlaps_[i * (n + 1) + n];
      for (std::size_t j = i + 1; j < n; ++j)
        parameters[linear_[i]] -= overlaps_[i * (n + 1) + j] * parameters[linear_[j]];
    }
    return kernels.dot(rest, rest, lanes_);
  }

 private:
  double* input(std::size_t parameter) {
    return evaluator_.input(model_.parameters[parameter].input);
  }

  void evaluate(double* out) {
    evaluator_.anchor(lanes_);
    evaluator_.run(lanes_);
    std::copy_n(evaluator_.output(), lanes_, out);
  }

  const FitModel& model_;
  std::vector<double> y_;
  std::size_t lanes_;
  std::vector<std::size_t> linear_;
  Program program_;
  Evaluator evaluator_;
  std::vector<double> weights_;
  simd::Rows columns_;
  std::vector<double> overlaps_;
};

struct Minimum {
  double depth;
  double shape;  ///< an arbitrary sum of its residuals, which tells apart two that are equally deep
  Point point;
};

std::ptrdiff_t negatives(const Point& point) {
  return std::ranges::count_if(point, [](double x) { return x < 0; });
}

/// Of the sign changes that leave the fit as it is, the one with the fewest negative parameters, so
/// that a width is positive.
Point upright(const Residuals& residuals, const Point& point) {
  Point best = point;
  const double depth = misfit(residuals, point);
  for (unsigned signs = 1; point.size() <= most_mirrored && signs < 1U << point.size(); ++signs) {
    Point mirrored = point;
    for (std::size_t i = 0; i < point.size(); ++i) mirrored[i] *= ((signs >> i) & 1U) != 0 ? -1 : 1;
    if (negatives(mirrored) < negatives(best) &&
        misfit(residuals, mirrored) <= depth * (1 + same_share))
      best = std::move(mirrored);
  }
  return best;
}

}  // namespace

EasierFit::EasierFit(const Residuals& whole, std::size_t most)
    : data(some_rows(whole, most)), residuals(whole.model(), data, 1, false) {
  constexpr double usual_scatter = 1e-3;  // as a share of the data, beside which priors are weighed
  residuals.scale.scatter = usual_scatter * whole.scale.scatter;
}

std::vector<Point> search_minima(const Residuals& residuals, const Point& start) {
  const FitModel& model = residuals.model();
  const std::vector<std::size_t> linear = linear_parameters(model);
  std::vector<std::size_t> guessed;
  for (std::size_t i = 0; i < start.size(); ++i) {
    const auto& prior = model.parameters[i].prior;
    if (!model.parameters[i].has_start && !(prior && prior->is_normal()) &&
        !std::ranges::contains(linear, i))
      guessed.push_back(i);
  }
  if (guessed.empty()) return {};
  const bool is_costly = !model.program().calls.empty();
  const EasierFit easier(residuals, is_costly ? costly_rows : rows_to_approach);
  Guesser guesser(model, easier.data, guessed, residuals.count());
  const std::vector<Series> judged =
      some_rows(residuals, is_costly                 ? costly_rows
                           : guesser.has_frequency() ? rows_to_judge_sine
                                                     : rows_to_judge);
  Projection projection(model, judged, linear);
  const std::size_t guesses =
      std::min(most_guesses_a_round,
               guessed.size() * guesses_a_round_and_parameter +
                   (guesser.has_frequency() ? guesses_a_round_and_row * residuals.count() : 0));

  std::vector<Minimum> minima;
  const auto follow = [&](const Point& from) {
    if (!std::isfinite(misfit(easier.residuals, from))) return;
    Point point = approach(easier.residuals, from);
    const double depth = misfit(easier.residuals, point);
    double shape = 0;
    easier.residuals.for_each(point, [&](std::size_t row, double residual, double sigma) {
      shape += residual / sigma * arbitrary_weight(row, 0);
    });
    const auto same = std::ranges::find_if(minima, [&](const Minimum& known) {
      return std::abs(known.depth - depth) <= same_share * depth &&
             std::pow(known.shape - shape, 2) <= same_shape * depth;
    });
    if (same == minima.end()) return minima.push_back({depth, shape, std::move(point)});
    if (negatives(point) < negatives(same->point)) same->point = std::move(point);
  };
  for (std::size_t round = 0; round < rounds; ++round) {
    std::pair best(infinity, start);
    Point point = start;
    for (std::size_t i = 0; i < guesses; ++i) {
      guesser.guess(point);
      if (const double chi2 = projection.solve(point); chi2 < best.first) best = {chi2, point};
    }
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (const auto& prior = model.parameters[i].prior)
        best.second[i] = std::clamp(best.second[i], prior->range().low, prior->range().high);
    }
    follow(best.second);
  }
  if (!guesser.has_frequency()) follow(start);  // which might lead to an alias
  std::ranges::stable_sort(minima, {}, &Minimum::depth);
  std::vector<Point> points;
  points.reserve(minima.size());
  for (const auto& [depth, shape, point] : minima)
    points.push_back(points.empty() ? upright(easier.residuals, point) : point);
  return points;
}

}  // namespace errprop
