#include "fit/residuals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/interruption.hpp"
#include "base/pipeline.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

using simd::block;

constexpr std::size_t rows_a_task = 128 * block;
/// Errors are measured in one block of this many.
constexpr std::size_t sparse = 32;
constexpr double half_ulp = 0x1p-53;
/// A column whose square is below this has underflowed, and has no direction.
constexpr double least_square = 1e-290;
/// The share of a shift over which the gradient is differenced.
constexpr double shift_step = 0.01;

double square(double x) { return x * x; }

/// Scale a column by a power of two where its square would be out of range, as that of ∂f/∂A is
/// for A·exp(0.2·2000). Returns the factor that undoes this.
double bring_into_range(double* column, std::size_t height) {
  const double square = simd::kernels().dot(column, column, height);
  if (square > least_square && square < 1 / least_square) return 1;
  double largest = 0;
  for (std::size_t i = 0; i < height; ++i) largest = std::max(largest, std::abs(column[i]));
  if (!std::isnormal(largest)) return 1;
  const double scale = std::ldexp(1, std::ilogb(largest));
  for (std::size_t i = 0; i < height; ++i) column[i] /= scale;
  return scale;
}

/// Fold `rows` new rows of each of n columns into the triangle, by modified Gram–Schmidt. The
/// columns need room for the triangle after those rows.
void fold(std::vector<double>& triangle, simd::Rows& columns, std::size_t n, std::size_t rows) {
  const simd::Kernels& kernels = simd::kernels();
  const std::size_t height = rows + simd::round_up(n);
  std::array<double, limits::fit_parameters + 1> scales;  // NOLINT(*-member-init)
  for (std::size_t j = 0; j < n; ++j) {
    std::fill(std::copy_n(&triangle[j * n], n, columns[j] + rows), columns[j] + height, 0.0);
    scales[j] = j == 0 ? 1 : bring_into_range(columns[j], height);
  }
  for (std::size_t i = 0; i < n; ++i) {
    const double square = kernels.dot(columns[i], columns[i], height);
    const double norm = std::sqrt(square);
    triangle[i * n + i] = norm * scales[i];
    for (std::size_t j = i + 1; j < n; ++j) {
      const double overlap =
          square > least_square ? kernels.dot(columns[i], columns[j], height) / square : 0;
      triangle[j * n + i] = overlap * norm * scales[j];
      kernels.add_scaled(columns[j], columns[j], -overlap, columns[i], height);
    }
  }
}

/// Multiply by the inverse of a lower triangular factor.
void whiten(std::span<double> column, const std::vector<double>& factor) {
  for (std::size_t i = 0; i < column.size(); ++i) {
    const double* row = &factor[i * column.size()];
    column[i] = (column[i] - std::transform_reduce(row, row + i, column.begin(), 0.0)) / row[i];
  }
}

Noise noise_of(const FitModel& model, const std::vector<Series>& data, bool is_full) {
  if (is_full && model.is_of_counts) return Noise::poisson;
  const auto has_errors = [&](const FitModel::Variable& v) {
    return !data[v.series].sigmas.empty();
  };
  return std::ranges::any_of(model.variables, has_errors) ? Noise::orthogonal : Noise::normal;
}

}  // namespace

struct Residuals::Sums {
  explicit Sums(std::size_t parameters)
      : triangle((parameters + 1) * (parameters + 1)), slopes(parameters), errors(parameters) {}

  std::vector<double> triangle;
  // Of squares, from some of the blocks:
  Point slopes;  ///< of each column of the Jacobian
  Point errors;  ///< of those
  double rounding = 0;
};

/// The residuals of one block of rows, and their slopes. Each thread needs its own.
class Residuals::Block {
 public:
  Block(const Residuals& whole, const Point& parameters, bool with_slopes)
      : points(whole.model(), whole.data(), parameters,
               with_slopes || whole.noise() == Noise::orthogonal),
        likelihood(make_likelihood(whole.noise(), whole.model(), whole.scale)) {}

  /// Lanes past the last row have no weight.
  void find_residuals(std::size_t first, double* out, Purpose purpose, bool with_errors = false) {
    points.load(first, with_errors);
    likelihood->find(points, purpose, out, weights[0]);
    std::fill(out + points.size, out + points.lanes, 0.0);
    std::fill(weights[0] + points.size, weights[0] + points.lanes, 0.0);
  }

  /// In the columns after the first, from `offset` on.
  ERRPROP_VECTORISED void find_slopes(simd::Rows& columns, std::size_t offset) {
    const double* w = weights[0];
    const std::size_t lanes = points.lanes;
    for (std::size_t j = 0; j < points.model.parameters.size(); ++j) {
      const double* slopes = points.jacobian.value().slopes(points.model.parameters[j].input);
      double* __restrict column = columns[j + 1] + offset;
      for (std::size_t i = 0; i < lanes; ++i) column[i] = slopes[i] * w[i];
      if (!std::isfinite(simd::kernels().dot(column, column, lanes)))
        std::replace_if(column, column + lanes, [](double x) { return !std::isfinite(x); }, 0);
    }
  }

  /// The block stands for `rows` rows. The rounding is also that of what cancels inside the model.
  void add_errors(Sums& sums, std::size_t rows) const {
    const double* w = weights[0];
    const Jacobian& jacobian = points.jacobian.value();
    const double share = static_cast<double>(rows) / static_cast<double>(points.size);
    for (std::size_t i = 0; i < points.size; ++i) {
      sums.rounding +=
          share * square((jacobian.noise()[i] + half_ulp * std::abs(points.y[i])) * w[i]);
      for (std::size_t j = 0; j < sums.slopes.size(); ++j) {
        sums.slopes[j] += square(jacobian.slopes(points.model.parameters[j].input)[i] * w[i]);
        sums.errors[j] += square(jacobian.errors(points.model.parameters[j].input)[i] * w[i]);
      }
    }
  }

