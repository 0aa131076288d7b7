#include "support/tables.hpp"

namespace errprop::test {
namespace {

constexpr const char* line = "x,y,y_err\n0,1.1,0.1\n1,1.9,0.1\n2,3.1,0.1\n3,3.9,0.1\n";

TEST(Fit, EachRefusalNamesItsCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"z=a+b*x", line, "no formula is named after a column"},
      {"y=2*x", line, "no parameter to fit"},
      {"y=a*y", line, "can't use y"},
      {"y=a+b*x c~1", line, "is no parameter"},
      {"y=a+b*x a~1 a~2", line, "defined twice"},
      {"y=a+b*x a=1±1 b=1±1 corr(a,b)=0.5", line, "takes no correlation"},
      {"y=a+b*x given(b>0)", line, "doesn't constrain a fit"},
      {"y=a+b*x q=2*x", line, "stands for a whole column"},
      {"y=a+b*x y=c q=2*c", line, "not the most probable model"},
      {"y=a+b*x x=a*y", line, "can't share a"},
      {"y=a+b+c*x", line, "can't tell a and b apart"},
      {"y=a*x+0*b", line, "say nothing of b"},
      {"y=a+b*x a=0±1±1,rect", line, "components of different shapes"},
      {"y=a+b*x", "x,y\n0,1\n1,2\n", "only 2 points"},
      {"y=a+b*x", "x,y\n0,\n1,\n", "no complete row"},
      {"y=a*x", "x,y,y_err\n1,1,0\n2,2,0\n", "is 0 in every row"},
      {"y=a*x", "x,y,y_err\n1,1,1\n2,2,0\n", "is 0 in data row 2"},
      {"y=a+b*(t-1700000000123456000)",
       "t,y\n1700000000123456100,1\n1700000000123456500,5.1\n1700000000123456900,9\n",
       "more digits than a fit can use"},
      {"y=a*x", "x,y\n1,1\n2,two\n3,3\n", "y is not a number"},
      {"y=a*x", "x (s),y (m)\n1,1\n2,2\n3,3.1\nsum,6.1\n", "sum up the others"},
  };
  for (const auto& one : cases)
    EXPECT_THAT([&] { fitted(one[0], one[1]); }, is_refused(one[2])) << one[0];
}

TEST(Fit, PriorOddsMultiplyTheOddsOfTheModels) {
  const auto odds = [](std::vector<double> prior) {
    const Report report = fitted("y=a+b*x y=c+d*x+f*x^2", line, {.prior_odds = std::move(prior)});
    EXPECT_EQ(report.fits[0].chosen, report.fits[0].probability > 0.5);
    return report.fits[0].probability / report.fits[1].probability;
  };
  // The parabola gains no χ² here, so BIC gives the line odds of √4.
  EXPECT_NEAR(odds({}), 2, 1e-6);
  EXPECT_NEAR(odds({1, 8}), 0.25, 1e-6);
  EXPECT_THAT([&] { odds({1, 2, 3}); }, is_refused("3 weights for 2 models"));
  EXPECT_THAT([&] { odds({1, 0}); }, is_refused("above 0"));
}

}  // namespace
}  // namespace errprop::test
