#include <numbers>
#include <ranges>

#include "support/shell.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using Numbers = std::vector<double>;

Report fit_of(const std::string& job, const Columns& columns,
              const Options& options = linear_only) {
  return Job(split(job, ' '), options).fit(columns);
}

bool has(const Fit& fit, const std::string& code) {
  return std::ranges::contains(codes(fit.warnings), code);
}
bool covers(Interval interval, double truth) {
  return interval.low < truth && truth < interval.high;
}

/// `trial` says whether its interval covers the truth, unless it doesn't count.
void expect_coverage(const std::string& name,
                     const std::function<std::optional<bool>(Dice&)>& trial) {
  Dice dice(1);
  double count = 0;
  double covered = 0;
  for (int i = 0; i < trials(300); ++i) {
    const std::optional<bool> outcome = trial(dice);
    count += outcome ? 1 : 0;
    covered += outcome == true ? 1 : 0;
  }
  fmt::print("{}: {:.1f}% of {}\n", name, 100 * covered / count, count);
  EXPECT_NEAR(covered / count, 0.95, std::max(0.02, 3.5 * std::sqrt(0.95 * 0.05 / count))) << name;
}

Numbers steps(std::size_t count, double step) {
  Numbers x(count);
  for (std::size_t i = 0; i < count; ++i) x[i] = step * static_cast<double>(i);
  return x;
}

Numbers mapped(const Numbers& x, const std::function<double(double)>& f) {
  return x | std::views::transform(f) | std::ranges::to<Numbers>();
}

Numbers counts(Dice& dice, const Numbers& means) {
  return mapped(means,
                [&](double mean) { return std::poisson_distribution<int>(mean)(dice.engine); });
}

TEST(Likelihoods, OfCountsCoverTheTruth) {
  const Numbers t = steps(40, 0.1);
  for (const double mean : {2, 20, 1000}) {
    expect_coverage(fmt::format("counts of mean {}", mean), [&](Dice& dice) {
      const Numbers n =
          counts(dice, mapped(t, [&](double x) { return 2.3 * mean * std::exp(-x / 2); }));
      return covers(fit_of("n=A*exp(-k*t) n=count(@n) k~1", {{"t", t}, {"n", n}})
                        .fits[0]
                        .parameters[1]
                        .interval,
                    0.5);
    });
  }
}

TEST(Likelihoods, OfCountsGiveAFairTestAtLowCounts) {
  for (const double mean : {0.3, 2.0, 50.0}) {
    expect_coverage(fmt::format("deviance at mean {}", mean), [&](Dice& dice) {
      const Numbers n = counts(dice, Numbers(300, mean));
      return fit_of("n=B n=count(@n)", {{"n", n}}).fits[0].p_value > 0.05;
    });
  }
}

TEST(Likelihoods, WithSharedErrorsCoverTheTruth) {
  const Numbers x = steps(12, 1);
  const Numbers own(12, 0.2);
  expect_coverage("shared errors", [&](Dice& dice) {
    const double factor = 1 + 0.03 * dice.normal();
    const Numbers y =
        mapped(x, [&](double v) { return factor * (1 + 2 * v) + 0.2 * dice.normal(); });
    const Numbers shared = mapped(y, [](double v) { return 0.03 * v; });
    return covers(fit_of("y=a+b*x", {{"x", x}, {"y", y}, {"y_own", own}, {"y_shared_k", shared}})
                      .fits[0]
                      .parameters[1]
                      .interval,
                  2);
  });
}

TEST(Likelihoods, OfANewReadingCoverTheTruth) {
  const Numbers x = steps(6, 1);
  expect_coverage("inverse prediction", [&](Dice& dice) {
    const Numbers y = mapped(x, [&](double v) { return 1 + 2 * v + 0.2 * dice.normal(); });
    const std::string job = fmt::format("y=a+b*x c=(r-a)/b r=[{},{}]±fit", 8 + 0.2 * dice.normal(),
                                        8 + 0.2 * dice.normal());
    return covers(fit_of(job, {{"x", x}, {"y", y}}).results[0].best.interval, 3.5);
  });
}

