#include "distribution/symmetric.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "base/quad.hpp"

namespace errprop {
namespace {

Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> decomposed(const std::vector<double>& matrix,
                                                          std::size_t n) {
  const auto size = static_cast<Eigen::Index>(n);
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(
      Eigen::MatrixXd(Eigen::MatrixXd::Map(matrix.data(), size, size)));
}

}  // namespace

LeastEigenpair least_eigenpair(const std::vector<double>& matrix, std::size_t n) {
  const auto solver = decomposed(matrix, n);
  const double* first = solver.eigenvectors().data();
  return {solver.eigenvalues()[0], {first, first + n}};
}

std::vector<double> square_root(const std::vector<double>& matrix, std::size_t n) {
  const auto solver = decomposed(matrix, n);
  const double* values = solver.eigenvalues().data();
  const double* vectors = solver.eigenvectors().data();
  const double noise = 1e-15 * static_cast<double>(n);
  std::vector<double> factor(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    double* row = &factor[i * n];
    double squares = 0;
    for (std::size_t j = 0; j < n; ++j) {
      const std::size_t k = n - 1 - j;
      row[j] = values[k] > noise ? vectors[k * n + i] * std::sqrt(values[k]) : 0;
      squares += row[j] * row[j];
    }
    for (std::size_t j = 0; j < n && squares > 0; ++j)
      row[j] *= std::sqrt(matrix[i * n + i] / squares);
  }
  return factor;
}

std::vector<double> triangular_factor(const std::vector<double>& factor, std::size_t n) {
  const auto rows = static_cast<Eigen::Index>(n);
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(
      Eigen::MatrixXd::Map(factor.data(), std::ssize(factor) / rows, rows));
  std::vector<double> lower(n * n);
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j)
      lower[i * rows + j] = std::copysign(1.0, qr.matrixQR()(j, j)) * qr.matrixQR()(j, i);
  }
  return lower;
}

template <typename T>
void cholesky(T* matrices, std::size_t n, std::size_t width) {
  // An input that the earlier ones determine, as at r = ±1, leaves a pivot of rounding alone.
  constexpr bool is_quad = std::is_same_v<T, Quad>;
  const double noise = 4 * (is_quad ? quad_rounding : 0x1p-53) * static_cast<double>(n);
  const auto root = [](T x) -> T {
    return is_quad ? static_cast<T>(quad::sqrt(x)) : std::sqrt(static_cast<double>(x));
  };
  const auto entry = [&](std::size_t i, std::size_t j) { return matrices + (i * n + j) * width; };
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      T* l = entry(i, j);
      for (std::size_t k = 0; k < width; ++k) {
        T rest = l[k];
        for (std::size_t m = 0; m < j; ++m) rest -= entry(i, m)[k] * entry(j, m)[k];
        const T pivot = entry(j, j)[k];
        const bool is_zero = size_of(rest) <= noise * (i == j ? l[k] : 1) && (i == j || pivot == 0);
        l[k] = is_zero ? 0 : i == j ? root(rest) : rest / pivot;
      }
      if (j < i) std::fill_n(entry(j, i), width, 0.0);
    }
  }
}

template void cholesky(double*, std::size_t, std::size_t);
template void cholesky(Quad*, std::size_t, std::size_t);

bool is_nearly_singular(const double* factor, std::size_t n, std::size_t width) {
  constexpr double least_pivot = 1e-4;
  for (std::size_t i = 0; i < n; ++i) {
    if (factor[(i * n + i) * width] < least_pivot) return true;
  }
  return false;
}

}  // namespace errprop
