#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using testing::Contains;

TEST(Verdict, IsQuietOnOrdinaryJobs) {
  for (const char* job : {"x/y x=10±1 y=2±0.1", "1/x x=1±0.05", "x^2 x=1e9±1e-3",
                          "x*y x=9.8,10.1,10.4 y=5.0,5.1,5.25", "x-x x=1±1", "x*(1/x) x=3±0.1",
                          "sin(x)^2+cos(x)^2 x=1±0.5", "atan2(y,x) y=0±0.05 x=-1±0.05",
                          "x*y x=1e-150±1e-152 y=1e-100±1e-102", "n n=count(1000)"}) {
    const Result result = result_of(job);
    EXPECT_EQ(result.best.method, Method::linear) << job;
    EXPECT_THAT(codes(result.warnings), testing::IsEmpty()) << job;
  }
}

TEST(Verdict, NamesEachWayTheShortcutFails) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x^2 x=0±3", "zero_slope"},
      {"x*y x=0±1 y=0±1", "zero_slope"},
      {"sin(x) x=0±1", "nonlinear"},
      {"x+1000*(x>2.2) x=0±1", "nonlinear"},
      {"x/y x=10±1 y=2±0.45", "no_moments"},
      {"sqrt(x) x=1±1", "outside_domain"},
      {"abs(x) x=0±1", "not_smooth"},
      {"x x=0±1,rect", "not_normal"},
      {"exp(-x) x=800±1", "precision_limit"},
      {"x x=1±1 y=2", "unused_input"},
      {"a+b a=1±1,dof=3 b=1±1,dof=9 corr(a,b)=0.5", "correlation"},
      {"x x=logpdf(ln(exp(-(x-3)^2)+exp(-(x+3)^2)),-9,9)", "multimodal"}};
  for (const auto& [job, warning] : cases)
    EXPECT_THAT(codes(result_of(job).warnings), Contains(warning)) << job;
}

TEST(Verdict, OnMomentsDoesNotHangOnTheSeed) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    EXPECT_TRUE(std::isnan(result_of("x/y x=10±1 y=2±0.45", {.seed = seed}).monte_carlo->u))
        << seed;
    EXPECT_FALSE(std::isnan(result_of("exp(x) x=0±0.6", {.seed = seed}).monte_carlo->u)) << seed;
  }
}

TEST(Taylor, MatchesClosedForms) {
  const Result square = result_of("x^2 x=2±3");
  EXPECT_NEAR(square.second_order->value, 4 + 9, 1e-9);
  EXPECT_NEAR(square.second_order->u, std::sqrt(4 * 4 * 9 + 2 * 81), 1e-9);
  // The variance of a product of correlated normals.
  const Result product = result_of("a*b a=2±1 b=3±2 corr(a,b)=0.5");
  EXPECT_NEAR(product.linear->u, std::sqrt(9 + 16 + 12), 1e-9);
  EXPECT_NEAR(product.second_order->value, 7, 1e-9);
  EXPECT_NEAR(product.second_order->u, std::sqrt(37 + 4 * 1.25), 1e-9);
  EXPECT_NEAR(product.monte_carlo->u, std::sqrt(42), 0.02);
  // GUM 5.1.2, note: u² = σ² + (½ + 1)σ⁴ for exp at 0.
  EXPECT_NEAR(result_of("exp(x) x=0±0.2", {.gum_terms = true}).second_order->u_gum,
              std::sqrt(0.04 + 1.5 * 0.0016), 1e-8);
}

TEST(Taylor, ReadingsGiveTheTextbooksAnswer) {
  const Report report = report_of("T=1.21,1.19,1.22,1.18,1.20");
  const double s = std::sqrt(0.001 / 4);
  const double c4 = 0.75 * std::sqrt(M_PI / 2);
  EXPECT_NEAR(report.results[0].linear->u, s / std::sqrt(5), 1e-12);
  EXPECT_NEAR(report.results[0].linear->k, 2.776445, 1e-6);
  EXPECT_NEAR(report.inputs[0].readings->s_unbiased, s / c4, 1e-12);
  EXPECT_NEAR(report.inputs[0].readings->s_error, s * std::sqrt(1 / (c4 * c4) - 1), 1e-12);
}

TEST(Taylor, TheWorstCaseAddsEachToleranceAsTyped) {
  const auto worst = [](const char* job) { return result_of(job, linear_only).linear->worst_case; };
  EXPECT_NEAR(worst("H-a-b-c H=50±0.1,rect a=20±0.05,arcsine b=15±0.05,tri c=14.8±0.05,k=2"), 0.25,
              1e-12);
  EXPECT_NEAR(worst("2*a+b a=1+0.1-0.3 b=10±1%±0.2,rect"), 0.9, 1e-12);
  EXPECT_NEAR(worst("a+b a=uniform(1,2) b=triangular(0,0,3)"), 2.5, 1e-12);
}

TEST(Verdict, TellsAnIntervalThatIsNotNormalFromAWrongU) {
  EXPECT_TRUE(result_of("x x=0±1,rect").moments_hold);
  EXPECT_FALSE(result_of("x^2 x=1±1").moments_hold);
}

TEST(Verdict, AMedianInAGapGivesWayToTheInterval) {
  const Result result = result_of("x x=0±1 given(abs(x)>1)");
  EXPECT_THAT(codes(result.warnings), testing::ElementsAre("not_normal", "multimodal"));
  EXPECT_EQ(quote(result), "-2.4 … 2.4");  // where Q(z) is 0.05·Q(1)
  EXPECT_FALSE(result_of("x x=0±1,arcsine").best.is_multimodal);
}

}  // namespace
}  // namespace errprop::test
