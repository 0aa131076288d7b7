#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <utility>

#include "support/tables.hpp"

namespace errprop::test {
namespace {

double above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

/// `pattern` for each of x1 … xn, joined; and those as standard normals.
std::string over(int n, const char* pattern, const char* join) {
  std::string text;
  for (int i = 1; i <= n; ++i) text += (i > 1 ? join : "") + fmt::format(fmt::runtime(pattern), i);
  return text;
}

std::string normals(int n) { return " " + over(n, "x{}=0±1", " "); }

std::vector<std::pair<std::string, double>> known_tails() {
  using boost::math::chi_squared;
  using boost::math::students_t;
  return {{"prob(x>3) x=0±1", above(3)},
          {"prob(x>7) x=0±1", above(7)},
          {"prob(x<-20) x=0±1", above(20)},
          {"prob(abs(x)>5.5) x=0±1", 2 * above(5.5)},
          {"prob(x>5||y<-5.2) x=0±1 y=0±1", above(5) + above(5.2)},
          {"prob(x>4&&y>4) x=0±1 y=0±1", above(4) * above(4)},
          {"prob(min(x,y,w)>3) x=0±1 y=0±1 w=0±1", std::pow(above(3), 3)},
          {"prob(x>5&&x<5.001) x=0±1", above(5) - above(5.001)},
          {"prob(abs(x-y)<1e-6) x=0±3 y=0±4", 1 - 2 * above(2e-7)},
          {"prob(floor(x)>=6) x=0±1", above(6)},
          {"prob(exp(9*x)>exp(54)) x=0±1", above(6)},
          {"prob(x-y>0.6) x=0±1 y=0±1 corr(x,y)=0.995", above(6)},
          {"prob(x>6) given(x>1) x=0±1", above(6) / above(1)},
          {"prob(x>7) x=0±1,min=0", 2 * above(7)},
          {"prob(x>exp(7)) x=lognormal(0,1)", above(7)},
          {"prob(x>27) x=exponential(1)", std::exp(-27)},
          {"prob(x+y>1.9999) x=0±1,rect y=0±1,rect", 1e-8 / 8},
          {"prob(x>1000) x=0±1,dof=4", cdf(complement(students_t(4), 1000))},
          {"prob(x1^2+x2^2>50)" + normals(2), std::exp(-25)},
          {"prob(" + over(10, "x{}", "+") + ">19)" + normals(10), above(19 / std::sqrt(10))},
          {"prob(" + over(10, "x{}^2", "+") + ">63)" + normals(10),
           cdf(complement(chi_squared(10), 63))},
          {"prob(max(" + over(10, "x{}", ",") + ")>6)" + normals(10), 10 * above(6)},
          {"prob(" + over(100, "x{}", "+") + ">60)" + normals(100), above(6)},
          {"prob(max(" + over(60, "x{}", ",") + ")>6)" + normals(60), 60 * above(6)},
          {"prob(" + over(12, "(x{0}>4&&y{0}>4)", "||") + ") " + over(12, "x{0}=0±1 y{0}=0±1", " "),
           12 * above(4) * above(4)},
          {"prob(" + over(3, "(x{}>4)", "+") + ">=2)" + normals(3), 3 * above(4) * above(4)},
          {"prob(" + over(10, "(x{}>4)", "+") + ">1)" + normals(10), 45 * above(4) * above(4)},
          {"prob((x1>4?x2:0)>4||x3>6)" + normals(3), above(4) * above(4) + above(6)},
          {"prob(x<0||sqrt(x)>3) x=4.5±0.9", 2 * above(5)},
          {"prob(f>f0) f=429228004229873.0±0.01 f0=429228004229873.06", above(6)}};
}

TEST(Tails, AreRightTo2PercentAndCoverTheTruthAsOftenAsTheyClaim) {
  int runs = 0;
  int within_two = 0;
  for (const auto& [job, truth] : known_tails()) {
    for (std::uint64_t seed = 1; std::cmp_less_equal(seed, trials(3)); ++seed) {
      const Probability found = report_of(job, {.seed = seed}).probabilities[0];
      EXPECT_NEAR(found.value / truth, 1, 0.02) << job;
      EXPECT_THAT(codes(found.warnings), testing::IsEmpty()) << job;
      ++runs;
      within_two += std::abs(found.value - truth) <= 2 * found.error ? 1 : 0;
    }
  }
  fmt::print("{} of {} within two standard errors\n", within_two, runs);
  EXPECT_GT(within_two, 0.86 * runs);
}

TEST(Tails, NearOneAreAsFine) {
  EXPECT_NEAR(1 - report_of("prob(x<6) x=0±1").probabilities[0].value, above(6), 0.02 * above(6));
}

TEST(Tails, HaveALimitOnlyWhereThereIsNoWay) {
  for (const char* job :
       {"prob(x>1) x=0±1,rect", "prob(x^2<0) x=0±1", "prob(x==1) x=0±1", "prob(x>1&&x<0) x=0±1"}) {
    const Probability found = report_of(job, {.samples = 65536}).probabilities[0];
    EXPECT_EQ(found.value, 0) << job;
    EXPECT_DOUBLE_EQ(found.limit, 3.0 / 65536) << job;
  }
}

TEST(Tails, AreFoundInRowsToo) {
  const std::string row = split(applied("p=prob(x>6)", "x,x_err\n0,1\n"), '\n')[1];
  EXPECT_NEAR(std::stod(split(row, ',')[2]) / above(6), 1, 0.02);
}

TEST(Tails, OfExactInputsAreExact) {
  const Probability found = report_of("prob(x>5) x=4").probabilities[0];
  EXPECT_EQ(found.value, 0);
  EXPECT_EQ(found.error, 0);
  EXPECT_TRUE(std::isnan(found.limit));
}

TEST(Tails, OfAHundredBranchesAllAddToTheSd) {
  const Result result =
      report_of("z=y+1e4*(" + over(100, "(x{}>5.5)", "+") + ") y=0±1" + normals(100)).results[0];
  EXPECT_NEAR(result.best.u / std::sqrt(1 + 1e10 * above(5.5)), 1, 0.01);
}

}  // namespace
}  // namespace errprop::test