struct Blurred {
  Blurred(Dice& dice, std::size_t count, double blur)
      : x(steps(count, 3.0 / static_cast<double>(count))), x_err(count, blur), y_err(count, 0.3) {
    y = mapped(x, [&](double v) { return 2 * std::exp(0.8 * v) + 0.3 * dice.normal(); });
    for (double& v : x) v += blur * dice.normal();
  }
  [[nodiscard]] Fit fit() const {
    return fit_of("y=a*exp(b*x) b~1", {{"x", x}, {"x_err", x_err}, {"y", y}, {"y_err", y_err}})
        .fits[0];
  }

  Numbers x;
  Numbers x_err;
  Numbers y;
  Numbers y_err;
};

TEST(Likelihoods, WithErrorsInXCoverTheTruthUnlessBiased) {
  for (const auto& [count, blur] : {std::pair(30UZ, 0.1), std::pair(500UZ, 0.05)}) {
    expect_coverage(
        fmt::format("errors in x, {} points", count), [&, count = count, blur = blur](Dice& dice) {
          const Fit fit = Blurred(dice, count, blur).fit();
          return has(fit, "biased") ? std::nullopt
                                    : std::optional(covers(fit.parameters[0].interval, 2));
        });
  }
}

TEST(Likelihoods, WithErrorsInXGiveTheirBias) {
  Dice dice(2);
  const Fit fit = Blurred(dice, 100000, 0.25).fit();
  ASSERT_THAT(codes(fit.warnings), Contains("biased"));
  const std::string& message = fit.warnings.back().message;
  const double bias = std::stod(message.substr(message.find("a by about ") + 11));
  EXPECT_GT(std::abs(bias), 3 * fit.parameters[0].u);
  EXPECT_NEAR(fit.parameters[0].value - bias, 2, 3 * fit.parameters[0].u);
}

TEST(Likelihoods, OfCorrelatedRowsMatchTheirClosedForm) {
  Shell shell;
  const TableFile matrix{shell.write("matrix.txt", "4 1\n1 2\n")};
  const Numbers y{1, 5};
  const Fit fit = Job({"y=m"}, {}, {.covariance = matrix}).fit(Columns{{"y", y}}).fits[0];
  EXPECT_NEAR(fit.parameters[0].value, 4, 1e-9);
  EXPECT_NEAR(fit.parameters[0].u, std::sqrt(7 / 4.0), 1e-9);
  EXPECT_NEAR(fit.chi2, 4, 1e-9);
  EXPECT_NEAR(fit.log_likelihood, -2 - std::log(2 * std::numbers::pi) - std::log(7.0) / 2, 1e-9);
}

TEST(Likelihoods, CountAPriorAsADatum) {
  const Fit given = fitted("y=m m=0±1", "y,y_err\n2,1\n").fits[0];
  EXPECT_NEAR(given.chi2, 2, 1e-9);
  EXPECT_EQ(given.dof, 1);
  EXPECT_EQ(fitted("y=m+c c=0±1e-6", "y\n1\n2\n4\n").fits[0].dof, 2);
  EXPECT_EQ(fitted("y=m m=0±1e6", "y\n1\n2\n4\n").fits[0].dof, 2);
}

TEST(Likelihoods, OfDataWithoutNoiseAreExact) {
  const Fit fit =
      fitted("y=a+b*x+c*x^2", "x,y\n0.1,0.3\n0.2,0.6\n0.3,0.9\n0.7,2.1\n0.9,2.7\n").fits[0];
  EXPECT_EQ(fit.sigma, 0);
  EXPECT_EQ(fit.parameters[0].value, 0);
  EXPECT_EQ(fit.parameters[1].value, 3);
  EXPECT_EQ(fit.parameters[2].u, 0);
  EXPECT_EQ(fitted("y=b*x", "x,y,y_err\n0.1,0.3,1\n0.2,0.6,1\n0.7,2.1,1\n").fits[0].chi2, 0);
}

struct Curve {
  std::string model;
  std::string truth;  ///< as starting values
  Numbers x;
  Numbers y;
};

