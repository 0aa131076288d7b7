#include "distribution/tails.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace errprop {
namespace {

// Long double is several times slower, and gains nothing that is printed.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr double as_good_as_infinite = 1e12;

/// A dof of 2 may have been computed as 1.9999999.
boost::math::students_t_distribution<double, InDouble> student(double dof) {
  return {std::max(1.0, std::floor(dof + 1e-6))};
}

}  // namespace

double normal_density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double student_tail(double t, double dof) {
  return dof < as_good_as_infinite && std::isfinite(t) ? cdf(complement(student(dof), t))
                                                       : normal_tail(t);
}

double chi_squared_tail(double chi2, double dof) {
  // Boost overflows on its way to 1, which this is to every digit by Chernoff's bound.
  if (const double ratio = chi2 / dof; ratio < 1 && dof / 2 * (ratio - 1 - std::log(ratio)) > 40)
    return 1;
  return boost::math::gamma_q(dof / 2, chi2 / 2, InDouble());
}

double fisher_tail(double ratio, double dof, double other_dof) {
  if (!(ratio > 0 && other_dof > 0)) return 1;
  return boost::math::ibeta(other_dof / 2, dof / 2, other_dof / (other_dof + dof * ratio),
                            InDouble());
}

double coverage_factor(double coverage, double dof) {
  coverage = std::min(coverage, 1 - 1e-15);  // that of -k 9 rounds to 1
  if (!(dof < as_good_as_infinite)) {
    return std::numbers::sqrt2 * boost::math::erf_inv(coverage, InDouble());
  }
  return quantile(complement(student(dof), (1 - coverage) / 2));
}

}  // namespace errprop
