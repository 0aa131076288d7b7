#include <muParser.h>

#include "formula/evaluator.hpp"
#include "support/formulas.hpp"

namespace errprop::test {
namespace {

/// With few parentheses, so that the order of operations is what is tested.
std::string loose_formula(Dice& dice, int depth) {
  if (depth == 0) return std::array{"x0", "x1", "2", "0.75"}[dice.below(4)];
  const std::string a = loose_formula(dice, depth - 1);
  const std::string b = loose_formula(dice, static_cast<int>(dice.below(depth)));
  constexpr std::array patterns{
      "{}+{}",         "{}-{}",          "{}*{}",        "{}/{}",      "(-{})*{}",
      "abs({})^{}",    "min({},{},x0)",  "max({},{})",   "sin({})-{}", "({0}<{1}?{0}:x1)",
      "({}>=1&&{}<2)", "({}>1||x0!={})", "(-x1^2+{})/{}"};
  return fmt::format(fmt::runtime(patterns[dice.below(patterns.size())]), a, b);
}

TEST(Expression, AgreesWithMuparsersOwnEvaluator) {
  Dice dice(3);
  int compared = 0;
  for (int trial = 0; trial < trials(1500); ++trial) {
    const std::string formula = loose_formula(dice, 3);
    std::vector x{dice.between(0.5, 2), dice.between(0.5, 2)};
    mu::Parser parser;
    parser.EnableOptimizer(false);
    parser.DefineVar("x0", x.data());
    parser.DefineVar("x1", x.data() + 1);
    parser.SetExpr(formula);
    const Program program = model_of(formula, 2).program;
    Evaluator evaluator(program);
    evaluator.centre_on(x);
    evaluator.run_with_noise(simd::lanes, Leaves::rounded);
    if (!std::isfinite(evaluator.output()[0])) continue;  // muparser swallows some NaNs
    ++compared;
    EXPECT_NEAR(evaluator.output()[0], parser.Eval(), 8 * evaluator.noise()[0] + 1e-15) << formula;
  }
  EXPECT_GT(compared, trials(1200));
}

TEST(Expression, AvoidsMuparsersTraps) {
  const std::vector<std::pair<std::vector<std::string>, double>> cases{
      {{"2**3^2"}, 512},
      {{"-2^2"}, -4},
      {{"2^-1"}, 0.5},
      {{"pi"}, 3.141592653589793},
      {{"sin (0)"}, 0},
      {{"atanh(1e-17)"}, 1e-17},
      {{"(x-1e9)*0.1", "x=1000000001±0.1"}, 0.1},
      {{"x²−y·3", "x=3", "y=1"}, 6},
      {{"µ", "μ=2"}, 2},
      {{"e^1"}, std::exp(1.0)},
      {{"4^2.5"}, 32}};
  for (const auto& [job, value] : cases)
    EXPECT_DOUBLE_EQ(evaluate(job, linear_only).results[0].best.value, value) << job[0];
}

}  // namespace
}  // namespace errprop::test
