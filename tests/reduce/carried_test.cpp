#include <ranges>
#include <regex>

#include "support/shell.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

struct Split {
  std::string first;   ///< results
  std::string second;  ///< a formula of them
  std::string shared;
  bool repeats_shared;
};

std::string table_of(Dice& dice, bool is_correlated) {
  std::string table = fmt::format("x,x_err,x_dof,y,y_err{}\n", is_correlated ? ",x_y_corr" : "");
  for (int i = 0; i < 8; ++i) {
    table += fmt::format("{},{},{},{},{}{}\n", dice.between(8, 9), dice.between(0.01, 0.02),
                         is_correlated ? "" : "6", dice.between(1, 2), dice.between(0.005, 0.01),
                         is_correlated ? fmt::format(",{}", dice.between(-0.9, 0.9)) : "");
  }
  return table;
}

std::string joined(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(
      parts | std::views::filter([](const std::string& part) { return !part.empty(); }), " "));
}

/// With a and b as helpers, which aren't results.
std::string hidden(const std::string& job) {
  return std::regex_replace(job, std::regex(R"(\b[ab]\b)"), "_$&");
}

TEST(Pipes, GiveTheLinearResultOfTheWholeJob) {
  Dice dice(1);
  const std::array<Split, 7> splits{
      {{"a=x*k", "a-x", "k=2±0.01", false},
       {"a=x*k+j b=y/k", "a*b", "k=2±0.01,dof=5 j=0±0.02,rect", false},
       {"a=x+y b=x-2*y", "a/b+y", "", false},
       {"a=k+j*x", "a-y", "k=1±0.02,dof=9 j=2±0.01,dof=9 corr(k,j)=-0.9", false},
       {"a=k+j*x", "(a-k)/j+y", "k=1±0.02 j=2±0.01 corr(k,j)=-0.9", true},
       {"a=x*k", "a/k+y*k", "k=2±0.01", true},
       {"a=x*(2±0.01) b=a*y", "b-a", "", false}}};

  const Options traced{.method = Method::linear, .budget = true};
  for (int trial = 0; trial < trials(28); ++trial) {
    const auto& [first, second, shared, repeats_shared] = splits[trial % splits.size()];
    const std::string table = table_of(dice, trial % 2 == 0);
    const std::string last = fmt::format("m=wmean({})", second);
    const Linear whole = reduced(hidden(joined({last, first, shared})), table, linear_only)
                             .results[0]
                             .linear.value();
    const std::string between = applied(joined({first, shared}), table, traced);
    const std::string again = repeats_shared ? shared : "";
    for (const Report& report :
         {reduced(joined({last, again}), between, linear_only),
          reduced("wmean(c)", applied(joined({"c=" + second, again}), between, traced),
                  linear_only)}) {
      const Linear piped = report.results[0].linear.value();
      EXPECT_NEAR(piped.value, whole.value, 1e-6 * whole.u) << first << " | " << second;
      EXPECT_NEAR(piped.u, whole.u, 1e-6 * whole.u) << first << " | " << second;
    }
  }
}

TEST(Pipes, KeepTheDofAndTheSides) {
  const std::string line =
      applied("z=k+j*x k=1±0.2,dof=9 j=2±0.1,dof=9 corr(k,j)=-0.9", "x,x_err\n1,1e-9\n3,1e-9\n");
  EXPECT_NEAR(reduced("mean(z)", line).results[0].linear.value().dof, 9, 1e-6);
  // Its own part is 3/5 of its total, and has the sides 2:1.
  const Result skewed =
      reduced("sum(z)-k k=0±4",
              "z,z_err,z_err_minus,z_err_plus,z_shared_k,z_own\n0,5,3.333333333,6.666666667,4,3\n")
          .results[0];
  EXPECT_NEAR(skewed.best.plus, 4, 0.02);
  EXPECT_NEAR(skewed.best.minus, 2, 0.02);
}

TEST(Pipes, TakeATotalAndItsSharedPart) {
  const std::string table = "x,x_err,x_shared_cal\n1,5,3\n1,5,3\n1,5,3\n1,5,3\n";
  EXPECT_NEAR(reduced("mean(x)", table).results[0].best.u, std::sqrt(9 + 16 / 4.0), 1e-9);
}