  PointBlock points;
  std::unique_ptr<Likelihood> likelihood;
  simd::Rows weights{1};
};

Residuals::Residuals(const FitModel& model, const std::vector<Series>& data, unsigned threads,
                     bool is_full)
    : model_(&model),
      data_(&data),
      threads_(thread_count(threads)),
      noise_(noise_of(model, data, is_full)),
      row_factor_(is_full ? model.row_factor.get() : nullptr) {}

Residuals::Sums Residuals::pass(const Point& parameters, bool with_slopes, Purpose purpose) const {
  allow_interruption();
  const std::size_t n = with_slopes ? parameters.size() + 1 : 1;
  static_assert(limits::covariance_rows <= rows_a_task);
  const bool holds_all = row_factor_ != nullptr;  // since each row then mixes with those before it
  const auto run_task = [&](std::size_t task) {
    Sums sums(n - 1);
    Block rows(*this, parameters, with_slopes);
    simd::Rows columns(n, (holds_all ? simd::round_up(count()) : block) + simd::round_up(n));
    for (std::size_t first = task * rows_a_task;
         first < std::min(count(), (task + 1) * rows_a_task); first += block) {
      const bool with_errors = with_slopes && first % (sparse * block) == 0;
      rows.find_residuals(first, columns[0] + (holds_all ? first : 0), purpose, with_errors);
      if (with_errors) rows.add_errors(sums, std::min(count() - first, sparse * block));
      if (with_slopes) rows.find_slopes(columns, holds_all ? first : 0);
      if (!holds_all) fold(sums.triangle, columns, n, rows.points.lanes);
    }
    for (std::size_t j = 0; holds_all && j < n; ++j) whiten({columns[j], count()}, *row_factor_);
    if (holds_all) fold(sums.triangle, columns, n, simd::round_up(count()));
    return sums;
  };

  const std::size_t tasks = (count() + rows_a_task - 1) / rows_a_task;
  if (tasks == 1) return run_task(0);
  Sums total(n - 1);
  simd::Rows stacked(n, 2 * simd::round_up(n));
  run_in_order(
      std::min<std::size_t>(threads_, tasks), counting_to(tasks), [&] { return run_task; },
      [&](const Sums& sums) {
        for (std::size_t j = 0; j < n; ++j)
          std::fill(std::copy_n(&sums.triangle[j * n], n, stacked[j]),
                    stacked[j] + simd::round_up(n), 0.0);
        fold(total.triangle, stacked, n, simd::round_up(n));
        for (std::size_t j = 0; j + 1 < n; ++j) {
          total.slopes[j] += sums.slopes[j];
          total.errors[j] += sums.errors[j];
        }
        total.rounding += sums.rounding;
      });
  return total;
}

double Residuals::chi2(const Point& parameters) const {
  if (std::ranges::any_of(parameters, [](double x) { return std::isnan(x); })) return undefined;
  Point key = parameters;
  key.insert(key.end(), {scale.scatter, scale.factor});
  const auto [known, is_new] = chi2_.try_emplace(std::move(key));
  if (is_new) known->second = square(pass(parameters, false, Purpose::misfit).triangle[0]);
  return known->second;
}

Residuals::Linearised Residuals::linearise(const Point& parameters, Purpose purpose) const {
  Sums sums = pass(parameters, true, purpose);
  Linearised result{std::move(sums.triangle)};
  result.noise = std::sqrt(sums.rounding) + 2 * half_ulp * result.triangle[0];
  for (std::size_t j = 0; j < parameters.size(); ++j) {
    if (sums.slopes[j] > 0)
      result.error = std::fmax(result.error, std::sqrt(sums.errors[j] / sums.slopes[j]));
  }
  return result;
}

Point Residuals::gradient_change(const Point& parameters, const Matrix& shifts) const {
  Point change(parameters.size());
  std::vector<Series> moved = data();
  for (const double step : {-shift_step, shift_step}) {
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      for (std::size_t row = 0; row < shifts[i].size(); ++row)
        moved[i].values[row] = series(i).values[row] + step * shifts[i][row];
    }
    Residuals other(*model_, moved, threads_);
    other.scale = scale;
    const std::vector<double> triangle = other.pass(parameters, true, Purpose::scoring).triangle;
    for (std::size_t j = 0; j < change.size(); ++j)
      change[j] += triangle[0] * triangle[(j + 1) * (change.size() + 1)] / (2 * step);
  }
  return change;
}

void Residuals::for_each(const Point& parameters,
                         const std::function<void(std::size_t, double, double)>& visit) const {
  Block rows(*this, parameters, false);
  simd::Rows r(1);
  for (std::size_t first = 0; first < count(); first += block) {
    rows.find_residuals(first, r[0], Purpose::scoring);
    for (std::size_t i = 0; i < rows.points.size; ++i) {
      const double sigma = 1 / rows.weights[0][i];
      visit(first + i, -r[0][i] * sigma, sigma);
    }
  }
}

std::vector<double> Residuals::offsets(const Point& parameters) const {
  Block rows(*this, parameters, false);
  simd::Rows r(1);
  std::vector<double> all;
  for (std::size_t first = 0; first < count(); first += block) {
    rows.find_residuals(first, r[0], Purpose::scoring);
    rows.likelihood->find_offsets(rows.points, r[0]);
    all.append_range(std::span(r[0], rows.points.size));
  }
  return all;
}

}  // namespace errprop
