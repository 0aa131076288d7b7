#include "model/symmetric.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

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

}  // namespace errprop
