#include "report/formats.hpp"

#include <nlohmann/json.hpp>

#include "report/gnuplot.hpp"
#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

TEST(Formats, JsonParsesAndKeepsEveryDigit) {
  const Report report = report_of("θ=x/y 1/z prob(x>y) x=10±1 y=2±0.1 z=1±1");
  for (const bool ascii : {false, true}) {
    const auto json = nlohmann::json::parse(render_json(report, {.ascii = ascii}));
    EXPECT_EQ(json["results"][0]["name"], "θ");
    EXPECT_EQ(json["results"][0]["linear"]["u"], report.results[0].linear->u);
    EXPECT_TRUE(json["results"][1]["monte_carlo"]["u"].is_null());
    EXPECT_TRUE(json["inputs"][0]["dof"].is_null());
  }
}

TEST(Plot, TextCannotLeaveItsString) {
  EXPECT_EQ(gnuplot_string("a';\n`ls` \"@x"), "'a’; ‘ls‘ \"@x'");
}

TEST(Plot, DrawsAwkwardResultsWithoutComplaint) {
  const Shell shell;
  for (const char* job :
       {"1/x x=0.1±1", "x x=0±1,rect", "x x=1e9±1e-3", "x x=1e-200±1e-201", "'floor(x)' x=0±1",
        "'x>0' x=0±1", "'abs(x)' x=0±1", "a+b a=1±1 b=1±1 --corr a,b=-0.9", "x x=1±1 -k 9",
        "--fit thermometer.csv b=c 'b=c+d*t'"}) {
    const auto [output, status] = shell.run(
        fmt::format("rm -f p.svg; errprop {} --plot p.svg >/dev/null && tail -2 p.svg", job));
    EXPECT_THAT(output, testing::HasSubstr("</svg>")) << job;
  }
}

}  // namespace
}  // namespace errprop::test
