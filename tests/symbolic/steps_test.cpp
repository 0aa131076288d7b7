#include "support/formulas.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

const Options with_steps{.method = Method::linear, .steps = true};

std::string derivative_of(const std::vector<std::string>& job, const std::string& input) {
  const Report report = evaluate(job, with_steps);
  const std::vector<Derivative>& all = report.results.back().working->derivatives;
  return std::ranges::find(all, input, &Derivative::input)->formula.value().plain;
}

/// Each formula, run by errprop at the stated inputs, gives the slope of the finite differences.
void expect_slopes(const std::vector<std::string>& formulas,
                   const std::vector<std::string>& inputs) {
  std::vector<std::string> job = formulas;
  job.append_range(inputs);
  const Report report = evaluate(job, with_steps);
  const Result& result = report.results[0];
  ASSERT_FALSE(result.working->derivatives.empty()) << formulas[0];
  for (const Derivative& derivative : result.working->derivatives) {
    const auto row = std::ranges::find(result.budget, derivative.input, &BudgetRow::name);
    // The last term keeps a constant slope among the results.
    job.insert(job.begin(),
               fmt::format("slope=({})+0*{}", derivative.formula.value().plain, derivative.input));
    const double slope = evaluate(job, linear_only).results[0].best.value;
    job.erase(job.begin());
    EXPECT_NEAR(slope, row == result.budget.end() ? 0 : row->sensitivity,
                1e-7 * (1 + std::abs(slope)))
        << formulas[0] << " in " << derivative.input << ": " << derivative.formula->plain;
  }
}

TEST(Steps, DerivativesAreAsATextbookHasThem) {
  EXPECT_EQ(derivative_of({"g=4*pi^2*L/T^2"}, "T"), "-8*pi^2*L/T^3");
  EXPECT_EQ(derivative_of({"a*b/(a+b)"}, "a"), "b^2/(a+b)^2");
  EXPECT_EQ(derivative_of({"1/(1/R1+1/R2)"}, "R1"), "R2^2/(R2+R1)^2");
  EXPECT_EQ(derivative_of({"atan(y/x)"}, "y"), "x/(x^2+y^2)");
  EXPECT_EQ(derivative_of({"sqrt(2*g*h)"}, "h"), "g/sqrt(2*g*h)");
  EXPECT_EQ(derivative_of({"0.5*m*v^2"}, "v"), "m*v");
  EXPECT_EQ(derivative_of({"e*U"}, "e"), "U");
  EXPECT_EQ(derivative_of({"e^(2*x)"}, "x"), "2*exp(2*x)");
}

TEST(Steps, TheChainRuleKeepsNames) {
  EXPECT_EQ(derivative_of({"A=pi*r^2", "V=A*h"}, "h"), "A");
  EXPECT_EQ(derivative_of({"A=pi*r^2", "V=A*h"}, "r"), "2*pi*h*r");
  expect_slopes({"z=a*_b/x", "a=x*sin(_b)", "_b=x+y^2"}, {"x=1.3±0.01", "y=0.4±0.01"});
}

TEST(Steps, EveryFunctionAgreesWithItsDifferences) {
  for (const std::string& name :
       split("sqrt cbrt exp expm1 ln log log1p log2 log10 abs sin cos tan asin acos atan sinh cosh "
             "tanh asinh atanh erf erfc",
             ' '))
    expect_slopes({fmt::format("z=y*{}(x/y)", name)}, {"x=0.7±0.001", "y=1.9±0.001"});
  for (const char* formula : {"acosh(y/x)", "hypot(x,y,x*y)", "atan2(x,-y)", "max(x,y)*min(x,y^2)",
                              "x^y", "2^-x*y", "x<y?x*y:x/y", "mean(x,y,x*y)", "(x-y)^3/(y-x)",
                              "x*floor(y)+y", "sqrt((x-y)^2)", "x-(y-x)"})
    expect_slopes({fmt::format("z={}", formula)}, {"x=0.7±0.001", "y=1.9±0.001"});
}