/// A peak, a decay, a sine or a logistic curve, at any scale and offset.
Curve some_curve(Dice& dice, int kind) {
  const double span = dice.power_of_ten(-4, 4);
  const double first = kind == 1 || dice.below(2) == 0 ? 0 : span * dice.between(-5, 5);
  const double height = dice.power_of_ten(-3, 5) * (dice.below(4) == 0 ? -1 : 1);
  const double base = height * dice.between(-2, 2);
  const double centre = first + span * dice.between(0.2, 0.8);
  const double width = span * dice.power_of_ten(-1.5, -0.7);
  const double k = 2 * std::numbers::pi * dice.between(1, 12) / span;
  const double phase = dice.between(-3, 3);
  const std::array<std::pair<std::string, std::function<double(double)>>, 4> kinds{
      {{"exp(-(x-m)^2/(2*w^2))",
        [&](double x) { return std::exp(-std::pow((x - centre) / width, 2) / 2); }},
       {"exp(-x/w)", [&](double x) { return std::exp(-x / (2 * width)); }},
       {"sin(k*x+p)", [&](double x) { return std::sin(k * x + phase); }},
       {"1/(1+exp(-k*(x-m)))",
        [&](double x) { return 1 / (1 + std::exp(-(x - centre) / width)); }}}};
  const std::array starts{fmt::format("m~{} w~{}", centre, width), fmt::format("w~{}", 2 * width),
                          fmt::format("k~{} p~{}", k, phase),
                          fmt::format("k~{} m~{}", 1 / width, centre)};
  Curve curve{"y=c+a*" + kinds[kind].first, fmt::format("a~{} c~{} {}", height, base, starts[kind]),
              steps(40 + dice.below(120), 1)};
  const bool is_even = dice.below(2) == 0;
  const double noise = dice.between(0.01, 0.12);
  for (double& x : curve.x)
    x = first + span * (is_even ? x / static_cast<double>(curve.x.size()) : dice.between(0, 1));
  curve.y = mapped(curve.x, [&](double x) {
    return base + height * (kinds[kind].second(x) + noise * dice.normal());
  });
  return curve;
}

TEST(Search, ReachesTheDeepestMinimumWithoutStartingValues) {
  Dice dice(3);
  const int count = trials(200);
  int reached = 0;
  int silent = 0;
  for (int trial = 0; trial < count; ++trial) {
    const auto [model, truth, x, y] = some_curve(dice, trial % 4);
    try {
      const Fit found = fit_of(model, {{"x", x}, {"y", y}}).fits[0];
      const bool is_deepest =
          found.sigma <=
          (1 + 1e-6) *
              fit_of(fmt::format("{} {}", model, truth), {{"x", x}, {"y", y}}).fits[0].sigma;
      reached += is_deepest ? 1 : 0;
      silent += !is_deepest && found.warnings.empty() ? 1 : 0;
      if (!is_deepest) fmt::print("missed: {} {}\n", model, truth);
    } catch (const Error& error) {
      fmt::print("refused: {} {}: {}\n", model, truth, error.what());
    }
  }
  fmt::print("{} of {} reached, {} missed in silence\n", reached, count, silent);
  EXPECT_GE(reached, 0.98 * count);
  EXPECT_LT(silent, 0.005 * count);
}

TEST(Search, TellsARivalFromAMirrorImage) {
  const Numbers x = steps(60, 1);
  const Numbers u(60, 1);
  const auto peak = [](double v, double centre) {
    return 3 * std::exp(-std::pow((v - centre) / 2, 2));
  };
  const Numbers two = mapped(x, [&](double v) { return peak(v, 15) + peak(v, 45); });
  const Numbers one = mapped(x, [&](double v) { return peak(v, 15) + std::sin(v * v); });
  const std::string model = "y=a*exp(-((x-m)/w)^2)";
  EXPECT_TRUE(has(fit_of(model, {{"x", x}, {"y", two}, {"y_err", u}}).fits[0], "multimodal"));
  const Fit single = fit_of(model, {{"x", x}, {"y", one}, {"y_err", u}}).fits[0];
  EXPECT_FALSE(has(single, "multimodal"));
  EXPECT_GT(single.parameters[2].value, 0);
}

TEST(Misfit, ShowsInAnyOrderOfTheRows) {
  const Numbers x = mapped(steps(50, 1), [](double i) { return std::fmod(i * 19, 50); });
  const Numbers y = mapped(x, [](double v) { return v * v; });
  EXPECT_THAT(codes(fit_of("y=a+b*x", {{"x", x}, {"y", y}}).fits[0].warnings),
              ElementsAre("poor_fit"));
}

}  // namespace
}  // namespace errprop::test
