#include "base/text.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string repeated(const std::string& header, const std::string& row, int count) {
  std::string table = header + "\n";
  for (int i = 0; i < count; ++i) table += row + "\n";
  return table;
}

TEST(Reductions, EqualTheSameSumTypedOut) {
  Dice dice(1);
  const std::array formulas{"X*k",     "X/Y+k",    "sqrt(X*X+k*Y)", "exp(-X/(9*k))*Y",
                            "X-Y+j*k", "ln(X)/k^2"};
  for (int trial = 0; trial < trials(60); ++trial) {
    const std::string formula = formulas[dice.below(formulas.size())];
    const std::string kind = std::array{"sum", "mean", "wmean", "consensus", "trapz"}[trial % 5];
    const std::string shared = "k=2±0.1,dof=7 j=1±0.2,rect";
    const bool is_correlated = trial % 2 == 0;
    std::string table =
        is_correlated ? "t,t_err,x,x_err,y,y_err,x_y_corr\n" : "t,t_err,x,x_err,y,y_err\n";
    std::string inputs;
    std::vector<std::string> terms;
    for (std::size_t i = 0, rows = 2 + dice.below(50); i < rows; ++i) {
      const std::array row{static_cast<double>(i) + dice.between(0, 0.5),
                           0.01,
                           dice.between(3, 5),
                           dice.power_of_ten(-3, -0.7),
                           dice.between(1, 2),
                           dice.power_of_ten(-3, -1.2)};
      const double r = dice.between(-0.9, 0.9);
      table +=
          fmt::format("{}{}\n", fmt::join(row, ","), is_correlated ? fmt::format(",{}", r) : "");
      inputs += fmt::format(" t{0}={1}±{2} x{0}={3}±{4} y{0}={5}±{6}", i, row[0], row[1], row[2],
                            row[3], row[4], row[5]);
      if (is_correlated) inputs += fmt::format(" corr(x{0},y{0})={1}", i, r);
      terms.push_back(
          replaced(replaced(formula, "X", fmt::format("x{}", i)), "Y", fmt::format("y{}", i)));
    }
    std::string typed = fmt::format("{}({})", kind, fmt::join(terms, ","));
    if (kind == "trapz") typed = "0";
    for (std::size_t i = 1; kind == "trapz" && i < terms.size(); ++i)
      typed += fmt::format("+({}+{})*(t{}-t{})/2", terms[i - 1], terms[i], i, i - 1);
    const std::string job =
        fmt::format("{}({}{}) {}", kind, replaced(replaced(formula, "X", "x"), "Y", "y"),
                    kind == "trapz" ? ",t" : "", shared);
    const Linear whole =
        result_of(fmt::format("{} {}{}", typed, shared, inputs), linear_only).linear.value();
    const Linear rows = reduced(job, table, linear_only).results[0].linear.value();
    EXPECT_NEAR(rows.value, whole.value, 1e-7 * whole.u) << job;
    EXPECT_NEAR(rows.u, whole.u, 1e-7 * whole.u) << job;
    EXPECT_NEAR(1 / rows.dof, 1 / whole.dof, 1e-7) << job;
  }
}

TEST(Reductions, CoverTheTruth) {
  Dice dice(2);
  const int count = trials(1000);
  for (const std::string job : {"wmean(x)", "mean(x+k)", "mean(x*(1+k))", "mean(y)"}) {
    int covered = 0;
    for (int trial = 0; trial < count; ++trial) {
      const std::size_t rows = job == "mean(y)" ? 3 : 40;
      std::vector<double> x(rows);
      std::vector<double> u(rows);
      for (std::size_t i = 0; i < rows; ++i) {
        u[i] = dice.between(0.1, 0.5);
        x[i] = 5 + u[i] * dice.normal();
      }
      const std::string k = fmt::format("k={}±0.04", 0.04 * dice.normal());
      const Interval interval = Job({job, k}, linear_only)
                                    .reduce(Columns{{"x", x}, {"x_err", u}, {"y", x}})
                                    .results[0]
                                    .best.interval;
      covered += static_cast<int>(interval.low < 5 && interval.high > 5);
    }
    EXPECT_NEAR(covered, 0.95 * count, 3.5 * std::sqrt(0.95 * 0.05 * count)) << job;
  }
}

