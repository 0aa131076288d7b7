#include "support/tables.hpp"

namespace errprop::test {
namespace {

TEST(FewDof, TheIntervalOfAFunctionIsThatFunctionOfTheInterval) {
  const Report report = report_of(
      "d=(a-b)-(c-f) fold=2^-d a=27.06,27.33,26.83 b=22.76,22.61,22.42 c=30.72,30.34,30.58 "
      "f=23.7,23.56,23.17");
  const Best& d = report.results[0].best;
  const Best& fold = report.results[1].best;
  EXPECT_NEAR(fold.interval.low, std::exp2(-d.interval.high), 0.05);
  EXPECT_NEAR(fold.interval.high, std::exp2(-d.interval.low), 0.05);
  EXPECT_NEAR(fold.plus, std::exp2(d.u - d.value) - std::exp2(-d.value), 0.02);
  EXPECT_TRUE(report.results[1].conventions_differ);
  EXPECT_GT(report.results[1].monte_carlo->interval.high, 14);
}

TEST(FewDof, MonteCarloGivesAStraightFormulaTheGumsInterval) {
  const Result result = result_of("a+b a=0±3,dof=2 b=0±4,dof=3", {.method = Method::monte_carlo});
  EXPECT_NEAR(result.best.u, 5, 0.02);
  EXPECT_NEAR(result.best.interval.high, 2.776445 * 5, 0.1);  // at 625/(81/2 + 256/3) = 4.97 dof
}

TEST(FewDof, WithoutSlopesInputsWeighByTheirTotalShares) {
  // x² has two thirds of the variance, and no slope.
  EXPECT_NEAR(result_of("x^2+y x=0±1,dof=4 y=0±1").best.dof, 4 / (4.0 / 9), 0.3);
}

TEST(FewDof, AWideIntervalIsCheckedInRowsAndWithoutDraws) {
  EXPECT_THAT(codes(result_of("exp(x) x=0±0.08,dof=1", linear_only).warnings),
              testing::Contains("nonlinear"));
  EXPECT_THAT(applied("z=exp(x) x=@x±0.08,dof=1", "x\n0\n"), testing::HasSubstr("nonlinear"));
  EXPECT_TRUE(result_of("exp(x) x=0±0.08,dof=1", {.coverage_factor = 2}).linear_holds);
}

}  // namespace
}  // namespace errprop::test
