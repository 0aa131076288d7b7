#pragma once

// The algebra of correlation matrices, which are stored by rows. Eigen stays behind this header.

#include <cstddef>
#include <vector>

namespace errprop {

struct LeastEigenpair {
  double value;
  std::vector<double> vector;
};
LeastEigenpair least_eigenpair(const std::vector<double>& matrix, std::size_t n);

/// F with F·Fᵀ = matrix, once negative eigenvalues are set to zero and the diagonal is restored.
/// Unlike Cholesky's factor it exists at r = ±1, and its first columns matter most, which suits
/// Sobol' points.
std::vector<double> square_root(const std::vector<double>& matrix, std::size_t n);

/// The lower triangular L, with no negative diagonal, for which L·Lᵀ = F·Fᵀ. F has n rows and at
/// least as many columns. No digit is lost, since that product is never formed.
std::vector<double> triangular_factor(const std::vector<double>& factor, std::size_t n);

/// Replace a correlation matrix by Cholesky's lower triangular factor, whose last entry is NaN
/// where there is none. For `width` matrices at once, the entries of one place lie side by side.
template <typename T>
void cholesky(T* matrices, std::size_t n, std::size_t width = 1);

/// Whether such a factor has lost over half the digits of some entry.
bool is_nearly_singular(const double* factor, std::size_t n, std::size_t width = 1);

}  // namespace errprop