TEST(Steps, GeneratedFormulasAgreeWithTheirDifferences) {
  Dice dice(18);
  int compared = 0;
  for (int trial = 0; trial < trials(300); ++trial) {
    const RandomFormula formula(dice, 3, 4);
    const std::vector x{dice.between(0.5, 2), dice.between(0.5, 2), dice.between(0.5, 2)};
    const Jet jet = formula.jet(x, 0, 0);
    if (!(std::abs(jet.f) + std::abs(jet.a) + std::abs(jet.ab) < 1e3) || std::abs(jet.a) < 1e-6)
      continue;
    expect_slopes({"z=" + formula.text()},
                  {fmt::format("x0={}±1e-5", x[0]), fmt::format("x1={}±1e-5", x[1]),
                   fmt::format("x2={}±1e-5", x[2])});
    ++compared;
  }
  EXPECT_GT(compared, 100);
}

TEST(Steps, AProductOfPowersHasItsExponents) {
  const auto exponents = [](const std::vector<std::string>& job) {
    const Report report = evaluate(job, with_steps);
    std::vector<std::optional<double>> found;
    for (const Derivative& d : report.results.back().working->derivatives)
      found.push_back(d.exponent);
    return found;
  };
  EXPECT_THAT(exponents({"_A=pi*d^2/4", "m/(_A*sqrt(h))"}), testing::ElementsAre(1, -2, -0.5));
  EXPECT_THAT(exponents({"a*(b+c)"}), testing::ElementsAre(1, std::nullopt, std::nullopt));
}

TEST(Steps, AWorkingTooLongToReadIsRefused) {
  std::string nested = "x";
  std::vector<std::string> chain{"_a0=x"};
  for (int i = 0; i < 90; ++i) {
    nested = fmt::format("sin(x*{})", nested);
    chain.push_back(fmt::format("_a{}=sin(_a{}+x)*cos(_a{})", i + 1, i, std::max(i - 1, 0)));
  }
  chain.emplace_back("z=_a90");
  for (const auto& job : {std::vector{nested}, chain})
    EXPECT_THAT([&] { (void)evaluate(job, with_steps); }, is_refused("too long to read"));
}

TEST(Steps, NamesAreSetAsSymbols) {
  const Report report = evaluate({"omega_max=theta1*ΔT/x₂"}, with_steps);
  const Equation& model = report.results[0].working->model[0];
  EXPECT_EQ(model.left.latex, "\\omega_{\\textrm{max}}");
  EXPECT_EQ(model.right.text, "θ₁·ΔT/x₂");
  EXPECT_THAT(model.right.latex, HasSubstr("\\frac{\\theta_{1}\\,\\Delta T}{x_{2}}"));
}

TEST(Steps, PassThroughRootsIntegralsAndComplexValues) {
  EXPECT_EQ(derivative_of({"t=solve(a*t^3+t=b,t,0,9)"}, "b"), "1/(3*a*t^2+1)");
  for (const char* formula :
       {"solve(x*t^3+t=y,t,0,9)", "2*solve(exp(t)=y/x,t,0,9)", "integral(f(t),t,x,y^2)",
        "integral(x*y,x,0,x)", "abs(_Z)", "arg(1/_Z)", "im(_Z^2)*re(conj(_Z))", "f(f(y))"})
    expect_slopes({fmt::format("z={}", formula), "f(t)=exp(-x*t)", "_Z=x+2j*x*y"},
                  {"x=0.7±0.001", "y=1.9±0.001"});
}

TEST(Steps, ADeeplyNestedModelIsWrittenOut) {
  std::string formula = "x";
  for (int i = 0; i < 60; ++i)
    formula =
        fmt::format(i % 2 == 0 ? fmt::runtime("1+1/({})") : fmt::runtime("2^sin({})^2"), formula);
  const Result result =
      result_of("z=x+" + formula + " x=1±0.1", {.method = Method::linear, .budget = true});
  EXPECT_EQ(std::ranges::count(result.working->model[0].right.text, 's'), 30);
}

}  // namespace
}  // namespace errprop::test