TEST(Pipes, RefuseColumnsThatMayShareAnError) {
  const std::string table = applied("z=2*x", "x,x_err\n1,0.1\n");
  EXPECT_THAT([&] { applied("w=z-x", table); }, is_refused("z may have come from x"));
  EXPECT_THAT(applied("w=z-x corr(z,x)=1", table), testing::HasSubstr(",1,0.1,0.1,0.1,\n"));
  EXPECT_NO_THROW(applied("w=f*x", "x,x_err,f,f_err,f_flag\n1,0.1,2,0.1,0\n"));
}

TEST(SavedJobs, GiveTheLinearResultOfTheWholeJob) {
  Dice dice(2);
  Shell shell;
  for (int trial = 0; trial < trials(20); ++trial) {
    const std::string inputs =
        fmt::format("x={}±0.01cm y={}±0.02s corr(x,y)={}", dice.between(2, 3), dice.between(4, 5),
                    dice.between(-1, 1));
    const std::string first = "a=x/y b=x*y c=a*b " + inputs;
    const std::string last = std::array{"z=a*b+c", "z=sqrt(b/a)", "z=c/a"}[trial % 3];
    const std::string saved =
        shell.write("saved.json", Printer{Format::json}.print(report_of(first)).output);
    const Result loaded = Job({last}, {}, {.saved = {saved}}).evaluate().results[0];
    const Result whole = result_of(fmt::format("{} {}", last, first));
    EXPECT_NEAR(loaded.linear.value().value, whole.linear.value().value, 1e-9 * whole.best.u);
    EXPECT_NEAR(loaded.linear.value().u, whole.linear.value().u, 1e-6 * whole.best.u);
    EXPECT_EQ(loaded.unit, whole.unit);
  }
}

TEST(JointDraws, KeepTheirShapeAndTheirWeights) {
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> weights;
  for (int i = 0; i < 4000; ++i) {
    const double x = a.emplace_back((i * 2473 % 4000 + 0.5) / 4000);
    b.push_back(x * x);
    weights.push_back(x);
  }
  // With these weights, a has the density 2a, and b is uniform.
  const Report report = Job({"b", "b-a^2", "prob(a<0.5)"}, {},
                            {.draws = Columns{{"a", a}, {"b", b}, {"weight", weights}}})
                            .evaluate();
  EXPECT_NEAR(report.results[0].linear.value().u, std::sqrt(1 / 12.0), 1e-6);
  EXPECT_NEAR(report.results[0].best.interval.high, 0.975, 0.001);
  EXPECT_NEAR(report.results[1].best.u, 0, 1e-12);
  EXPECT_NEAR(report.probabilities[0].value, 0.25, 0.003);
  EXPECT_NEAR(report.probabilities[0].error, std::sqrt(0.25 * 0.75 / 3000), 0.001);
}

TEST(Pipes, CarryASumInARowOrRefuseIt) {
  const std::string table = "x,x_err,r,r_err\n10,0.01,5,1\n10,0.01,5,1\n";
  EXPECT_NEAR(reduced("mean(d)", applied("d=x-mean(r)", table)).results[0].best.u,
              std::sqrt(1.0001 / 2), 1e-9);
  EXPECT_THAT([&] { reduced("sum(d)", applied("d=x-mean(x)", table)); },
              is_refused("sum of its own rows"));
  EXPECT_THAT([] { reduced("sum(d)", "d,d_own,d_shared_d__sum1__by_g\n1,1,1\n"); },
              is_refused("only within each g"));
}

TEST(Pipes, CarryTheSlopesOfAShapeAndTheSpreadOfACurve) {
  const std::string shifted = applied("z=x+k k=0±1,rect", "x,x_err\n10,0.01\n10,0.01\n");
  EXPECT_NEAR(reduced("mean(z)", shifted).results[0].best.u, std::sqrt(1 / 3.0 + 0.00005), 1e-9);
  // The 84.13% point of a square of 0 ± 3 is 17.9.
  const std::string squared = applied("z=x^2+k k=0±0.01", "x,x_err\n0,3\n");
  EXPECT_NEAR(reduced("sum(z)", squared).results[0].linear.value().u, 17.9 / 2, 0.2);
}

}  // namespace
}  // namespace errprop::test
