#include <numbers>

#include "lowering/make_problem.hpp"
#include "model/model.hpp"
#include "report/formats.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

constexpr double z95 = 1.959963984540054;

/// Long enough to be drawn in floats. With 5 digits, it never is.
MonteCarlo long_run(const std::string& job, int digits = 2) {
  Options options{.method = Method::monte_carlo, .samples = 1 << 21};
  options.digits = digits;
  return result_of(job, options).monte_carlo.value();
}

TEST(Singles, StandardErrorsHoldTheirRounding) {
  const auto lognormal = [](double median, double s) {
    return std::array{median * std::exp(s * s / 2),
                      median * std::sqrt(std::expm1(s * s) * std::exp(s * s)),
                      median * std::exp(-z95 * s), median * std::exp(z95 * s)};
  };
  const auto normal = [](double mean, double sd) {
    return std::array{mean, sd, mean - z95 * sd, mean + z95 * sd};
  };
  for (const auto& [job, truth] : std::map<std::string, std::array<double, 4>>{
           {"exp(-x) x=1.1±0.2", lognormal(std::exp(-1.1), 0.2)},
           {"10^(-0.4*m) m=15.3±0.1", lognormal(std::pow(10, -6.12), 0.04 * std::numbers::ln10)},
           {"k*x x=9.81±0.1 k=0.7", normal(0.7 * 9.81, 0.07)},
           {"x x=3.3±0.3±0.4", normal(3.3, 0.5)},
           {"x-y x=3.3±0.1 y=1.1±0.1 corr(x,y)=0.875", normal(2.2, 0.05)}}) {
    const MonteCarlo run = long_run(job);
    EXPECT_NE(run.value, long_run(job, 5).value) << job << " was drawn in doubles";
    const std::array figures{run.value, run.u, run.interval.low, run.interval.high};
    const std::array errors{run.error.value, run.error.u, run.error.interval.low,
                            run.error.interval.high};
    for (std::size_t i = 0; i < figures.size(); ++i) {
      EXPECT_NEAR(figures[i], truth[i], 4 * errors[i]) << job << ' ' << i;
      EXPECT_LT(errors[i], 1e-3 * run.u) << job << ' ' << i;
    }
  }
}

/// Each is fine at typical points.
TEST(Singles, GiveWayToDoublesWhereTheyWouldBeWrong) {
  for (const char* job : {
           "1/x^2-1/sin(x)^2+y x=1±0.3 y=0±1",               // a rounding grows without bound
           "(1-cos(x))/x^2+y x=0.05±0.1 y=0±1",              //
           "y+1/(1+(f+d-10000000.5)^8) f=1e7 d=-9±3 y=0±1",  // a sum isn't resolved
           "ln(1-cos(x)) x=0.9±0.3",                         // a pole is hit
           "ln(1-erf(x)) x=1±0.8",                           //
           "sqrt(0.01-(0.1*sin(x))^2) x=1±0.3",              // a rounding leaves the domain
           "ln(1+exp(x)) x=60±10",                           // overflow
           "ln(exp(-x)+exp(-y)) x=80±5 y=80±5",              // underflow
           "x*1e-30*y/1e-50 x=1±0.1 y=1e-20±1e-21",          //
       }) {
    const MonteCarlo run = long_run(job);
    const MonteCarlo doubles = long_run(job, 5);
    // The few draws nearest to a pole are as arbitrary in doubles, and decide the standard error.
    const double allowed = std::fmax(1e-5 * (doubles.minus + doubles.plus), doubles.error.u / 2);
    EXPECT_EQ(run.invalid_fraction, doubles.invalid_fraction) << job;
    EXPECT_THAT(run.value, testing::NanSensitiveDoubleNear(doubles.value, allowed)) << job;
    EXPECT_THAT(run.u, testing::NanSensitiveDoubleNear(doubles.u, allowed)) << job;
  }
}

TEST(Singles, CountTheDrawsOutsideTheDomain) {
  const MonteCarlo run = long_run("ln(x) x=1±0.4");
  EXPECT_NEAR(run.invalid_fraction, std::erfc(2.5 / std::numbers::sqrt2) / 2, 1e-5);
}

TEST(Singles, DoubtOnlyADomainThatARoundingCanLeave) {
  const auto is_sure = [](const std::string& formula) {
    const Model model(make_problem(
        bind_job({parse_statement(formula), parse_statement("a=1±1"), parse_statement("b=1±1")})));
    return has_sure_domain(with_fast_functions(model.program));
  };
  for (const char* formula : {"b+5*log10(a)", "sqrt(2*a*b)", "sin(a-b)*a^1.7", "exp(a)*(a-b)"})
    EXPECT_TRUE(is_sure(formula)) << formula;
  for (const char* formula :
       {"sqrt(a-b)", "ln(2*(a+b))", "asin(a*b)", "sin(a)/a", "a^(b*3)", "sqrt(cos(a))*b"})
    EXPECT_FALSE(is_sure(formula)) << formula;
}

TEST(Singles, ThreadsChangeNoByte) {
  const auto json = [&](unsigned threads) {
    return render_json(report_of("ln(1-cos(x))+sqrt(y) x=1.2±0.3 y=1±0.25",
                                 {.samples = 9'000'000, .threads = threads}),
                       {});
  };
  EXPECT_EQ(json(1), json(3));
}

}  // namespace
}  // namespace errprop::test
