#include "derivative/partials.hpp"

#include "support/formulas.hpp"

namespace errprop::test {
namespace {

struct Score {
  int tried = 0;
  int silent_misses = 0;
  int precise = 0;

  /// `nearby` is the exact value one double away. Where that differs, as for sin(1e18) or the
  /// rounding left by x/x, there is no right answer. `slope` sets the size that matters.
  void add(const Estimate& estimate, long double exact, long double nearby, long double slope) {
    if (!(std::abs(nearby - exact) < 1e-7 * std::abs(exact)) ||
        !std::isnormal(static_cast<double>(exact)))
      return;
    ++tried;
    const auto off = std::abs(estimate.value - exact);
    precise += off <= 1e-6 * std::max(std::abs(exact), std::abs(slope)) ? 1 : 0;
    silent_misses += off > 1e-6 * std::abs(exact) && off > 10 * estimate.error ? 1 : 0;
  }
};

TEST(Partials, AreRightOrSaySoOnGeneratedFormulasAndScales) {
  Dice dice(1);
  std::array<Score, 3> scores;  // first, second and mixed
  for (int trial = 0; trial < trials(4000); ++trial) {
    const RandomFormula formula(dice, 2, 3);
    const double size = trial % 2 == 0 ? 1 : dice.power_of_ten(-9, 9);
    const std::vector x{size * dice.power_of_ten(-1, 1), size * dice.power_of_ten(-1, 1)};
    const std::vector sigma{x[0] * dice.power_of_ten(-9, 0.5), x[1] * dice.power_of_ten(-9, 0.5)};
    const Partials partials =
        whole_partials(model_of(formula.text(), 2).program, x, sigma, {{0, 1}});
    if (!std::isfinite(partials.value)) continue;
    const std::vector next{std::nextafter(x[0], 0.0), std::nextafter(x[1], 0.0)};
    const Jet along = formula.jet(x, 0, 0);
    const Jet beside = formula.jet(next, 0, 0);
    const long double s = sigma[0];
    // A slope this small is what the reference's own rounding leaves of a cancelled input.
    if (std::abs(along.a) * x[0] < 1e-17 * std::abs(along.f)) continue;
    scores[0].add(partials.axes[0].first, along.a * s, beside.a * s, 0);
    scores[1].add(partials.axes[0].second, along.ab * s * s, beside.ab * s * s, along.a * s);
    scores[2].add(partials.mixed[0].estimate, formula.jet(x, 0, 1).ab * s * sigma[1],
                  formula.jet(next, 0, 1).ab * s * sigma[1], along.a * s);
  }
  for (const Score& score : scores) {
    fmt::print("{} tried, {} within 1e-6, {} silent misses\n", score.tried, score.precise,
               score.silent_misses);
    EXPECT_GT(score.tried, trials(1000));
    EXPECT_LT(score.silent_misses, 0.005 * score.tried);
    EXPECT_GT(score.precise, 0.95 * score.tried);  // so that a huge error estimate can't pass
  }
}

TEST(Partials, AreRightWhereFixedStepsFail) {
  const std::vector<std::tuple<std::string, double, double, double, double>> cases{
      {"x0^2", 1e9, 1e-3, 2e9, 2},
      {"1/(x0-1)", 1.002, 0.001, -1 / std::pow(1.002 - 1, 2), 2 / std::pow(1.002 - 1, 3)},
      {"ln(x0)", 0.001, 1, 1e3, -1e6},
      {"exp(x0)", 1e-9, 1e-11, std::exp(1e-9), std::exp(1e-9)},
      {"sqrt(x0)", 1e-200, 1e-201, 5e99, -2.5e299},
      {"asin(x0)", 0.999, 0.1, 1 / std::sqrt(1 - 0.999 * 0.999),
       0.999 / std::pow(1 - 0.999 * 0.999, 1.5)},
  };
  for (const auto& [formula, x, sigma, first, second] : cases) {
    const Partials::Axis axis =
        whole_partials(model_of(formula, 1).program, std::array<double, 1>{x},
                       std::array<double, 1>{sigma}, {})
            .axes[0];
    EXPECT_NEAR(axis.first.value / sigma / first, 1, 1e-8) << formula;
    EXPECT_NEAR(axis.second.value / sigma / sigma, second,
                1e-6 * std::abs(second) + axis.second.error / sigma / sigma)
        << formula;
  }
}

TEST(Partials, ReportAKinkAndAnEdge) {
  EXPECT_EQ(
      whole_partials(model_of("abs(x0)", 1).program, std::array{0.0}, std::array<double, 1>{1}, {})
          .axes[0]
          .first.status,
      Estimate::Status::rough);
  EXPECT_EQ(
      whole_partials(model_of("sqrt(x0)", 1).program, std::array{0.0}, std::array<double, 1>{1}, {})
          .axes[0]
          .first.status,
      Estimate::Status::undefined);
}

}  // namespace
}  // namespace errprop::test
