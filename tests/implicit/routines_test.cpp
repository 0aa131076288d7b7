#include <numbers>

#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

/// With their inputs in one order, two ways to write one thing have the same draws. So all three
/// methods must agree closely.
void expect_same(const std::string& implicit, const std::string& explicit_form,
                 const std::string& inputs) {
  const Options options{.samples = 4096};
  const Result a = result_of(fmt::format("0*(a+b)+{} {}", implicit, inputs), options);
  const Result b = result_of(fmt::format("0*(a+b)+({}) {}", explicit_form, inputs), options);
  const double u = b.linear.value().u;
  SCOPED_TRACE(implicit + " " + inputs);
  EXPECT_NEAR(a.linear.value().value, b.linear.value().value, 1e-9 * u);
  EXPECT_NEAR(a.linear.value().u, u, 1e-7 * u);
  EXPECT_NEAR(a.second_order.value().value, b.second_order.value().value, 1e-5 * u);
  EXPECT_NEAR(a.second_order.value().u, b.second_order.value().u, 1e-5 * u);
  EXPECT_NEAR(a.monte_carlo.value().median, b.monte_carlo.value().median, 1e-4 * u);
  EXPECT_NEAR(a.monte_carlo.value().interval.high, b.monte_carlo.value().interval.high, 1e-3 * u);
  EXPECT_EQ(a.monte_carlo.value().invalid_fraction, b.monte_carlo.value().invalid_fraction);
}

void expect_same_anywhere(std::span<const std::pair<const char*, const char*>> pairs) {
  Dice dice(19);
  for (int trial = 0; trial < trials(3); ++trial) {
    for (const auto& [implicit, explicit_form] : pairs)
      expect_same(implicit, explicit_form,
                  fmt::format("a={}±{}% b={}±{}%", dice.between(1, 3), dice.power_of_ten(-1, 0.7),
                              dice.between(0.3, 0.7), dice.power_of_ten(-1, 0.7)));
  }
}

TEST(Solve, AgreesWithTheExplicitInverse) {
  constexpr std::pair<const char*, const char*> pairs[] = {
      {"solve(x^3*b=a,x,0,50)", "cbrt(a/b)"},
      {"solve(exp(-x/b)=1/(1+a),x,0,1000)", "b*ln(1+a)"},
      {"solve(1/x=1/a+1/b,x,0,10)", "a*b/(a+b)"},
      {"solve(tan(x)=100*a/b,x,0,3)", "atan(100*a/b)"},
      {"solve(ln(x)=-20*a*b,x,0,1)", "exp(-20*a*b)"},
      {"solve(x^2+b*x=a,x,0,a+1)", "(sqrt(b^2+4*a)-b)/2"},
      {"solve(integral(b*t,t,0,x)=a,x,0,20)", "sqrt(2*a/b)"}};
  expect_same_anywhere(pairs);
}

TEST(Integral, AgreesWithTheAntiderivative) {
  constexpr std::pair<const char*, const char*> pairs[] = {
      {"integral(1/(1+b*x),x,0,a)", "ln(1+a*b)/b"},
      {"integral(cos(b*x),x,a,-a)", "-2*sin(a*b)/b"},
      {"integral(x^2*exp(-x/b),x,0,inf)*a", "2*b^3*a"},
      {"integral(exp(-(x-a)^2/b),x,-inf,inf)*a", "sqrt(pi*b)*a"},
      {"integral(b/sqrt(a^2-x^2),x,0,a)*a", "b*pi/2*a"},
      {"integral(x<b?a:0,x,0,1)", "a*b"},
      {"integral(abs(x-b),x,0,a+1)", "(b^2+(a+1-b)^2)/2"},
      {"integral(integral(b*x*y,y,0,x),x,0,a)", "b*a^4/8"}};
  expect_same_anywhere(pairs);
}

TEST(Complex, AgreesWithItsRealParts) {
  constexpr std::pair<const char*, const char*> pairs[] = {
      {"re(1/(a+1j*b))", "a/(a^2+b^2)"},
      {"im((a+1j*b)^3)", "3*a^2*b-b^3"},
      {"im(a*exp(1j*b))", "a*sin(b)"},
      {"re(sqrt(-a+1j*b))", "sqrt((hypot(a,b)-a)/2)"},
      {"arg(conj(a-2j*b))", "atan(2*b/a)"},
      {"re(ln(a+1j*b))", "ln(a^2+b^2)/2"},
      {"im(tan(a+1j*b))", "sinh(2*b)/(cos(2*a)+cosh(2*b))"},
      {"re(cos(b+1j*a)*sum(1j,a)/2)", "(a*cos(b)*cosh(a)+sin(b)*sinh(a))/2"},
      {"re(a^(1j*b))", "cos(b*ln(a))"},
      {"abs((a+1j*b)^-1.5/(1-1j))", "(a^2+b^2)^-0.75/sqrt(2)"},
      {"im(integral(exp(1j*b*x),x,0,a))", "(1-cos(a*b))/b"}};
  expect_same_anywhere(pairs);
}

