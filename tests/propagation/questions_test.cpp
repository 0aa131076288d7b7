#include <numbers>

#include "support/jobs.hpp"

namespace errprop::test {
namespace {

double p_value(std::string_view job) { return result_of(job).comparison.value().p_value; }

TEST(Compare, FollowsTheQuotedMethod) {
  EXPECT_NEAR(p_value("compare(g,9.81) g=9.75±0.03"), std::erfc(std::numbers::sqrt2), 1e-9);
  // Student's t with 2 dof has the two-sided tail 1 − t/√(2 + t²).
  EXPECT_NEAR(p_value("compare(x,0) x=3±1,dof=2"), 1 - 3 / std::sqrt(11), 1e-9);
  EXPECT_NEAR(p_value("compare(exp(x),1) x=2±1"), std::erfc(std::numbers::sqrt2), 2e-3);
  EXPECT_NEAR(p_value("compare(max(x,0),0) x=0.3±1"), std::erfc(0.3 / std::numbers::sqrt2), 2e-3);
  EXPECT_NEAR(result_of("compare(a,10.5±0.4) a=10±0.3").best.u, 0.5, 1e-9);
  EXPECT_NEAR(result_of("compare(x*k,y*k) x=1±0.03 y=1±0.04 k=1±0.01").best.u, 0.05, 1e-6);
}

double allowance(std::string_view job, Target target, std::size_t input) {
  return result_of(job, {.target = target}).allowances[input].u;
}

TEST(Target, SolvesTheLinearVariance) {
  EXPECT_NEAR(allowance("V*I V=12±0.06 I=2±0.04", {0.01, true}, 1), 2 * std::sqrt(0.75e-4), 1e-9);
  EXPECT_TRUE(std::isnan(allowance("V*I V=12±0.06 I=2±0.04", {0.01, true}, 0)));
  // u² − u + 1 = 0.81 has two roots, of which the larger counts.
  EXPECT_NEAR(allowance("a-b a=5±2 b=1±1 corr(a,b)=0.5", {0.9}, 0), 0.5 + std::sqrt(0.06), 1e-9);
  EXPECT_NEAR(allowance("2*L L=95±2cm", {0.01}, 0), 0.5, 1e-9);
}

TEST(Target, FollowsTheQuotedMethod) {
  EXPECT_NEAR(allowance("x*y x=0±1 y=0±2", {0.5}, 0), 0.25, 0.003);
  // Now linear holds, and would allow y any error at all.
  EXPECT_NEAR(allowance("x*y x=0±1 y=1±0.01", {2}, 1), std::sqrt(3), 0.02);
}

TEST(Expanded, IsThatOfTheQuotedMethod) {
  const Result flat = result_of("x x=0±1,rect");
  EXPECT_NEAR(expanded_of(flat, {}).U, 0.95, 2e-3);
  EXPECT_NEAR(expanded_of(flat, {}).k, 0.95 * std::sqrt(3), 5e-3);
  EXPECT_NEAR(expanded_of(flat, 2).U, 2 / std::sqrt(3), 2e-3);
  EXPECT_NEAR(expanded_of(result_of("x x=0±1,dof=4"), {}).k, 2.776445, 1e-6);
  EXPECT_FALSE(expanded_of(result_of("exp(x) x=0±1"), 2).is_symmetric);
}

TEST(Validation, SaysToHowManyDigitsItPasses) {
  // JCGM 101 9.2.3: the ends differ by 0.04, which passes for u = 2.0 and fails for 2.00.
  const Result result = result_of(
      "a+b+c+d a=0±1.7320508,rect b=0±1.7320508,rect c=0±1.7320508,rect d=0±1.7320508,rect",
      {.budget = true});
  EXPECT_EQ(result.jcgm101.value().digits, 2);
}

}  // namespace
}  // namespace errprop::test