TEST(Reductions, FollowTheShapeOfWhatRowsShare) {
  std::string table = "x,x_err\n";
  for (int i = 1; i <= 999; ++i) table += fmt::format("{},0.01\n", i);
  const Best best = reduced("mean(x*exp(k)) k=0±0.5", table).results[0].best;
  EXPECT_NEAR(best.interval.high, 500 * std::exp(0.5 * 1.959964), 2);
  EXPECT_NEAR(best.interval.low, 500 * std::exp(-0.5 * 1.959964), 0.5);
  // The rows' own errors grow with a common factor: Var(kε) = (1 + 0.25)·Var(ε).
  const Result product = reduced("mean(k*x) k=1±0.5", repeated("x,x_err", "0,10", 100)).results[0];
  EXPECT_NEAR(product.second_order.value().u, std::sqrt(1.25), 1e-6);
}

TEST(Reductions, FollowTheShapeOfFewRows) {
  const Result sum = reduced("sum(x) x=@x±1,rect", "x\n0\n0\n").results[0];
  EXPECT_NEAR(sum.monte_carlo.value().interval.high, 2 - std::sqrt(0.2), 0.005);
  EXPECT_NEAR(sum.linear.value().worst_case, 2, 1e-9);
}

TEST(Reductions, GiveTheBiasAndTheSpreadOfCurvature) {
  const Result square = reduced("mean(x^2)", repeated("x,x_err", "0,3", 20000)).results[0];
  EXPECT_NEAR(square.best.value, 0, 1e-9);
  EXPECT_NEAR(square.best.u, 9 * std::sqrt(2 / 20000.0), 0.003);
  EXPECT_NEAR(square.second_order.value().value, 9, 0.05);
  EXPECT_THAT(square.warnings.back().message, HasSubstr("about 9."));
  // Each row has 0.135% of its draws above the threshold.
  const Result count = reduced("sum(x>3)", repeated("x,x_err", "0,1", 20000)).results[0];
  EXPECT_THAT(codes(count.warnings), Contains("biased"));
  EXPECT_NEAR(count.monte_carlo.value().value, 27, 2.5);
  EXPECT_NEAR(count.monte_carlo.value().u, std::sqrt(27.0), 0.4);
  EXPECT_THAT(codes(reduced("sum(x^2)", repeated("x,x_err", "1,0.001", 1000)).results[0].warnings),
              ElementsAre());
}

/// For d = 1000/p at 2 ± 0.1, curvature adds 1000σ²/p³ = 1.25, and the weights p⁴ take four times
/// that.
TEST(Reductions, GiveTheBiasOfWeightsThatMoveWithTheValues) {
  const auto warning = [](const std::string& job, const std::string& table) {
    const std::vector<Warning> warnings = reduced(job, table).results[0].warnings;
    return warnings.empty() ? "" : warnings.back().message;
  };
  std::string parallaxes = "p,p_err\n";
  std::string distances = "d,d_err\n";
  for (const double p : {1.9, 2.1}) {
    parallaxes += repeated("", fmt::format("{},0.1", p), 500);
    distances += repeated("", fmt::format("{},{}", 1000 / p, 100 / (p * p)), 500);
  }
  EXPECT_THAT(warning("wmean(1000/p)", parallaxes), HasSubstr("about -3.7."));
  EXPECT_THAT(warning("wmean(1000/p)", parallaxes + "0.1,0.1\n"), HasSubstr("about -3.7."));
  EXPECT_THAT(warning("consensus(1000/p)", parallaxes), HasSubstr("about -3.7."));
  EXPECT_THAT(warning("wmean(d)", distances), HasSubstr("about -4.8."));  // the weights alone
  EXPECT_EQ(warning("1000/wmean(p)", parallaxes), "");
  // Weights of 1/n leave a mean of counts 1 too low.
  EXPECT_THAT(warning("wmean(n) n=count(@n)", repeated("n", "90\n110", 500)),
              testing::ContainsRegex("about -(1|0.99)\\. "));

  Dice dice(3);
  int warned = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string table = "x,x_err\n";
    for (int row = 0; row < 50; ++row) {
      const double u = dice.power_of_ten(-1, 0);
      table += fmt::format("{},{}\n", u * std::sqrt(3) * dice.between(-1, 1), u);
    }
    warned += warning("wmean(x)", table).contains("one side") ? 1 : 0;
  }
  EXPECT_LE(warned, 1);
}

