#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::Contains;

std::string spectrum(Dice& dice, int points, bool with_errors) {
  std::string table = with_errors ? "x,y,y_err\n" : "x,y\n";
  for (int i = 0; i < points; ++i) {
    const double x = 6550 + 25.0 * i / points;
    table += fmt::format("{},{}{}\n", x,
                         70 + 20 * std::exp(-std::pow((x - 6563) / 3, 2) / 2) + dice.normal(),
                         with_errors ? ",1" : "");
  }
  return table;
}

constexpr const char* line_job = "y=C+A*exp(-((x-x0)/w)^2/2) C~60 A~10 x0~6561 w~4 F=A*w";

TEST(Fit, IntervalsCoverTheTruthAbout95TimesIn100) {
  Dice dice(9);
  for (const bool with_errors : {true, false}) {
    const int count = trials(600);
    std::array<int, 5> covered{};
    for (int trial = 0; trial < count; ++trial) {
      const Report report =
          fitted(line_job, spectrum(dice, with_errors ? 40 : 12, with_errors), {.samples = 4096});
      for (std::size_t i = 0; i < covered.size(); ++i) {
        const double truth = std::array{70.0, 20.0, 6563.0, 3.0, 60.0}[i];
        const Interval interval =
            i < 4 ? report.fits[0].parameters[i].interval : report.results[0].best.interval;
        covered[i] += interval.low < truth && truth < interval.high ? 1 : 0;
      }
    }
    fmt::print("covered {} of {}\n", fmt::join(covered, ", "), count);
    for (const int hits : covered) EXPECT_NEAR(1.0 * hits / count, 0.95, 0.027);
  }
}

