#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

std::vector<SobolIndex> indices_of(const char* job, std::uint64_t seed = 1) {
  return result_of(job, {.budget = true, .samples = 65536, .seed = seed}).sobol;
}

TEST(Sobol, MatchIshigamisClosedFormsWithinTheirErrors) {
  const double pi4 = std::pow(M_PI, 4);
  const double a = std::pow(1 + 0.1 * pi4 / 5, 2) / 2;
  const double b = 49.0 / 8;
  const double ac = 0.01 * pi4 * pi4 * (1.0 / 18 - 1.0 / 50);
  const std::array<std::pair<double, double>, 3> truth{{{a, a + ac}, {b, b}, {0, ac}}};
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto found = indices_of(
        "sin(a)+7*sin(b)^2+0.1*c^4*sin(a) a=uniform(-pi,pi) b=uniform(-pi,pi) c=uniform(-pi,pi)",
        seed);
    ASSERT_EQ(found.size(), 3);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_LE(found[i].error, 0.001);
      EXPECT_NEAR(found[i].first, truth[i].first / (a + b + ac), 4 * found[i].error);
      EXPECT_NEAR(found[i].total, truth[i].second / (a + b + ac), 4 * found[i].error);
    }
  }
}

TEST(Sobol, InputsThatAreTiedTogetherAreOneGroup) {
  const auto correlated = indices_of("a+b+c a=0±1 b=0±1 c=0±1 corr(a,b)=0.5");
  ASSERT_EQ(correlated.size(), 2);
  EXPECT_THAT(correlated[0].inputs, testing::ElementsAre(0, 1));
  EXPECT_NEAR(correlated[0].total, 0.75, 0.005);
  // A condition on a − b leaves a + b as it was.
  EXPECT_NEAR(indices_of("a+b+c a=0±1 b=0±1 c=0±1 given(a>b)")[0].total, 2.0 / 3, 0.005);
}

TEST(Sobol, AreWhatAMonteCarloResultShows) {
  const std::string text = Printer{}.print(report_of("x+y^2 x=0±1 y=0±1")).output;
  EXPECT_THAT(text, testing::ContainsRegex("y 6[67]%, x 3[34]%"));
  const Printer json{Format::json, {.budget = true}};
  for (const char* job : {"x/y x=1±1 y=1±1", "x-x x=1±1"})
    EXPECT_THAT(json.print(report_of(job, {.budget = true, .samples = 65536})).output,
                HasSubstr(R"("sobol":null)"));
}

}  // namespace
}  // namespace errprop::test
