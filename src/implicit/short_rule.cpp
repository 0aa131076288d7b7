#include "implicit/short_rule.hpp"

#include <functional>

#include "implicit/panels.hpp"

namespace errprop {
namespace {

/// The ends of [−1, 1], and the zeros of the derivative of Legendre's P₈.
constexpr std::array nodes{-1.0, -0.8997579954114602, -0.6771862795107377, -0.3631174638261782,
                           0.0,  0.3631174638261782,  0.6771862795107377,  0.8997579954114602,
                           1.0};
constexpr std::size_t count = nodes.size();

constexpr double legendre(int degree, double x) {
  return degree < 2 ? (degree == 0 ? 1 : x)
                    : ((2 * degree - 1) * x * legendre(degree - 1, x) -
                       (degree - 1) * legendre(degree - 2, x)) /
                          degree;
}

/// Those that give the mean of the formula times one Legendre polynomial.
constexpr std::array<double, count> weights_for(int degree) {
  std::array<double, count> weights{};
  for (std::size_t j = 0; j < count; ++j) {
    const double highest = legendre(count - 1, nodes[j]);
    weights[j] = legendre(degree, nodes[j]) / (count * (count - 1) * highest * highest);
  }
  return weights;
}

constexpr std::array weights{weights_for(0), weights_for(count - 2), weights_for(count - 1)};

}  // namespace

template <typename T>
ShortRule<T>::ShortRule(Body<T>& body)
    : body_(&body), samples_(count * (1 + body.routine().parts.size())) {}

template <typename T>
ERRPROP_VECTORISED void ShortRule<T>::run(Arguments<T> arguments, std::size_t n, T* values,
                                          T* roughness) {
  const std::vector<Routine::Part>& parts = body_->routine().parts;
  const T* from = arguments[0];
  const T* to = arguments[1];
  T* x = body_->x();
  body_->load(arguments, n, std::identity());
  for (std::size_t j = 0; j < count; ++j) {
    const T share = (1 + nodes[j]) / 2;
    ERRPROP_INDEPENDENT
    for (std::size_t k = 0; k < n; ++k) x[k] = (1 - share) * from[k] + share * to[k];
    std::copy_n(body_->run(), n, samples_[j]);
    for (std::size_t i = 0; i < parts.size(); ++i)
      std::copy_n(body_->part(i), n, samples_[(i + 1) * count + j]);
  }
  const T* f = samples_[0];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < n; ++k) {
    T mean = 0;
    T odd = 0;
    T even = 0;
#pragma GCC unroll 9
    for (std::size_t j = 0; j < count; ++j) {
      mean += weights[0][j] * f[j * simd::block + k];
      odd += weights[1][j] * f[j * simd::block + k];
      even += weights[2][j] * f[j * simd::block + k];
    }
    values[k] = mean * (to[k] - from[k]);
    roughness[k] = (size_of(odd) + size_of(even)) / size_of(mean);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const T reach = reach_of(parts[i]);
    const T* part = samples_[(i + 1) * count];
    ERRPROP_INDEPENDENT
    for (std::size_t k = 0; k < n; ++k) {
      const auto [lowest, highest] = range_of_samples<count>(part + k);
      roughness[k] = is_calm_between(lowest, highest, reach) ? roughness[k] : endless<T>;
    }
  }
}

template class ShortRule<double>;
template class ShortRule<Quad>;

}  // namespace errprop
