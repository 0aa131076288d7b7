#include "fit/residuals.hpp"

#include <algorithm>
#include <cmath>

#include "base/pipeline.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

using simd::block;

constexpr std::size_t rows_a_task = 128 * block;
/// Rounding is measured in one block of this many.
constexpr std::size_t sparse = 8;

/// Fold `rows` new rows of each of n columns into the triangle, by modified Gram–Schmidt. The
/// columns need room for the triangle after those rows.
void fold(std::vector<double>& triangle, simd::Rows& columns, std::size_t n, std::size_t rows) {
  const simd::Kernels& kernels = simd::kernels();
  const std::size_t height = rows + simd::round_up(n);
  for (std::size_t j = 0; j < n; ++j)
    std::fill(std::copy_n(&triangle[j * n], n, columns[j] + rows), columns[j] + height, 0.0);
  for (std::size_t i = 0; i < n; ++i) {
    const double square = kernels.dot(columns[i], columns[i], height);
    const double norm = triangle[i * n + i] = std::sqrt(square);
    for (std::size_t j = i + 1; j < n; ++j) {
      const double overlap =
          square > 1e-290 ? kernels.dot(columns[i], columns[j], height) / square : 0;
      triangle[j * n + i] = overlap * norm;
      kernels.add_scaled(columns[j], columns[j], -overlap, columns[i], height);
    }
  }
}

}  // namespace

/// Evaluates one block of rows. Each thread needs its own.
class Residuals::Block {
 public:
  Block(const Residuals& whole, const Point& parameters)
      : whole_(whole), evaluator_(whole.model().program()) {
    for (std::size_t i = 0; i < parameters.size(); ++i) set(i, parameters[i]);
  }

  void set(std::size_t parameter, double value) {
    simd::kernels().fill(evaluator_.input(whole_.model().parameters[parameter].input), value,
                         block);
  }

  /// Rows past the end repeat the first, with no weight.
  void load(std::size_t first) {
    first_ = first;
    size = std::min(block, whole_.count() - first);
    const FitModel& model = whole_.model();
    for (const FitModel::Variable& variable : model.variables)
      copy(whole_.series(variable.series).values, evaluator_.input(variable.input));
    copy(whole_.series(model.response).values, rows_[response]);
    whole_.has_errors() ? copy(whole_.series(model.response).sigmas, rows_[sigma])
                        : simd::kernels().fill(rows_[sigma], whole_.scatter, block);
    weigh(rows_[sigma]);
  }

  /// out = (model − data)/σ
  void residuals(double* out) {
    evaluator_.anchor(block);
    if (whole_.has_x_errors()) weigh_with_slopes();
    evaluator_.run(block);
    const double* f = evaluator_.output();
    const double* y = rows_[response];
    const double* w = rows_[weight];
    for (std::size_t i = 0; i < block; ++i) out[i] = (f[i] - y[i]) * w[i];
  }

  [[nodiscard]] const double* weights() const { return rows_[weight]; }

  /// The sum of squares of the residuals' rounding errors, which sees what cancels inside the
  /// model.
  [[nodiscard]] double rounding_squares() {
    evaluator_.run_with_noise(block);
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i)
      sum += std::pow(
          (evaluator_.noise()[i] + 1e-16 * std::abs(rows_[response][i])) * rows_[weight][i], 2);
    return sum;
  }

  std::size_t size = 0;

 private:
  enum Array : std::size_t { response, sigma, weight, effective, step, centre, spare, array_count };

  void copy(const std::vector<double>& from, double* to) const {
    std::fill(std::copy_n(&from[first_], size, to), to + block, from[first_]);
  }

  void weigh(const double* sigmas) {
    double* w = rows_[weight];
    for (std::size_t i = 0; i < block; ++i) w[i] = 1 / sigmas[i];
    std::fill(w + size, w + block, 0.0);
  }

  /// The effective variance: σ² + Σ (∂f/∂x σₓ)².
  void weigh_with_slopes() {
    constexpr double share = 1.0 / 64;
    const simd::Kernels& kernels = simd::kernels();
    double* total = rows_[effective];
    for (std::size_t i = 0; i < block; ++i) total[i] = rows_[sigma][i] * rows_[sigma][i];
    for (const FitModel::Variable& variable : whole_.model().variables) {
      const Series& series = whole_.series(variable.series);
      if (series.sigmas.empty()) continue;
      double* x = evaluator_.input(variable.input);
      copy(series.sigmas, rows_[step]);
      copy(series.values, rows_[centre]);
      for (const double side : {-share, share}) {
        kernels.add_scaled(x, rows_[centre], side, rows_[step], block);
        evaluator_.run(block);
        if (side < 0) std::copy_n(evaluator_.output(), block, rows_[spare]);
      }
      for (std::size_t i = 0; i < block; ++i)
        total[i] += std::pow((evaluator_.output()[i] - rows_[spare][i]) / (2 * share), 2);
      copy(series.values, x);
    }
    for (std::size_t i = 0; i < block; ++i) total[i] = std::sqrt(total[i]);
    weigh(total);
  }

  const Residuals& whole_;
  Evaluator evaluator_;
  simd::Rows rows_{array_count};
  std::size_t first_ = 0;
};

struct Residuals::Sums {
  explicit Sums(std::size_t steps)
      : triangle((steps + 1) * (steps + 1)), first(steps), second(steps) {}
  std::vector<double>
      triangle;  ///< with first differences for J, and 0 for those that have no value
  Point first;   ///< squares of each parameter's differences
  Point second;
  double rounding = 0;  ///< squares
};

