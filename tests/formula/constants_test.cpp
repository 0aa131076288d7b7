#include "support/jobs.hpp"

namespace errprop::test {
namespace {

TEST(Constants, AreWorkedOutFromTheirDecimalText) {
  const std::vector<std::pair<const char*, double>> cases{
      {"t1-t0 t1=1700000000123456789 t0=1700000000123456000", 789},
      {"1700000000.123456789-1700000000.123456", 789e-9},
      {"0.1+0.2-0.3", 0},
      {"0.1+0.2==0.3", 1},
      {"floor(0.29*100)", 29},
      {"round(1.005*100)", 101},
      {"cos(x) x=90deg", 0},
      {"a-b a=1in b=2.54cm", 0},
      {"a-b a=32degF b=0degC", 0},
      {"ln(e^2)-2", 0},
      {"1-erf(7)", 4.183825607779414e-23},
      {"sin(1e22)", -0.8522008497671888}};
  for (const auto& [job, value] : cases)
    EXPECT_NEAR(result_of(job).best.value, value, 1e-9 * std::abs(value)) << job;
}

TEST(Constants, AZeroThatRoundingHidesIsStillNoDivisor) {
  EXPECT_THAT([] { result_of("1/cos(x) x=90deg"); }, is_refused("division by zero"));
}

TEST(Readings, KeepTheDigitsInWhichTheyDiffer) {
  const Report report =
      report_of("t=[1700000000123456001,1700000000123456002,1700000000123456003]");
  EXPECT_DOUBLE_EQ(report.inputs[0].readings->s, 1);
}

}  // namespace
}  // namespace errprop::test
