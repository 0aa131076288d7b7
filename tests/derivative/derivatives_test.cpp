#include "derivative/derivatives.hpp"

#include "derivative/partials.hpp"
#include "support/formulas.hpp"

namespace errprop::test {
namespace {

Derivatives derivatives_of(const std::string& formula, const std::vector<double>& x,
                           const std::vector<double>& sigmas,
                           const Correlations& correlations = {}) {
  const Model model = model_of(formula, x.size());
  return PointDifferentiator(model.graph, model.result_nodes(), x, sigmas, correlations)
      .of(model.results[0].node);
}

TEST(Derivatives, SlopesAreRightOrSaySoOnGeneratedFormulasAndScales) {
  Dice dice(11);
  int tried = 0;
  int precise = 0;
  int silent_misses = 0;
  for (int trial = 0; trial < trials(4000); ++trial) {
    const RandomFormula formula(dice, 2, 3);
    const double size = trial % 2 == 0 ? 1 : dice.power_of_ten(-9, 9);
    const std::vector x{size * dice.power_of_ten(-1, 1), size * dice.power_of_ten(-1, 1)};
    const std::vector sigmas{x[0] * dice.power_of_ten(-9, 0.5), x[1] * dice.power_of_ten(-9, 0.5)};
    const Derivatives found = derivatives_of(formula.text(), x, sigmas);
    const Jet exact = formula.jet(x, 0, 0);
    const Jet nearby =
        formula.jet(std::vector{std::nextafter(x[0], 0.0), std::nextafter(x[1], 0.0)}, 0, 0);
    // Where the next double has another slope, as for sin(1e18), there is no right answer.
    if (!found.has_slopes || !(std::abs(nearby.a - exact.a) < 1e-7 * std::abs(exact.a)) ||
        std::abs(exact.a) * x[0] < 1e-17 * std::abs(exact.f) ||
        !std::isnormal(static_cast<double>(exact.a * sigmas[0])))
      continue;
    ++tried;
    const auto off = std::abs(found.slopes[0] - exact.a * sigmas[0]);
    precise += off <= 1e-9 * std::abs(exact.a) * sigmas[0] ? 1 : 0;
    silent_misses +=
        off > 1e-9 * std::abs(exact.a) * sigmas[0] && off > 10 * found.errors[0] ? 1 : 0;
  }
  fmt::print("{} tried, {} within 1e-9, {} silent misses\n", tried, precise, silent_misses);
  EXPECT_GT(tried, trials(1500));
  EXPECT_LT(silent_misses, 0.002 * tried);
  EXPECT_GT(precise, 0.92 * tried);  // so that a huge error estimate can't pass
}

/// Shared parts, parts of their own and wide sums, so that modules of every kind come up.
TEST(Derivatives, CurvatureMatchesTheWholeHessian) {
  Dice dice(12);
  int compared = 0;
  for (int trial = 0; trial < trials(600); ++trial) {
    const std::size_t n = std::array<std::size_t, 4>{2, 5, 12, 40}[trial % 4];
    const RandomFormula formula =
        n < 40 ? RandomFormula(dice, n, 4) : RandomFormula::share_of_sum(dice, n);
    std::vector<double> x(n);
    std::vector<double> sigmas(n);
    for (std::size_t i = 0; i < n; ++i)
      std::tie(x[i], sigmas[i]) = std::pair(dice.between(0.5, 2), dice.between(0.01, 0.2));
    const double r = trial % 3 == 0 ? dice.between(-1, 1) : 0;  // of the first two inputs
    const auto times = [r](auto v) {
      std::tie(v[0], v[1]) = std::pair(v[0] + r * v[1], v[1] + r * v[0]);
      return v;
    };
    std::vector<bool> is_correlated(n);
    is_correlated[0] = is_correlated[1] = true;
    const auto curvature =
        derivatives_of(formula.text(), x, sigmas,
                       r == 0 ? Correlations{} : Correlations{&is_correlated, times})
            .curvature;

    Matrix product(n, std::vector<double>(n));  // H·R
    double size = 1e-4;
    for (std::size_t i = 0; i < n * n; ++i) {
      product[i / n][i % n] =
          static_cast<double>(formula.jet(x, i / n, i % n).ab) * sigmas[i / n] * sigmas[i % n];
      size += std::abs(product[i / n][i % n]);
    }
    if (!curvature || !(size < 1e4)) continue;
    ++compared;
    std::ranges::transform(product, product.begin(), times);
    for (std::size_t i = 0; i < n; ++i) {
      double twice = 0;
      for (std::size_t j = 0; j < n; ++j) twice += product[i][j] * product[j][i];
      EXPECT_NEAR(curvature->once[i] * curvature->scale, product[i][i], 1e-6 * size)
          << formula.text();
      EXPECT_NEAR(curvature->twice[i] * curvature->scale * curvature->scale, twice,
                  1e-6 * size * size)
          << formula.text();
    }
  }
  EXPECT_GT(compared, trials(400));
}

TEST(Derivatives, EveryFunctionMatchesDifferencesOfTheWhole) {
  for (auto op = static_cast<std::size_t>(first_function); op < functions_end; ++op) {
    const std::string formula =
        fmt::format("{}(x0{})", operations[op].name, operations[op].operands > 1 ? ",x1" : "");
    if (static_cast<Op>(op) == Op::kelvin) continue;
    for (const double x : {-2.3, -0.6, 0.001, 0.35, 0.97, 1.02, 3.3, 41.7}) {
      const Derivatives found = derivatives_of(formula, {x, 1.7}, {1e-3, 1e-3});
      const Partials whole = whole_partials(model_of(formula, 2).program, std::array{x, 1.7},
                                            std::array{1e-3, 1e-3}, {});
      for (std::size_t i = 0; i < whole.axes.size() && found.curvature; ++i) {
        const auto& [first, second, below, above] = whole.axes[i];
        EXPECT_NEAR(found.slopes[i], first.value, 10 * (found.errors[i] + first.error))
            << formula << x;
        EXPECT_NEAR(
            found.curvature->diagonal[i] * found.curvature->scale, second.value,
            10 * second.error + 1e-7 * std::abs(second.value) + 1e-15 * std::abs(found.value))
            << formula << x;
      }
    }
  }
}

TEST(Derivatives, ExistWhereOnlyAPartHasNone) {
  // Each formula at 0, with its first and second derivative.
  const std::vector<std::tuple<std::string, double, double>> cases{
      {"abs(x0)^2", 0, 2},
      {"sqrt(x0^4)", 0, 2},
      {"x0==0?1:sin(x0)/x0", 0, -1.0 / 3},
      {"cbrt(x0^3)", 1, 0},
      {"x0>-1?x0:sqrt(-1-x0)", 1, 0}};
  for (const auto& [formula, first, second] : cases) {
    const Derivatives found = derivatives_of(formula, {0}, {1});
    EXPECT_NEAR(found.slopes.at(0), first, 1e-8) << formula;
    EXPECT_NEAR(found.curvature.value().diagonal[0] * found.curvature->scale, second, 1e-5)
        << formula;
  }
  EXPECT_FALSE(derivatives_of("hypot(x0,x1)", {0, 0}, {1, 1}).has_slopes);
}

TEST(Derivatives, CancelToNothing) {
  Dice dice(13);
  for (const char* formula : {"x0*(1/x0)", "sin(x0)^2+cos(x0)^2", "(x0*(1/x0)-1)*x1",
                              "ln(exp(x0))-x0", "x0^x1/exp(x1*ln(x0))"}) {
    for (int trial = 0; trial < 50; ++trial) {
      const Derivatives found =
          derivatives_of(formula, {dice.between(0.1, 9), dice.between(0.1, 3)}, {0.01, 0.01});
      EXPECT_THAT(found.slopes, testing::Each(0)) << formula;
      EXPECT_THAT(found.curvature.value().twice, testing::Each(0)) << formula;
    }
  }
}

TEST(Derivatives, KeepTheirDigitsAtTheEndsOfADouble) {
  for (const double x : {1e-250, 1e-120, 1e120, 1e250}) {
    const Derivatives found = derivatives_of("1/x0", {x}, {x / 10});
    EXPECT_NEAR(found.slopes[0] * x, -0.1, 1e-9) << x;
    EXPECT_NEAR(found.curvature.value().diagonal[0] * found.curvature->scale * x, 0.02, 1e-7) << x;
  }
}

TEST(Derivatives, SurviveALongRecurrence) {
  // Chebyshev's: Tₙ(cos θ) = cos nθ, whose slope is n·sin nθ / sin θ.
  std::vector<std::string> job{"c=0.8±1e-7", "_t0=1+0*c", "_t1=c*1", "T=_t200"};
  for (int n = 2; n <= 200; ++n) job.push_back(fmt::format("_t{}=2*c*_t{}-_t{}", n, n - 1, n - 2));
  EXPECT_NEAR(evaluate(job, linear_only).results[0].best.u / 1e-7,
              std::abs(200 * std::sin(200 * std::acos(0.8)) / 0.6), 1e-6);
}

}  // namespace
}  // namespace errprop::test
