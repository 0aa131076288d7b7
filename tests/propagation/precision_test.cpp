#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

std::string quote_of(const char* job) { return quote(result_of(job)); }

TEST(Precision, WhatDoublesWouldLoseIsKept) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"m*c^2*(1/sqrt(1-v^2/c^2)-1) m=1 c=299792458 v=3±0.01", "4.500 ± 0.030"},
      {"f-f0 f=429228004229873.13±0.04 f0=429228004229872.99±0.03", "0.140 ± 0.050"},
      {"f f=429228004229873.13±0.04", "429228004229873.130 ± 0.040"},
      {"1/(a-b) a=1700000000123456800±1 b=1700000000123456750", "0.02000 ± 0.00040"},
      {"1-erf(x) x=7±0.001", "(4.184 ± 0.059)e-23"},
      {"sqrt(x^2+1)-x x=1e9±1e6", "(5.0000 ± 0.0050)e-10"},
      {"(1+r)^n r=1e-12±1e-15 n=1e12", "2.7183 ± 0.0027"},
      {"acos(x) x=0.99999999999999999999±1e-22", "(1.4142 ± 0.0071)e-10 rad"},
      {"exp(-x)*1e300 x=800±0.1", "(3.67 ± 0.37)e-48"},
      {"x-y x=1±1 y=1±1 corr(x,y)=0.9999999999999999", "(0.0 ± 1.4)e-8"},
      {"x x=uniform(1000000000000000.1,1000000000000000.2)", "1000000000000000.150 ± 0.029"},
      {"t t=[1700000000123456001,1700000000123456002,1700000000123456003]",
       "1700000000123456002.00 ± 0.58"},
      {"sin(x)^2+cos(x)^2-1 x=1±0.3", "0"},
      {"x*cos(a) x=1±0.1 a=90deg", "0"},
      {"1-cos(1e-12)", "5e-25"}};
  for (const auto& [job, text] : cases) EXPECT_EQ(quote_of(job), text) << job;
}

TEST(Precision, WhatEven33DigitsLoseIsRefused) {
  for (const char* job : {"x x=1±1e-40", "1-erf(x) x=12±0.001", "(1+x)-1 x=1e-40±1e-42",
                          "tan(x) x=90deg", "x-y x=1±1 y=1±1.00000000000001 corr(x,y)=1"})
    EXPECT_THAT([&] { result_of(job); }, is_refused("lost in rounding")) << job;
}

TEST(Precision, ALongRecurrenceIsNotMistakenForLostDigits) {
  std::vector<std::string> job{"_x0=1±0.1", "_x1=1.1", "y=_x300"};
  for (int i = 2; i <= 300; ++i) job.push_back(fmt::format("_x{}=2*_x{}-_x{}", i, i - 1, i - 2));
  EXPECT_EQ(quote(evaluate(job).results[0]), "31 ± 30");
}

TEST(Precision, ConditionsAndStepsSeeEveryDigit) {
  const Report report = report_of("prob(f>f0) f=429228004229873.1±0.1 f0=429228004229873.0");
  EXPECT_NEAR(report.probabilities[0].value, 0.8413, 0.003);
  EXPECT_NEAR(result_of("floor(100*x)-42922800422987313 x=429228004229873.13±0.04").best.value,
              -0.5, 0.51);
}

TEST(Precision, ARowKeepsTheDigitsOfItsCells) {
  const std::string table = "x,x_err,t\n429228004229873.13,0.04,429228004229872.99\n";
  EXPECT_THAT(applied("z=x-t", table), HasSubstr(",0.14,0.04,"));
  EXPECT_THAT(applied("z=2*x", table), HasSubstr(",858456008459746.26,0.08,"));
  EXPECT_THAT(applied("z=floor(100*x) x=@x", "x\n0.29\n"), HasSubstr("0.29,29,0,"));
  EXPECT_THAT(applied("z=k*(b-a) k=0±1", "a;b\n1700000000,123456000;1700000000,123456789\n"),
              HasSubstr(";0;7,89e-07;"));
}

TEST(Precision, ScriptsGetEveryDigitToo) {
  const Report report = report_of("f f=429228004229873.13±0.04");
  EXPECT_EQ(Printer{Format::plain}.print(report).output, "429228004229873.13 0.04\n");
  EXPECT_THAT(Printer{Format::json}.print(report).output,
              HasSubstr(R"("linear":{"value":429228004229873.13,)"));
  EXPECT_THAT(Printer{Format::latex}.print(report).output,
              HasSubstr(R"(429228004229873.130 \pm 0.040)"));
}

}  // namespace
}  // namespace errprop::test