TEST(Complex, TheArgumentKeepsToItsBranch) {
  const Result result = result_of("arg(a+1j*b) a=-1±0.01 b=0.001±0.01");
  EXPECT_NEAR(result.best.value, pi - 0.001, 1e-6);
  // The imaginary part is −0 here.
  EXPECT_NEAR(result_of("im(sqrt(-x*(1+1j*y))) x=4±0.1 y=0±0.01").best.value, 2, 1e-9);
  EXPECT_NEAR(result.monte_carlo.value().u, 0.01, 1e-4);
}

/// With k = 1 ± 0.01 in it.
void expect_integral(const std::string& integral, double value, double share = 1e-10) {
  EXPECT_NEAR(result_of(integral + " k=1±0.01", linear_only).best.value, value,
              share * std::abs(value))
      << integral;
}

TEST(Integral, FindsANarrowPeakInALongRange) {
  expect_integral("integral(exp(-((x-371.3*k)/0.001)^2),x,0,1000)", 0.001 * std::sqrt(pi), 1e-8);
  expect_integral("integral(1e-6*x+exp(-((x-371.3*k)/0.01)^2),x,0,1000)",
                  0.5 + 0.01 * std::sqrt(pi));
  expect_integral("integral(exp(-(x-1e6*k)^2),x,0,inf)", std::sqrt(pi), 1e-7);
  expect_integral("integral(1/(1+((x-3*k)/1e-5)^2),x,-inf,inf)", 1e-5 * pi, 1e-8);
  expect_integral("integral(x^3/expm1(x/(4e-21*k)),x,0,inf)", std::pow(4e-21 * pi, 4) / 15);
  expect_integral("integral(k*(x>500.1&&x<500.2),x,0,1000)", 0.1);
  // 2·√(ab)·K₁(2√(b/a)), with Bessel's K.
  expect_integral("integral(exp(-x/1e-15-k*1e-13/x),x,0,inf)", 2e-14 * std::cyl_bessel_k(1, 20));
}

TEST(Integral, TakesASingularityAtALimit) {
  expect_integral("integral(ln(k*x),x,0,1)", -1);
  expect_integral("k*integral(x^-1.02,x,1,inf)+integral(x^(-0.98*k)*exp(-x),x,0,inf)",
                  50 + std::tgamma(0.02), 1e-8);
  expect_integral("integral(x^3/(exp(1e-14*k*x)-1),x,0,inf)", std::pow(1e14 * pi, 4) / 15);
  expect_integral("integral(k*x^-0.8,x,0,1)+integral(x^(-k/2),x,0,1)", 7);
  expect_integral("integral(sin(k*x)/x,x,-1,2)", 0.946083070367183 + 1.605412976802695);
  expect_integral("integral(1/sqrt(cos(x)-cos(k)),x,0,k)",
                  std::numbers::sqrt2 * std::comp_ellint_1(std::sin(0.5)));
  expect_integral("integral(x^4*exp(k*x)/expm1(k*x)^2,x,0,inf)", 4 * std::pow(pi, 4) / 15);
}

TEST(Integral, OneThatDivergesIsAnError) {
  for (const char* integral :
       {"integral(1/(k*x),x,0,1)", "integral(1/(x-k),x,0,2)", "integral(x/(k+x^2),x,0,inf)",
        "integral(x^6/(k+x^7),x,0,inf)", "integral(1/(k*x)^2,x,-1,1)", "integral(sin(k*x),x,0,inf)",
        "integral(exp(k*x)/(1+exp(k*x)),x,0,inf)", "integral(tan(k*x),x,0,2)"})
    EXPECT_THAT(refusal_of({integral, "k=1±0.01"}), HasSubstr("doesn't converge")) << integral;
  EXPECT_THAT(refusal_of({"integral(sqrt(k-x),x,0,2)", "k=1±0.01"}),
              HasSubstr("no finite real value"));
}

