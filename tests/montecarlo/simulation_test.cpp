#include <future>

#include "report/formats.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

constexpr double z95 = 1.959963984540054;

struct Truth {
  const char* job;
  std::array<double, 4> figures;  ///< mean, sd and the 95% interval
};

TEST(Simulation, StandardErrorsCoverTheTruthAsOftenAsTheyClaim) {
  const double s = 0.3;
  const std::vector<Truth> truths{
      {"a+b+c+d a=1±1 b=1±1 c=1±1 d=1±1", {4, 2, 4 - 2 * z95, 4 + 2 * z95}},
      {"exp(a+b) a=0±0.18 b=0±0.24",
       {std::exp(s * s / 2), std::sqrt(std::expm1(s * s) * std::exp(s * s)), std::exp(-z95 * s),
        std::exp(z95 * s)}},
      {"a^2+b^2 a=0±1 b=0±1", {2, 2, -2 * std::log(0.975), -2 * std::log(0.025)}}};
  for (const Sampler sampler : {Sampler::sobol, Sampler::random}) {
    std::array<int, 4> within_one{};
    std::array<int, 4> within_two{};
    const int seeds = trials(150);
    for (const Truth& truth : truths) {
      for (int seed = 0; seed < seeds; ++seed) {
        const MonteCarlo run = result_of(truth.job, {.samples = 65536,
                                                     .sampler = sampler,
                                                     .seed = static_cast<std::uint64_t>(seed)})
                                   .monte_carlo.value();
        const std::array figures{run.value, run.u, run.interval.low, run.interval.high};
        const std::array errors{run.error.value, run.error.u, run.error.interval.low,
                                run.error.interval.high};
        for (std::size_t i = 0; i < figures.size(); ++i) {
          const double off = std::abs(figures[i] - truth.figures[i]) / errors[i];
          within_one[i] += off < 1 ? 1 : 0;
          within_two[i] += off < 2 ? 1 : 0;
        }
      }
    }
    // Errors from 16 replicates follow Student's t with 15 dof: 66.7% and 93.6%.
    for (std::size_t i = 0; i < within_one.size(); ++i) {
      fmt::print("figure {}: {:.3f} within one, {:.3f} within two\n", i,
                 within_one[i] / 3.0 / seeds, within_two[i] / 3.0 / seeds);
      EXPECT_NEAR(within_one[i] / 3.0 / seeds, 0.667, 0.09) << i;
      EXPECT_NEAR(within_two[i] / 3.0 / seeds, 0.936, 0.045) << i;
    }
  }
}

TEST(Simulation, ThreadsChangeNoByte) {
  for (const Sampler sampler : {Sampler::sobol, Sampler::random}) {
    const auto json = [&](unsigned threads) {
      return render_json(
          report_of("exp(x)/y x*y prob(x>y) given(x>0.5) x=1±0.3,dof=7 y=2±0.4,rect corr(x,y)=0.3",
                    {.samples = 5'000'000, .sampler = sampler, .threads = threads}),
          {});
    };
    EXPECT_EQ(json(1), json(3));
  }
}

TEST(Simulation, TheDefaultRunIsAsPreciseAsAMillionRandomDraws) {
  // x/y < q where x − q·y < 0, which is normal: (2q − 10)² = z²(1 + q²/100).
  const double a = 4 - z95 * z95 / 100;
  const double upper = (20 + std::sqrt(400 - a * (100 - z95 * z95))) / a;
  constexpr int seeds = 100;
  double squares = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const MonteCarlo run = result_of("x/y x=10±1 y=2±0.1", {.seed = seed}).monte_carlo.value();
    squares += std::pow(run.interval.high - upper, 2);
    EXPECT_LT(run.error.value, 0.562 / 1000);
  }
  // The standard error of a normal's 97.5% point is 2.67σ/√n, and this tail is longer.
  EXPECT_LT(std::sqrt(squares / seeds), 2.67 * 0.562 / 1000);
}

TEST(Simulation, ConditionsAndProbabilitiesMatchClosedForms) {
  const Report report = report_of("x given(x>y) prob(x>0) x=0±1 y=0±1");
  EXPECT_NEAR(report.kept_fraction, 0.5, 0.002);
  EXPECT_NEAR(report.results[0].monte_carlo->value, 1 / std::sqrt(M_PI), 0.004);
  EXPECT_NEAR(report.probabilities[0].value, 0.75, 4 * report.probabilities[0].error);
  const Probability never = report_of("prob(x>9) x=0±1,rect", {.samples = 65536}).probabilities[0];
  EXPECT_NEAR(never.limit, -std::log(0.05) / 65536, 1e-7);
}

TEST(Simulation, AJobThatBuildsOnTheLastGetsTheSameDrawsAsAlone) {
  const Printer json{Format::json};
  Dice dice(4);
  std::vector<std::string> job{"", "a=1±0.1,min=0.9", "b=2±0.1", "corr(a,b)=0.5", "_s0=a*b"};
  for (int i = 1; i < 30; ++i) {
    const char* shape = std::array{"", ",rect", ",dof=5", "±0.01,tri"}[dice.below(4)];
    job.push_back(fmt::format("x{}=1±0.01{}", i, shape));
    job.push_back(fmt::format("_s{0}=_s{1}{2}x{0}", i, i - 1, "+*/^"[dice.below(4)]));
    job[0] = fmt::format("_s{}", i);
    if (i == 25) job[2] = "b=2±0.11";  // and now nothing that is remembered holds
    const std::string after = json.print(evaluate(job)).output;
    EXPECT_EQ(after, std::async(std::launch::async, [&] {
                       return json.print(evaluate(job)).output;
                     }).get());
  }
}

TEST(Simulation, AUniformInputHasItsClosedForms) {
  for (const char* input : {"x=uniform(0,2)", "x=1±1,rect", "x=2±2,rect,max=2"}) {
    const MonteCarlo run = result_of(std::string("-ln(x/2) ") + input).monte_carlo.value();
    EXPECT_EQ(run.invalid_fraction, 0) << input;
    EXPECT_NEAR(run.value, 1, 1e-4) << input;
    EXPECT_NEAR(run.interval.high, -std::log(0.025), 1e-3) << input;
  }
}

}  // namespace
}  // namespace errprop::test
