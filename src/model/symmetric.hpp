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

}  // namespace errprop
