#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::Contains;

double above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

/// Of a unit normal plus a jump that is independent of it.
double with_jump(double height, double p) { return std::sqrt(1 + height * height * p * (1 - p)); }

TEST(Branches, ThatAreSeldomTakenGiveTheirWholeSd) {
  const std::vector<std::pair<std::string, double>> cases{
      {"w+(x>4.5?1e6:0)", with_jump(1e6, above(4.5))},
      {"w+(x<-5.9)*1e6", with_jump(1e6, above(5.9))},
      {"w+(x>3)*(y>3)*1e5", with_jump(1e5, above(3) * above(3))},
      {"w+(x>3&&y<-4?1e6:0)", with_jump(1e6, above(3) * above(4))},
      {"w+(x>4?1e3:0)+(y>5?1e4:0)", std::sqrt(1 + 1e6 * above(4) + 1e8 * above(5))},
      {"w+(abs(x-1)<1e-5?1e4:0)", with_jump(1e4, above(1 - 1e-5) - above(1 + 1e-5))},
      {"w+1e4*round(x/10)", std::sqrt(1 + 2e8 * above(5))},
      {"w+1e4/(1+exp(1000*(4.5-x)))", with_jump(1e4, above(4.501))},
      {"w+1e4*exp(-((x-4.5)/0.01)^2)", std::sqrt(1 + 1e8 * 0.01 * std::exp(-4.5 * 4.5 / 2) / 2)},
      {"w+1e5/(1+((x-4.5)/0.001)^2)",
       std::sqrt(1 + 1e10 * 0.001 * M_PI / 2 * std::exp(-4.5 * 4.5 / 2) / std::sqrt(2 * M_PI))},
      // E(x − a)₊² = (1 + a²)·Q(a) − a·φ(a)
      {"max(x-4.5,0)",
       std::sqrt(21.25 * above(4.5) - 4.5 * std::exp(-4.5 * 4.5 / 2) / std::sqrt(2 * M_PI))}};
  for (const auto& [formula, sd] : cases) {
    const std::string job = formula + " w=0±1 x=0±1 y=0±1";
    const Result result = result_of(job);
    EXPECT_NEAR(result.best.u / sd, 1, 0.01) << job;
    EXPECT_FALSE(result.linear_holds) << job;
    EXPECT_THAT(codes(result.warnings), Contains("rare_branch")) << job;
    EXPECT_THAT(codes(result_of(job, linear_only).warnings), Contains("rare_branch")) << job;
    const std::string row =
        split(applied("z=" + formula, "w,w_err,x,x_err,y,y_err\n0,1,0,1,0,1\n"), '\n')[1];
    EXPECT_NEAR(std::stod(split(row, ',')[7]) / sd, 1, 0.05) << job;
    EXPECT_THAT(row, testing::HasSubstr("rare_branch")) << job;
  }
}

TEST(Branches, ThatChangeLittleGoUnmentioned) {
  for (const char* job :
       {"max(x,0) x=10±2", "y+0.01/(1+x^2) x=2±1 y=0±1", "abs(x) x=3±1", "x+(x>4.5?100:0) x=0±1",
        "min(x,y) x=0±1 y=6±1", "x>7?x:1 x=0±1", "x+(x>1.01?1e9:0)+10*y x=0±1,rect y=0±1"})
    EXPECT_THAT(codes(result_of(job).warnings), testing::IsEmpty()) << job;
}

TEST(Branches, InTheTailOfATInputKeepAResultFromBeingExact) {
  EXPECT_GT(result_of("x>100 x=0±1,dof=2").best.u, 0);
}

}  // namespace
}  // namespace errprop::test
