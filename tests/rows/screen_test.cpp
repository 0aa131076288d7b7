#include "support/formulas.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

/// How far the linear 68% and 95% ends are off, in half-widths, by the one-liner's long run.
double true_miss(const MonteCarlo& run, double value, double u) {
  const auto miss = [&](double k, Interval ends) {
    return std::max(std::abs(value - k * u - ends.low), std::abs(value + k * u - ends.high)) /
           ((ends.high - ends.low) / 2);
  };
  return std::max(miss(1, {run.median - run.minus, run.median + run.plus}),
                  miss(1.959964, run.interval));
}

TEST(Screen, LeavesNoBadRowLinearAndFlagsFewGoodOnes) {
  Dice dice(7);
  std::vector<std::string> formulas{"x0/x1",
                                    "x0*x1*x2",
                                    "sin(x0)",
                                    "x0^3+x1",
                                    "sqrt(x0^2+x1^2)",
                                    "exp(-x0/x1)*x2",
                                    "ln(x0)+x1",
                                    "abs(x0-x1)",
                                    "x0+(x1>3)",
                                    "x0+(x1-3)*(x2-3)",
                                    "atan2(x0-3,x1-3)",
                                    "tanh(x0-3)+x2/9",
                                    "max(x0,x1,x2)",
                                    "floor(x0)+x1",
                                    "x0/50+exp(-((x0-3)/0.1)^2)",
                                    "x0/50+1/(1+((x1-3)/0.05)^2)",
                                    "x0+(abs(x1-3)<0.1)"};
  while (std::ssize(formulas) < trials(24))
    formulas.push_back(RandomFormula(dice, 3, 3).text() + "+0*x0");
  int good = 0;
  int good_flagged = 0;
  int bad = 0;
  for (const std::string& formula : formulas) {
    std::string table = "x0,x0_err,x1,x1_err,x2,x2_err,r\n";
    for (int row = 0; row < 200; ++row) {
      for (int i = 0; i < 3; ++i)
        table += fmt::format("{:e},{:e},", dice.between(0.5, 6), dice.power_of_ten(-2.3, 0.3));
      table += fmt::format("{:.2f}\n", row % 3 == 0 ? dice.between(-0.99, 0.99) : 0);
    }
    const std::vector<std::string> lines =
        split(applied("z=" + formula + " corr(x0,x1)=@r", table), '\n');
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
      const std::vector<std::string> c = split(lines[i], ',');
      if (c[11].starts_with("failed")) continue;
      const std::string job = fmt::format("{} x0={}±{} x1={}±{} x2={}±{} corr(x0,x1)={}", formula,
                                          c[0], c[1], c[2], c[3], c[4], c[5], c[6]);
      const Result truth = result_of(job, {.samples = 65536, .threads = 1});
      const auto& linear = truth.linear;
      if (!linear || linear->u == 0) continue;
      const double miss = true_miss(truth.monte_carlo.value(), linear->value, linear->u);
      const bool is_linear =
          !c[11].starts_with("monte_carlo") && !c[11].starts_with("second_order");
      EXPECT_NEAR(is_linear ? std::stod(c[8]) : linear->u, linear->u, 2e-8 * linear->u) << job;
      EXPECT_FALSE(is_linear && miss > 0.2) << job << " is off by " << miss;
      bad += miss > 0.2 ? 1 : 0;
      const bool is_good = miss < 0.05 && !(truth.monte_carlo->u > 1.05 * linear->u);
      good += is_good ? 1 : 0;
      good_flagged += is_good && !c[11].empty() ? 1 : 0;
    }
  }
  fmt::print("{} bad rows; {} of {} good rows flagged\n", bad, good_flagged, good);
  EXPECT_GT(std::min(good, bad), 500);
  EXPECT_LT(good_flagged, 0.02 * good);
}

}  // namespace
}  // namespace errprop::test