TEST(Solve, ListsTheRootsThatItFinds) {
  const auto refusal = [](const char* root) { return refusal_of({root, "k=1±0.01"}); };
  EXPECT_THAT(refusal("solve(x^2=4*k,x,-5,5)"), HasSubstr("x = -2 and 2"));
  EXPECT_THAT(refusal("solve((x-3)^2=k*1e-8,x,0,10)"), HasSubstr("x = 2.9999 and 3.0001"));
  EXPECT_THAT(refusal("solve(x/100+exp(-(100*x-733)^2)=0.09*k,x,0,10)"), HasSubstr("3 roots"));
  EXPECT_THAT(refusal("solve(sin(x)=k/2,x,0,100)"), HasSubstr("32 roots"));
  EXPECT_THAT(refusal("solve(x^2=-k,x,-5,5)"), HasSubstr("no root"));
  EXPECT_THAT(refusal("solve(1/(x-k)=0,x,0,3)"), HasSubstr("a pole or a jump"));
  EXPECT_THAT(refusal("solve(k/x=0,x,-1,2)"), HasSubstr("at x = 0 it only has a pole"));
  EXPECT_THAT(refusal("solve(tan(x)=-k/100,x,1,2)"), HasSubstr("a pole or a jump"));
  EXPECT_THAT(refusal("solve(floor(x)=k/2,x,0,3)"), HasSubstr("a pole or a jump"));
}

TEST(Solve, FindsARootBesideTheEdgeOfItsDomain) {
  EXPECT_NEAR(
      result_of("k*(0.4-solve(sqrt(0.4-x)=s,x,-5,9)) s=1e-5±1e-8 k=1e10", linear_only).best.value,
      1, 1e-5);
}

TEST(Solve, MayStayPutWhileItsInputsMove) {
  EXPECT_NEAR(result_of("c*solve(t^3=8*(c>1),t,0,9) c=2±0.1").linear.value().u, 0.2, 1e-9);
}

TEST(Routines, DrawsOfAPowerAreThoseOfTheClosedForm) {
  for (const auto& [routine, closed] :
       {std::pair{"solve(t^x=5,t,0.1,10)", "5^(1/x)"},
        {"solve(2^t=x,t,0,10)", "log2(x)"},
        {"solve(t^x*2^t=8,t,0.1,10)", "solve(x*ln(t)+t*ln(2)=ln(8),t,0.1,10)"},
        {"integral(t^x,t,1,2)", "(2^(x+1)-1)/(x+1)"}}) {
    const auto drawn = [](const std::string& formula) {
      return result_of(formula + " x=2±0.1").monte_carlo.value();
    };
    const MonteCarlo wanted = drawn(closed);
    EXPECT_NEAR(drawn(routine).value, wanted.value, 1e-4 * wanted.u) << routine;
    EXPECT_NEAR(drawn(routine).u, wanted.u, 1e-3 * wanted.u) << routine;
  }
}

TEST(Solve, DrawsKeepToTheStatedBranch) {
  // Below a = 1 the root −√a is in range too.
  const MonteCarlo drawn = result_of("solve(x^2=a,x,-1,9) a=4±2").monte_carlo.value();
  EXPECT_NEAR(drawn.invalid_fraction, 0.02275, 5e-4);
  EXPECT_NEAR(drawn.interval.low, result_of("sqrt(a) a=4±2").monte_carlo.value().interval.low,
              5e-3);
}

TEST(Routines, WorkInRowsAndFits) {
  const std::vector<double> z{0.5, 1, 2, 3};
  const std::vector<double> errors(4, 0.01);
  const auto rows =
      Job({"f(t)=exp(-t/2)", "y=integral(f(t),t,0,z)", "back=solve(2-2*f(t)=y,t,0,9)"})
          .rows({{"z", z}, {"z_err", errors}});
  std::vector<double> y;
  for (std::size_t i = 0; i < z.size(); ++i) {
    y.push_back(2 - 2 * std::exp(-z[i] / 2));
    EXPECT_NEAR(rows[0].rows[i].u, 0.01 * std::exp(-z[i] / 2), 1e-11);
    EXPECT_NEAR(rows[1].rows[i].value, z[i], 1e-12);
    EXPECT_NEAR(rows[1].rows[i].u, 0.01, 1e-10);
  }
  const Columns data{{"z", z}, {"y", y}, {"y_err", errors}};
  const Fit::Parameter expected = Job({"y=tau*(1-exp(-z/tau))"}).fit(data).fits[0].parameters[0];
  for (const char* model :
       {"y=integral(exp(-t/tau),t,0,z)", "y=solve(-tau*ln(1-v/tau)=z,v,0,tau)"}) {
    const Fit::Parameter found = Job({model}).fit(data).fits[0].parameters[0];
    EXPECT_NEAR(found.value, 2, 1e-7) << model;
    EXPECT_NEAR(found.u, expected.u, 1e-7) << model;
  }
}

TEST(Integral, TheAreaOfADensityIsExact) {
  const Best best =
      result_of("integral(exp(-(x-m)^2/(2*s^2))/(s*sqrt(2*pi)),x,-inf,inf) m=10±1 s=2±0.1").best;
  EXPECT_EQ(best.value, 1);
  EXPECT_EQ(best.u, 0);
}

