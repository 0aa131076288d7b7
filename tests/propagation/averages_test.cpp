#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::ElementsAre;

TEST(Averages, MatchTheirClosedForms) {
  const std::vector<std::tuple<std::string, double, double>> jobs{
      {"sum(1±3,2±4,3)", 6, 5},
      {"mean(1±3,2±4)", 1.5, 2.5},
      {"mean(9.8,10.1,10.4)", 10.1, 0.3 / std::sqrt(3.0)},
      {"mean(9+z,11+z) z=0±1", 10, std::sqrt(2.0)},
      {"wmean(10±3,35±4)", 19, 2.4},
      {"wmean(10cm±3cm,0.35m±4cm)", 0.19, 0.024},
      {"wmean(wmean(a,b),c) a=1±1 b=2±1 c=6±1", 3, 1 / std::sqrt(3.0)},
      // Of two with r = 0.5, the less precise has no weight.
      {"wmean(a,b) a=10±1 b=11±2 corr(a,b)=0.5", 10, 1},
      // Two that are 2τ² + 2u² apart in the square.
      {"consensus(0±1,4±1)", 2, 2},
      {"consensus(0±1,1±1)", 0.5, std::sqrt(0.5)},
      {"wmean(a,b)-f a=429228004229873.13±0.03 b=429228004229873.38±0.04 f=429228004229873", 0.22,
       0.024}};
  for (const auto& [job, value, u] : jobs) {
    const Linear linear = result_of(job).linear.value();
    EXPECT_NEAR(linear.value, value, 1e-9) << job;
    EXPECT_NEAR(linear.u, u, 1e-9) << job;
  }
}

TEST(Averages, SayWhetherTheirTermsAgree) {
  const Report report = report_of("2*wmean(0±1,4±1)");
  const Result& result = report.results[0];
  EXPECT_NEAR(result.average.value().chi2, 8, 1e-9);
  EXPECT_NEAR(result.average.value().p_value, std::erfc(2.0), 1e-12);
  EXPECT_THAT(codes(result.warnings), ElementsAre("inconsistent"));
  EXPECT_THAT(result.warnings[0].message, testing::HasSubstr("a u of 4."));
  EXPECT_EQ(report.inputs.size(), 2);
  EXPECT_THAT(codes(result_of("consensus(0±1,4±1)").warnings), ElementsAre());
  EXPECT_NEAR(result_of("mean(1,2,6)").linear.value().dof, 2, 1e-9);
  EXPECT_THAT([] { report_of("wmean(1±1,2)"); }, is_refused("some have none"));
  EXPECT_THAT([] { report_of("mean(x) x=1±1"); }, is_refused("there is none"));
}

TEST(Averages, HaveTheirOwnWeightsInEachRow) {
  const std::vector<std::string> lines =
      split(applied("z=wmean(a,b)", "a,a_err,b,b_err\n10,3,35,4\n10,4,35,3\n"), '\n');
  EXPECT_NEAR(std::stod(split(lines[1], ',')[4]), 19, 1e-9);
  EXPECT_NEAR(std::stod(split(lines[2], ',')[4]), 26, 1e-9);
}

}  // namespace
}  // namespace errprop::test
