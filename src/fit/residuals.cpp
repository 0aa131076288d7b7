#include "fit/residuals.hpp"

#include <algorithm>
#include <cmath>

#include <array>
#include "base/pipeline.hpp"
#include "errprop/limits.hpp"
#include "fit/jacobian.hpp"
#include "formula/evaluator.hpp"

namespace errprop {
namespace {

using simd::block;

constexpr std::size_t rows_a_task = 128 * block;
/// Errors are measured in one block of this many.
constexpr std::size_t sparse = 32;
constexpr double half_ulp = 0x1p-53;
/// A column whose square is below this has underflowed, and has no direction.
constexpr double least_square = 1e-290;
/// The relative error of a second derivative, which the slopes hold where x has errors.
constexpr double curvature_error = 1e-10;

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

/// Evaluates one block of rows. Each thread needs its own.
class Residuals::Block {
 public:
  Block(const Residuals& whole, const Point& parameters, bool with_slopes)
      : whole_(whole), model_(whole.model()), with_slopes_(with_slopes) {
    with_slopes || whole.has_x_errors() ? (void)jacobian_.emplace(model_)
                                        : (void)evaluator_.emplace(model_.program());
    simd::kernels().fill(rows_[ones], 1, block);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      simd::kernels().fill(input(model_.parameters[i].input), parameters[i], block);
  }

  /// out = (model − data)/σ, for the rows from `first`. Rows past the end repeat that one, with no
  /// weight.
  ERRPROP_VECTORISED void find_residuals(std::size_t first, double* out, bool with_errors = false) {
    first_ = first;
    size = std::min(block, whole_.count() - first);
    lanes = simd::round_up(size);
    for (const FitModel::Variable& variable : model_.variables) {
      const Series& series = whole_.series(variable.series);
      copy(series.values, input(variable.input));
      if (!series.sigmas.empty()) copy(series.sigmas, jacobian_->sigmas(variable.input));
    }
    if (jacobian_) {
      jacobian_->run(lanes, with_errors, with_slopes_ && whole_.has_x_errors());
    } else {
      evaluator_->anchor(lanes);
      evaluator_->run(lanes);
    }
    weigh();
    y_ = view(whole_.series(model_.response).values, response);
    const double* f = jacobian_ ? jacobian_->values() : evaluator_->output();

    const double* w = rows_[weight];
    for (std::size_t i = 0; i < lanes; ++i) out[i] = (f[i] - y_[i]) * w[i];
  }

  /// The slopes of those residuals, which are `columns[0]`, in the columns that follow.
  ERRPROP_VECTORISED void find_slopes(simd::Rows& columns) {
    if (whole_.has_x_errors()) jacobian_->differentiate_variance();
    const double* r = columns[0];
    const double* w = rows_[weight];
    for (std::size_t j = 0; j < model_.parameters.size(); ++j) {
      const std::size_t index = model_.parameters[j].input;
      const double* slopes = jacobian_->slopes(index);
      double* __restrict column = columns[j + 1];
      for (std::size_t i = 0; i < lanes; ++i) column[i] = slopes[i] * w[i];
      for (std::size_t i = 0; whole_.has_x_errors() && i < lanes; ++i)
        column[i] -= r[i] * (jacobian_->variance_slopes(index)[i] * w[i]) * w[i];
      if (!std::isfinite(simd::kernels().dot(column, column, lanes)))
        std::replace_if(column, column + lanes, [](double x) { return !std::isfinite(x); }, 0);
    }
  }

  /// The block stands for `rows` rows. The rounding is also that of what cancels inside the model.
  void add_errors(Sums& sums, std::size_t rows) const {
    const double* w = rows_[weight];
    const double share = static_cast<double>(rows) / static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) {
      sums.rounding += share * square((jacobian_->noise()[i] + half_ulp * std::abs(y_[i])) * w[i]);
      for (std::size_t j = 0; j < model_.parameters.size(); ++j) {
        sums.slopes[j] += square(jacobian_->slopes(model_.parameters[j].input)[i] * w[i]);
        sums.errors[j] += square(jacobian_->errors(model_.parameters[j].input)[i] * w[i]);
      }
    }
  }

  [[nodiscard]] const double* weights() const { return rows_[weight]; }

