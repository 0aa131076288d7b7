#include <boost/math/distributions/arcsine.hpp>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <boost/math/distributions/uniform.hpp>

#include "lowering/make_problem.hpp"
#include "model/joint.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

namespace math = boost::math;

/// The probability below x, or above it.
using Tail = std::function<double(double x, bool upper)>;

template <typename Distribution>
Tail tail_of(Distribution distribution) {
  return [=](double x, bool upper) {
    return upper ? cdf(complement(distribution, x)) : cdf(distribution, x);
  };
}

Tail cut_below(const Tail& whole, double bound) {
  return [=](double x, bool upper) {
    return (upper ? whole(x, true) : whole(bound, true) - whole(x, true)) / whole(bound, true);
  };
}

/// For a distribution that is symmetric about 0, from the probability above a positive x.
Tail mirrored(double (*above)(double)) {
  return [=](double x, bool upper) { return above(upper ? x : -x); };
}

TEST(Variate, DrawsFollowBoostsDistributionFunctionsFarIntoTheTails) {
  const std::vector<std::pair<std::string, Tail>> laws{
      {"0±1,dof=1", tail_of(math::students_t(1))},
      {"0±1,dof=4", tail_of(math::students_t(4))},
      {"0±1,dof=300", tail_of(math::students_t(300))},
      {"0±1,rect", tail_of(math::uniform(-1, 1))},
      {"0±1,tri", tail_of(math::triangular(-1, 0, 1))},
      {"0±1,arcsine", tail_of(math::arcsine(-1, 1))},
      {"uniform(2,5)", tail_of(math::uniform(2, 5))},
      {"triangular(0,1,4)", tail_of(math::triangular(0, 1, 4))},
      {"lognormal(1,0.8)", tail_of(math::lognormal(1, 0.8))},
      {"exponential(3)", tail_of(math::gamma_distribution<>(1, 3))},
      {"gamma(0.4,2)", tail_of(math::gamma_distribution<>(0.4, 2))},
      {"beta(2,5)", tail_of(math::beta_distribution<>(2, 5))},
      {"beta(0.6,0.8)", tail_of(math::beta_distribution<>(0.6, 0.8))},
      {"count(0)", tail_of(math::gamma_distribution<>(1))},
      {"count(100000)", tail_of(math::gamma_distribution<>(100001))},
      {"proportion(1,12)", tail_of(math::beta_distribution<>(2, 12))},
      {"logpdf(29*ln(x)+32*ln(1-x),0,1)", tail_of(math::beta_distribution<>(30, 33))},
      {"logpdf(-((x-12345.678)/0.001)^2/2,0,1e6)", tail_of(math::normal(12345.678, 0.001))},
      {"1±9,min=0", cut_below(tail_of(math::normal(1, 9)), 0)},
      {"-30±1,min=0", cut_below(tail_of(math::normal(-30, 1)), 0)},
      {"10+1-2",
       [](double x, bool upper) { return tail_of(math::normal(10, upper ? 1 : 2))(x, upper); }},
      {"trapezoid(-1,1,0.5)",
       mirrored([](double x) { return x > 0.5 ? (1 - x) * (1 - x) / 1.5 : 0.5 - x / 1.5; })},
      {"ctrap(-1,1,0.5)", mirrored([](double x) {
         return x > 0.5 ? (1.5 - x - x * std::log(1.5 / x)) / 2 : 0.5 - x * std::log(3.0) / 2;
       })},
  };
  for (const auto& [text, tail] : laws) {
    const Variate variate = make_joint(make_problem(bind_job({parse_statement("x=" + text)})))
                                .inputs[0]
                                .components[0]
                                .variate;
    const bool has_pole = text.contains("arcsine");  // near which doubles run out
    for (int step = -50; step <= 50; ++step) {
      const double z = step * (has_pole ? 0.08 : 0.11) + 1e-3;
      const double wanted = std::erfc(std::abs(z) / std::sqrt(2.0)) / 2;
      std::array<double, simd::block> x{z};
      if (variate.curve) simd::kernels().interpolate(x.data(), x.data(), variate.curve->cubics());
      simd::kernels().place(x.data(), variate.placement);
      ASSERT_NEAR(tail(x[0], z > 0), wanted, std::min(5e-6, 0.01 * wanted))
          << text << " at z = " << z;
    }
  }
}

TEST(Variate, SecondOrderIsExactForASquareOfEachShape) {
  for (const std::string pdf :
       {"1±2,rect", "1±2,tri", "1±2,arcsine", "triangular(0,1,4)", "trapezoid(0,3,0.4)",
        "ctrap(1,3,0.5)", "lognormal(0,0.2)", "gamma(9,2)", "beta(2,5)"}) {
    const Result result = result_of("x^2 x=" + pdf, {.samples = 1 << 20});
    EXPECT_NEAR(result.second_order->value / result.monte_carlo->value, 1, 1e-4) << pdf;
    EXPECT_NEAR(result.second_order->u / result.monte_carlo->u, 1, 1e-3) << pdf;
  }
}

TEST(LogDensity, APeakNarrowerThanTheScanIsFound) {
  const Report report =
      report_of("prob(x>3) x=logpdf(ln(exp(-x^2/2)+1e7*exp(-((x-3.3001)/1e-7)^2/2)),-9,9)");
  EXPECT_NEAR(report.probabilities[0].value, (1 + 0.00135) / 2, 0.003);
}

}  // namespace
}  // namespace errprop::test