TEST(Fit, ManyPointsGiveTheSameFitOnAnyThreads) {
  Dice dice(10);
  const std::string table = spectrum(dice, 140'000, true);
  const Fit one = fitted(line_job, table, {.threads = 1}).fits[0];
  const Fit three = fitted(line_job, table, {.threads = 3}).fits[0];
  EXPECT_EQ(one.chi2, three.chi2);
  EXPECT_EQ(one.parameters[3].u, three.parameters[3].u);
  EXPECT_NEAR(one.parameters[2].value, 6563, 4 * one.parameters[2].u);
  EXPECT_THAT(one.warnings, testing::IsEmpty());
}

TEST(Fit, AWeightedLineMatchesItsClosedFormAtAnyScale) {
  for (const double scale : {1e-30, 1.0, 1e30}) {
    const std::string table =
        fmt::format("x,y,y_err\n-1,{0},{0}\n0,{1},{0}\n1,{2},{0}\n", scale, 3 * scale, 2 * scale);
    const Fit fit = fitted("y=a+b*x", table).fits[0];
    EXPECT_NEAR(fit.parameters[0].value / scale, 2, 1e-7);
    EXPECT_NEAR(fit.parameters[1].value / scale, 0.5, 1e-7);
    EXPECT_NEAR(fit.parameters[0].u / scale, std::sqrt(1 / 3.0), 1e-8);
    EXPECT_NEAR(fit.parameters[1].u / scale, std::sqrt(0.5), 1e-8);
    EXPECT_NEAR(fit.chi2, 1.5, 1e-10);
    EXPECT_NEAR(fit.p_value, std::erfc(std::sqrt(0.75)), 1e-10);
  }
}

TEST(Fit, ALargeOffsetInXChangesNoPrediction) {
  // At the mean of x, a line's prediction is the mean of y, with u = σ/√n.
  for (const double offset : {0.0, 2459000.0, 1.7e9}) {
    const std::string table =
        fmt::format("x,y,y_err\n{},1,1\n{},3,1\n{},2,1\n", offset - 0.5, offset, offset + 0.5);
    const Result result = fitted(fmt::format("y=a+b*x p=a+b*{}", offset), table).results.at(0);
    EXPECT_NEAR(result.best.value, 2, 1e-4) << offset;
    EXPECT_NEAR(result.best.u, std::sqrt(1 / 3.0), 1e-4) << offset;
    EXPECT_THAT(result.warnings, testing::IsEmpty()) << offset;
  }
}

TEST(Fit, AnAmplitudeNear1eMinus170KeepsItsUncertainty) {
  const std::string table = "t,y,y_err\n1999,0.82,0.01\n2000,1,0.01\n2001,1.22,0.01\n";
  const Result far =
      fitted("y=A*exp(k*t) A~2e-173 k~0.1989 p=A*exp(k*2002)", table, linear_only).results.at(0);
  const Result centred =
      fitted("y=A*exp(k*(t-2000)) k~0.2 p=A*exp(k*2)", table, linear_only).results.at(0);
  EXPECT_NEAR(far.best.u / centred.best.u, 1, 1e-4);
}

TEST(Fit, HardStartsReachExactData) {
  struct Case {
    const char* job;
    double first_x;
    double step;
    double (*y)(double);
    double last_parameter;
  };
  const std::vector<Case> cases{
      {"y=h*x-W", 5e14, 5e13, [](double x) { return 6.6e-34 * x - 3e-19; }, 3e-19},
      {"y=a+b*x+c*x^2+d*x^3", 1990, 3, [](double x) { return std::pow((x - 2000) / 10, 3); }, 1e-3},
      {"y=c+A*exp(-x*k)+B*exp(-x*m) c~50 A~150 B~-100 k~1 m~2", 0, 10,
       [](double x) { return 0.4 + 2 * std::exp(-x * 0.013) - 1.5 * std::exp(-x * 0.022); }, 0.022},
      {"y=A*exp(-x/tau) tau~2", 0, 1, [](double x) { return 1000 * std::exp(-x / 2); }, 2},
      {"y=1-a*exp(-((x-c)/w)^2) a~0.03 c~2459000.052 w~0.015", 2459000, 0.01,
       [](double x) { return 1 - 0.02 * std::exp(-std::pow((x - 2459000.05) / 0.02, 2)); }, 0.02}};
  for (const auto& [job, first_x, step, y, last_parameter] : cases) {
    std::string table = "x,y\n";
    for (int i = 0; i < 30; ++i)
      table += fmt::format("{},{}\n", first_x + i * step, y(first_x + i * step));
    EXPECT_NEAR(fitted(job, table).fits[0].parameters.back().value / last_parameter, 1, 1e-5)
        << job;
  }
}

TEST(Fit, APointWhereAPartHasNoSlopeCountsLikeAnyOther) {
  // A dose of 0, a threshold with points below it, and a start on a kink.
  const std::vector<std::tuple<const char*, double (*)(double), double>> cases{
      {"y=A*(x/K)^n/(1+(x/K)^n) A~4 K~3", [](double x) { return 5 / (1 + std::pow(4 / x, 1.7)); },
       1.7},
      {"y=A/(1+(K/x)^n) A~4 K~3", [](double x) { return 5 / (1 + std::pow(4 / x, 1.7)); }, 1.7},
      {"y=A*sqrt(max(x-c,0)) c~3", [](double x) { return 2 * std::sqrt(std::max(x - 3.4, 0.0)); },
       3.4},
      {"y=A*abs(x-c) c~4", [](double x) { return 2 * std::abs(x - 4.3); }, 4.3}};
  for (const auto& [job, y, last_parameter] : cases) {
    std::string table = "x,y,y_err\n";
    for (int x = 0; x < 12; ++x) table += fmt::format("{},{},0.1\n", x, y(x));
    EXPECT_NEAR(fitted(job, table).fits[0].parameters.back().value, last_parameter, 1e-7) << job;
  }
}

TEST(Fit, ErrorsInXGiveYorksLine) {
  // Pearson's points with York's weights (Can. J. Phys. 44, 1079, 1966), and their accepted
  // solution.
  const std::vector<std::array<double, 4>> points{
      {0, 1000, 5.9, 1},    {0.9, 1000, 5.4, 1.8}, {1.8, 500, 4.4, 4}, {2.6, 800, 4.6, 8},
      {3.3, 200, 3.5, 20},  {4.4, 80, 3.7, 20},    {5.2, 60, 2.8, 70}, {6.1, 20, 2.8, 70},
      {6.5, 1.8, 2.4, 100}, {7.4, 1, 1.5, 500}};
  std::string table = "x,x_err,y,y_err\n";
  for (const auto& [x, wx, y, wy] : points)
    table += fmt::format("{},{},{},{}\n", x, 1 / std::sqrt(wx), y, 1 / std::sqrt(wy));
  const Fit fit = fitted("y=a+b*x", table).fits[0];
  EXPECT_NEAR(fit.parameters[0].value, 5.47991, 1e-5);
  EXPECT_NEAR(fit.parameters[1].value, -0.480533, 1e-6);
  EXPECT_NEAR(fit.parameters[1].u, 0.0580, 5e-4);
  EXPECT_NEAR(fit.chi2, 11.8664, 1e-4);
}

TEST(Fit, EvidenceMatchesItsClosedForm) {
  const std::string table = "y,y_err\n1,1\n";
  EXPECT_NEAR(fitted("y=a a=0±2", table).fits[0].log_evidence, -0.1 - std::log(2 * M_PI * 5) / 2,
              1e-6);
  EXPECT_NEAR(fitted("y=a a=uniform(-20,30)", table).fits[0].log_evidence, -std::log(50.0), 1e-6);
  const double inside = (std::erf(1 / std::sqrt(2.0)) - std::erf(0.5 / std::sqrt(2.0))) / 2;
  EXPECT_NEAR(fitted("y=a a=uniform(0,0.5)", table).fits[0].log_evidence, std::log(inside / 0.5),
              1e-5);
  // Without priors the odds are by BIC: exp(−Δχ²/2)·√N against the extra parameter.
  const Report report = fitted("y=a y=a+b*x", "x,y,y_err\n-1,1,1\n0,3,1\n1,2,1\n");
  EXPECT_NEAR(report.fits[0].probability / report.fits[1].probability,
              std::exp(-0.25) * std::sqrt(3.0), 1e-8);
  EXPECT_EQ(report.fits[0].odds_from, "bic");
}

TEST(Fit, ParametersTakeTheirUnitsFromTheColumns) {
  const Report report = fitted("T=T0+A*exp(-t/tau) tau~2 rate=1/tau",
                               "t (min),T (degC)\n0,80\n1,50.1\n2,34.9\n3,27.6\n4,23.7\n");
  std::vector<std::string> units;
  for (const Fit::Parameter& parameter : report.fits[0].parameters) units.push_back(parameter.unit);
  EXPECT_THAT(units, testing::ElementsAre("degC", "deltaC", "min"));
  EXPECT_NEAR(report.results[0].best.value, std::log(2.0) / 60, 1e-4);
}

TEST(Fit, WarningsAreRaised) {
  const auto warnings = [](const char* job, const char* table) {
    return codes(fitted(job, table).fits[0].warnings);
  };
  EXPECT_THAT(warnings("y=a", "y,y_err\n1,0.1\n2,0.1\n3,0.1\n"), Contains("poor_fit"));
  EXPECT_THAT(warnings("y=a", "y,y_err\n1,9\n1.01,9\n1.02,9\n"), Contains("poor_fit"));
  EXPECT_THAT(warnings("y=A*exp(-x/tau)", "x,y,y_err\n0,3,1\n1,1.2,1\n2,2,1\n3,0,1\n"),
              Contains("poor_covariance"));
  EXPECT_THAT(warnings("y=a a=uniform(0,1)", "y,y_err\n2,1\n3,1\n"), Contains("poor_covariance"));
}

TEST(Fit, APriorsBoundsReachOtherFormulasHoweverCorrelated) {
  for (const double offset : {0.0, 2459000.0}) {
    const std::string table =
        fmt::format("x,y,y_err\n{},1,1\n{},2,1\n{},3,1\n", offset, offset + 1, offset + 2);
    const Report report =
        fitted(fmt::format("y=a+b*x b=uniform(0,1.2) prob(b>1.2) p=a+b*{}", offset + 1), table);
    EXPECT_EQ(report.probabilities[0].value, 0) << offset;
    // At the mean of x, the prediction is independent of the slope, and so of its bounds.
    EXPECT_NEAR(report.results[0].monte_carlo->u, std::sqrt(1 / 3.0), 0.005) << offset;
  }
}

TEST(Fit, ItsWarningReachesWhatUsesItAndNothingElse) {
  const Report report = fitted("y=a+b*x q=2*k k=1±0.1 p=a+b prob(b>1.3)",
                               "x,y,y_err\n0,0,0.01\n1,3,0.01\n2,1,0.01\n3,5,0.01\n");
  EXPECT_THAT(report.results[0].warnings, testing::IsEmpty());
  EXPECT_THAT(codes(report.results[1].warnings), testing::ElementsAre("poor_fit"));
  EXPECT_THAT(codes(report.probabilities[0].warnings), testing::ElementsAre("poor_fit"));
}

TEST(Fit, ABoundHoldsOneParameterAndTheOthersAdjust) {
  const Fit fit = fitted("y=a+b*x b=uniform(-1,0.5)", "x,y,y_err\n1,1,1\n2,2,1\n3,3,1\n").fits[0];
  EXPECT_NEAR(fit.parameters[1].value, 0.5, 1e-9);
  EXPECT_NEAR(fit.parameters[0].value, 1, 1e-6);
}

}  // namespace
}  // namespace errprop::test