TEST(Routines, KeepTheirUnits) {
  const Result period = result_of(
      "4*sqrt(L/(2*g))*integral(1/sqrt(cos(p)-cos(a)),p,0deg,a) L=1±0.001m g=9.81m/s^2 a=60±1deg");
  EXPECT_NEAR(period.linear.value().value, 4 / std::sqrt(9.81) * std::comp_ellint_1(0.5), 1e-10);
  EXPECT_EQ(period.unit, "s");
  const Result work = result_of("integral(k*x,x,0,L) k=200±2N/m L=10±0.1cm");
  EXPECT_NEAR(work.best.value, 1, 1e-12);
  EXPECT_THAT(work.unit, testing::AnyOf("J", "N*m"));
  EXPECT_THAT(refusal_of({"solve(x^2=A,x,0,5)", "A=4±0.1m^2"}), HasSubstr("units don't match"));
  EXPECT_THAT(refusal_of({"R+1j*L", "R=1±0.1ohm", "L=1H"}), HasSubstr("units don't match"));
  EXPECT_THAT(refusal_of({"R+1j", "R=1±0.1ohm"}), HasSubstr("units don't match"));
}

TEST(Routines, RefuseWhatCouldMislead) {
  EXPECT_THAT(refusal_of({"f=a*x^2", "integral(f,x,0,1)", "a=1±0.1", "x=2"}),
              HasSubstr("the job's x"));
  EXPECT_THAT(refusal_of({"solve(t+3t=a,t,0,9)", "a=1±0.1"}), HasSubstr("could be a unit"));
  EXPECT_THAT(refusal_of({"2*x", "x=1", "u(x)=0.1"}), HasSubstr("doesn't use its argument"));
  EXPECT_THAT(refusal_of({"f(x)=x^2", "x=1±0.1"}), HasSubstr("nothing calls it"));
  EXPECT_THAT(refusal_of({"exp(1j*p)", "p=45±0.1"}), HasSubstr("deg"));
  EXPECT_THAT(refusal_of({"exp(1j*f*t)", "f=50±0.1Hz", "t=5ms"}), HasSubstr("pi"));
  EXPECT_THAT(refusal_of({"solve(E-0.3*sin(E)=M,E,0,360)", "M=50±0.1"}), HasSubstr("deg"));
  EXPECT_THAT(refusal_of({"2j*A", "j=1±0.1", "A=2"}), HasSubstr("could be imaginary"));
  EXPECT_THAT(refusal_of({"max(1j*a,0)", "a=1±0.1"}), HasSubstr("only a real value"));
}

TEST(Routines, HaveLimits) {
  EXPECT_THAT(
      refusal_of(
          {"integral(integral(integral(integral(a*x*y*z*t,t,0,1),z,0,1),y,0,1),x,0,1)", "a=1±0.1"}),
      HasSubstr("nested too deeply"));
  std::vector<std::string> doubling{"f60(a)", "a=1±0.1", "f0(x)=x"};
  for (int i = 0; i < 60; ++i)
    doubling.push_back(fmt::format("f{}(x)=f{}(x)+f{}(x+1)", i + 1, i, i));
  EXPECT_THAT(refusal_of(doubling), HasSubstr("too many terms"));
}

TEST(Integral, FindsAPeakWhereverItLies) {
  Dice dice(20);
  std::vector<double> places;
  std::vector<double> widths;
  for (int row = 0; row < trials(400); ++row) {
    places.push_back(dice.between(50, 950));
    widths.push_back(dice.power_of_ten(-4, 0));
  }
  const double root_pi = std::sqrt(pi);
  for (const auto& [peak, area] : {std::pair("exp(-((x-m)/s)^2),x,0,1000", root_pi),
                                   {"exp(-((x-m)/s)^2),x,-inf,inf", root_pi},
                                   {"max(0,1-((x-m)/s)^2),x,0,1000", 4.0 / 3},
                                   {"1/cosh((x-m)/s)^2,x,0,inf", 2.0}}) {
    const auto found = Job({fmt::format("z=k*integral({})/s", peak), "k=1±0.01"}, linear_only)
                           .rows({{"m", places}, {"s", widths}});
    for (const RowResult& row : found[0].rows) ASSERT_NEAR(row.value, area, 1e-7) << peak;
  }
}

TEST(Solve, GivesEachOfManyRowsItsRoot) {
  Dice dice(21);
  std::vector<double> cubes(2000);
  for (double& cube : cubes) cube = dice.power_of_ten(-3, 3);
  const auto found = Job({"z=solve(x^3=a,x,0,100)", "a=@a±1%"}).rows({{"a", cubes}});
  for (std::size_t i = 0; i < cubes.size(); ++i) {
    ASSERT_NEAR(found[0].rows[i].value / std::cbrt(cubes[i]), 1, 1e-14);
    ASSERT_NEAR(found[0].rows[i].u / std::cbrt(cubes[i]), 0.01 / 3, 1e-11);
  }
}

}  // namespace
}  // namespace errprop::test