  std::size_t size = 0;
  std::size_t lanes = 0;  ///< that, rounded up for the kernels

 private:
  enum Array : std::size_t { response, weight, ones, array_count };

  double* input(std::size_t index) {
    return jacobian_ ? jacobian_->input(index) : evaluator_->input(index);
  }

  void copy(const std::vector<double>& from, double* to) const {
    std::fill(std::copy_n(&from[first_], size, to), to + lanes, from[first_]);
  }

  /// Whole vectors of data are read where they lie.
  const double* view(const std::vector<double>& data, Array spare) {
    if (size == lanes) return &data[first_];
    copy(data, rows_[spare]);
    return rows_[spare];
  }

  /// With errors in x, by the effective variance: σ² + Σ (∂f/∂x σₓ)².
  void weigh() {
    double* w = rows_[weight];
    if (!whole_.has_errors()) simd::kernels().fill(w, whole_.scatter, lanes);
    const double* sigma =
        whole_.has_errors() ? view(whole_.series(model_.response).sigmas, weight) : w;
    for (const FitModel::Variable& variable : model_.variables) {
      if (whole_.series(variable.series).sigmas.empty()) continue;
      for (std::size_t i = 0; i < lanes; ++i)
        w[i] = std::sqrt(square(sigma[i]) + square(jacobian_->slopes(variable.input)[i]));
      sigma = w;
    }
    simd::kernels().apply[static_cast<std::size_t>(Op::divide)](w, rows_[ones], sigma, nullptr,
                                                                lanes);
    std::fill(w + size, w + lanes, 0.0);
  }

  const Residuals& whole_;
  const FitModel& model_;
  bool with_slopes_;
  std::optional<Evaluator> evaluator_;  ///< which is quicker, where no slope is needed
  std::optional<Jacobian> jacobian_;
  simd::Rows rows_{array_count};
  std::size_t first_ = 0;
  const double* y_ = nullptr;
};

Residuals::Residuals(const FitModel& model, const std::vector<Series>& data, unsigned threads)
    : model_(&model),
      data_(&data),
      threads_(thread_count(threads)),
      has_x_errors_(std::ranges::any_of(model.variables, [&](const FitModel::Variable& v) {
        return !data[v.series].sigmas.empty();
      })) {}

Residuals::Sums Residuals::pass(const Point& parameters, bool with_slopes) const {
  const std::size_t n = with_slopes ? parameters.size() + 1 : 1;
  const auto run_task = [&](std::size_t task) {
    Sums sums(n - 1);
    Block rows(*this, parameters, with_slopes);
    simd::Rows columns(n, block + simd::round_up(n));
    for (std::size_t first = task * rows_a_task;
         first < std::min(count(), (task + 1) * rows_a_task); first += block) {
      const bool with_errors = with_slopes && first % (sparse * block) == 0;
      rows.find_residuals(first, columns[0], with_errors);
      if (with_errors) rows.add_errors(sums, std::min(count() - first, sparse * block));
      if (with_slopes) rows.find_slopes(columns);
      fold(sums.triangle, columns, n, rows.lanes);
    }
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
  key.push_back(scatter);
  const auto [known, is_new] = chi2_.try_emplace(std::move(key));
  if (is_new) known->second = square(pass(parameters, false).triangle[0]);
  return known->second;
}

Residuals::Linearised Residuals::linearise(const Point& parameters) const {
  Sums sums = pass(parameters, true);
  Linearised result{std::move(sums.triangle), 0, has_x_errors() ? curvature_error : 0};
  result.noise = std::sqrt(sums.rounding) + 2 * half_ulp * result.triangle[0];
  for (std::size_t j = 0; j < parameters.size(); ++j) {
    if (sums.slopes[j] > 0)
      result.error = std::fmax(result.error, std::sqrt(sums.errors[j] / sums.slopes[j]));
  }
  return result;
}

void Residuals::for_each(const Point& parameters,
                         const std::function<void(std::size_t, double, double)>& visit) const {
  Block rows(*this, parameters, false);
  simd::Rows r(1);
  for (std::size_t first = 0; first < count(); first += block) {
    rows.find_residuals(first, r[0]);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const double sigma = 1 / rows.weights()[i];
      visit(first + i, -r[0][i] * sigma, sigma);
    }
  }
}

}  // namespace errprop