Residuals::Residuals(const FitModel& model, const std::vector<Series>& data, unsigned threads)
    : model_(&model),
      data_(&data),
      threads_(thread_count(threads)),
      has_x_errors_(std::ranges::any_of(model.variables, [&](const FitModel::Variable& v) {
        return !data[v.series].sigmas.empty();
      })) {}

Residuals::Sums Residuals::pass(const Point& parameters, const Point& steps) const {
  const simd::Kernels& kernels = simd::kernels();
  const std::size_t n = steps.size() + 1;
  const auto run_task = [&](std::size_t task) {
    Sums sums(steps.size());
    Block rows(*this, parameters);
    simd::Rows columns(n + 1, block + simd::round_up(n));
    double* spare = columns[n];
    for (std::size_t first = task * rows_a_task;
         first < std::min(count(), (task + 1) * rows_a_task); first += block) {
      rows.load(first);
      rows.residuals(columns[0]);
      if (n > 1 && first % (sparse * block) == 0) {
        sums.rounding += rows.rounding_squares() *
                         static_cast<double>(std::min(count() - first, sparse * block)) /
                         static_cast<double>(rows.size);
      }
      for (std::size_t i = 0; i < steps.size(); ++i) {
        double* column = columns[i + 1];
        rows.set(i, parameters[i] + steps[i]);
        rows.residuals(column);
        rows.set(i, parameters[i] - steps[i]);
        rows.residuals(spare);
        rows.set(i, parameters[i]);
        kernels.add_scaled(column, column, -1, spare, block);
        const double squares = kernels.dot(column, column, block);
        sums.first[i] += squares;
        kernels.add_scaled(spare, spare, -1, columns[0], block);
        kernels.add_scaled(spare, column, 2, spare, block);
        sums.second[i] += kernels.dot(spare, spare, block);
        if (!std::isfinite(squares)) kernels.fill(column, 0, block);
      }
      fold(sums.triangle, columns, n, block);
    }
    return sums;
  };

  const std::size_t tasks = (count() + rows_a_task - 1) / rows_a_task;
  if (tasks == 1) return run_task(0);
  Sums total(steps.size());
  simd::Rows stacked(n, 2 * simd::round_up(n));
  run_in_order(
      std::min<std::size_t>(threads_, tasks), counting_to(tasks), [&] { return run_task; },
      [&](const Sums& sums) {
        for (std::size_t j = 0; j < n; ++j)
          std::fill(std::copy_n(&sums.triangle[j * n], n, stacked[j]),
                    stacked[j] + simd::round_up(n), 0.0);
        fold(total.triangle, stacked, n, simd::round_up(n));
        for (std::size_t i = 0; i < steps.size(); ++i) {
          total.first[i] += sums.first[i];
          total.second[i] += sums.second[i];
        }
        total.rounding += sums.rounding;
      });
  return total;
}

double Residuals::chi2(const Point& parameters) const {
  return std::pow(pass(parameters, {}).triangle[0], 2);
}

Residuals::Linearised Residuals::linearise(const Point& parameters, Point& steps,
                                           double tolerance) const {
  constexpr int most_tries = 8;
  const std::size_t n = parameters.size() + 1;
  for (int tries = 1;; ++tries) {
    Point taken(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double size = std::abs(parameters[i]);
      taken[i] = (size + std::max(steps[i], 1e-15 * size)) - size;
    }
    Sums sums = pass(parameters, taken);
    Linearised result{std::move(sums.triangle)};
    result.noise = std::sqrt(sums.rounding) + 2e-16 * result.triangle[0];
    bool is_worth_again = false;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (std::size_t k = 0; k < n; ++k) result.triangle[(i + 1) * n + k] /= 2 * taken[i];
      // The error is about rounding/h + (bend·h)², which is least at a known multiple of the step.
      const double first = std::sqrt(sums.first[i]);
      const double rounding = result.noise / first;
      const double second = std::max(std::sqrt(sums.second[i]) - 16 * result.noise, 0.0);
      const double bend = second == 0 ? 0 : second / first;
      const bool is_too_wide =
          !std::isfinite(first + bend);  // out of the domain, or clean over a peak
      const double factor =
          is_too_wide  ? 1e-3
          : first == 0 ? 1e3
                       : std::clamp(std::cbrt(rounding / (2 * bend * bend + 1e-60)), 1e-3, 1e3);
      const bool may_grow =
          first == 0 ? taken[i] < 1e-3 * std::max(std::abs(parameters[i]), 1.0) : rounding > 1e-14;
      steps[i] = taken[i] * (factor < 1 || may_grow ? factor : 1);
      result.is_straight.push_back(bend == 0 && first > 0);
      if (first > 0) result.error = std::max(result.error, rounding + bend * bend);
      is_worth_again |= !(rounding + bend * bend <= tolerance) &&
                        (steps[i] > 4 * taken[i] || steps[i] < taken[i] / 4);
    }
    if (!is_worth_again || tries == most_tries) return result;
  }
}

void Residuals::for_each(const Point& parameters,
                         const std::function<void(std::size_t, double, double)>& visit) const {
  Block rows(*this, parameters);
  simd::Rows r(1);
  for (std::size_t first = 0; first < count(); first += block) {
    rows.load(first);
    rows.residuals(r[0]);
    for (std::size_t i = 0; i < rows.size; ++i)
      visit(first + i, -r[0][i] / rows.weights()[i], 1 / rows.weights()[i]);
  }
}

}  // namespace errprop