TEST(Reductions, KeepEveryDigit) {
  const auto text = [](const std::string& job, const std::string& table) {
    return quote(reduced(job, table).results[0]);
  };
  EXPECT_EQ(text("sum(x)", "x\n0.1\n0.2\n-0.3\n"), "0");
  EXPECT_EQ(text("sum(b-a)",
                 "a,b\n1700000000000000123,1700000000000000912\n1700000000000001123,"
                 "1700000000000001900\n"),
            "1566");
  EXPECT_EQ(text("mean(f)", "f\n429228004229873.13\n429228004229873.15\n429228004229873.20\n"),
            "429228004229873.160 ± 0.021");
  EXPECT_EQ(text("wmean(f)", "f,f_err\n429228004229873.13,0.03\n429228004229873.18,0.04\n"),
            "429228004229873.148 ± 0.024");
}

TEST(Reductions, PairTheScatterOfTwoMeans) {
  const Linear linear =
      reduced("mean(a)-mean(b)", "a,b\n11,10\n22,20\n36,30\n").results[0].linear.value();
  EXPECT_NEAR(linear.u, std::sqrt(7 / 3.0), 1e-9);
  EXPECT_NEAR(linear.dof, 2, 1e-9);
}

TEST(Reductions, AreTheSameOnAnyNumberOfThreads) {
  Dice dice(3);
  std::string table = "x,x_err\n";
  for (int i = 0; i < 20000; ++i)
    table += fmt::format("{},{}\n", dice.between(2, 3), dice.between(0.1, 0.3));
  const auto printed = [&](unsigned threads) {
    return Printer{Format::json}
        .print(reduced("mean(k/x) k=1±0.1", table, {.threads = threads}))
        .output;
  };
  EXPECT_EQ(printed(1), printed(3));
}

TEST(Reductions, InARowStayCorrelatedWithIt) {
  const std::vector<double> x{1, 3, 4};
  const std::vector<double> u{0.01, 0.02, 0.03};
  const std::vector<RowResult> rows =
      Job({"p=k*x/sum(k*x)+wmean(x)", "k=2±0.01"}).rows({{"x", x}, {"x_err", u}})[0].rows;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Linear typed =
        result_of(fmt::format("{}/(a+b+c)+wmean(a,b,c) a=1±0.01 b=3±0.02 c=4±0.03", "abc"[i]))
            .linear.value();
    EXPECT_NEAR(rows[i].value, typed.value, 1e-12);
    EXPECT_NEAR(rows[i].u, typed.u, 1e-9);
  }
}

TEST(Reductions, RefuseWhatTheyCannotTake) {
  const std::string table = "x,x_err,y\n1,0.1,1\n2,0,\n";
  EXPECT_THAT([&] { reduced("sum(x-mean(x))", table); }, is_refused("can't hold another"));
  EXPECT_THAT([&] { reduced("wmean(x)", table); }, is_refused("some have none"));
  EXPECT_THAT([&] { reduced("sum(y)", table); }, is_refused("y is missing"));
  EXPECT_THAT([&] { reduced("mean(y)", table); }, is_refused("two or more rows"));
  EXPECT_THAT([&] { reduced("mean(ln(x-1.5))", table); }, is_refused("no finite value"));
  EXPECT_THAT([&] { reduced("mean(x*k) k=1±1 corr(x,k)=0.5", table); },
              is_refused("aren't independent"));
  EXPECT_THAT([&] { reduced("x/sum(x)", table); }, is_refused("differs from row to row"));
}

TEST(Reductions, TestTheScatterWhereSomeTermsAreExact) {
  EXPECT_THAT(codes(reduced("mean(x)", "x,x_err\n1,0\n2,0\n3,0.1\n").results[0].warnings),
              ElementsAre("inconsistent"));
  EXPECT_THAT(codes(result_of("mean(1±0.1,2,3)").warnings), ElementsAre("inconsistent"));
}

}  // namespace
}  // namespace errprop::test
