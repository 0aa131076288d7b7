#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

double part_of(const Result& result, const std::string& label) {
  return std::ranges::find(result.components, label, &LabelledPart::label)->u;
}

TEST(Labels, SystematicErrorsFollowTheirCorrelation) {
  for (const double r : {0.0, 0.4, 1.0}) {
    const Result result = result_of(
        fmt::format("2*a-b a=1±0.3(stat)±0.1(syst) b=20±0.4(stat)±2%(sys) corr(syst)={}", r));
    const double syst = std::sqrt(0.04 + 0.16 - 2 * r * 0.2 * 0.4);
    EXPECT_NEAR(part_of(result, "stat"), std::hypot(0.6, 0.4), 1e-9);
    EXPECT_NEAR(part_of(result, "syst"), syst, 1e-9);
    EXPECT_NEAR(result.monte_carlo.value().u, std::hypot(0.6, 0.4, syst), 2e-3);
  }
}

TEST(Labels, WhatHasNoLabelIsListedToo) {
  const Result result = result_of("a+b a=1±0.3(stat) b=2±0.4");
  EXPECT_NEAR(part_of(result, "other"), 0.4, 1e-9);
  EXPECT_TRUE(result_of("a^2 a=0±0.3(stat)±0.1(syst)").components.empty());
}

TEST(Labels, AnUnknownCorrelationIsRefused) {
  EXPECT_THAT(refusal_of({"a+b", "a=1±0.1(lumi)", "b=1±0.1(lumi)"}), HasSubstr("corr(lumi)=1"));
  EXPECT_THAT(refusal_of({"a", "a=1±0.1", "corr(a)=1"}), HasSubstr("no uncertainty is labelled a"));
  EXPECT_THAT(refusal_of({"a", "a=1±0.1(stat)", "corr(stat)=1"}), HasSubstr("independent"));
  EXPECT_THAT(refusal_of({"a", "a=9.8±0.1(N)"}), HasSubstr("a unit, or a label"));
}

TEST(Labels, RowsShareThePartThatIsCorrelated) {
  const std::vector<double> x{10, 10.2, 9.9};
  const std::vector<double> stat{0.3, 0.4, 0.2};
  const std::vector<double> syst{0.5, 0.6, 0.1};
  const Columns table{{"x", x}, {"x_stat", stat}, {"x_syst", syst}};
  for (const double r : {0.0, 0.5, 1.0}) {
    const Report report = Job({"sum(x)", fmt::format("corr(syst)={}", r)}).reduce(table);
    EXPECT_NEAR(report.results[0].best.u, std::sqrt(0.29 + (1 - r) * 0.62 + r * 1.44), 1e-9);
  }
  EXPECT_THAT([&] { (void)Job({"sum(x)"}).reduce(table); }, is_refused("syst errors of the rows"));
}

}  // namespace
}  // namespace errprop::test
