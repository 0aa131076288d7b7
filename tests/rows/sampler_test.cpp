#include <numbers>
#include <ranges>

#include "support/formulas.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

std::vector<RowResult> rows_of(const std::string& job,
                               const std::map<std::string, std::vector<double>>& table,
                               const Options& options = {}) {
  Columns columns;
  for (const auto& [title, numbers] : table) columns.push_back({title, numbers});
  return Job(split(job, ' '), options).rows(columns)[0].rows;
}

TEST(RowSampler, GivesTheSidesOfAMonotonicFormula) {
  Dice dice(3);
  std::map<std::string, std::vector<double>> table;
  for (int i = 0; i < 100; ++i) {
    // Some lie beyond the range of a float.
    table["p"].push_back(dice.power_of_ten(-25, 25));
    table["p_err"].push_back(table["p"].back() * dice.between(0.1, 0.22));
  }
  for (const auto& [i, row] : std::views::enumerate(rows_of("1/p^2", table))) {
    const double p = table["p"][i];
    const double u = table["p_err"][i];
    EXPECT_EQ(row.method, Method::monte_carlo);
    EXPECT_NEAR(row.minus, 1 / (p * p) - 1 / std::pow(p + u, 2), 0.003 * row.u) << p;
    EXPECT_NEAR(row.plus, 1 / std::pow(p - u, 2) - 1 / (p * p), 0.003 * row.u) << p;
  }
}

/// With all methods, every row takes the one-liner's path.
TEST(RowSampler, JudgesAsTheWholeJobDoes) {
  Dice dice(8);
  std::vector<std::string> formulas{"x0*x1+x2", "x0*x1*x2", "x0+5*log10(x1)+x2", "x0^2-x1^2+x2"};
  while (std::ssize(formulas) < trials(20))
    formulas.push_back(RandomFormula(dice, 3, 2).text() + "+x0*x1*x2");
  std::map<Method, int> counts;
  int others = 0;
  for (const std::string& formula : formulas) {
    std::map<std::string, std::vector<double>> table;
    for (int i = 0; i < 60; ++i) {
      for (const std::string x : {"x0", "x1", "x2"}) {
        table[x].push_back(dice.power_of_ten(-1, 0.5));
        table[x + "_err"].push_back(dice.power_of_ten(-1.5, -0.3));
      }
      table["r"].push_back(dice.below(2) == 0 ? 0 : dice.between(-0.9, 0.9));
    }
    const std::string job = formula + " corr(x0,x1)=@r";
    const auto quick = rows_of(job, table);
    const auto whole = rows_of(job, table, {.all_methods = true});
    for (const auto& [a, b] : std::views::zip(quick, whole)) {
      ++counts[b.method];
      others += a.method != b.method ? 1 : 0;
      EXPECT_THAT(a.value,
                  testing::NanSensitiveDoubleNear(b.value, 1e-9 * std::fmax(1, std::abs(b.value))))
          << formula;
      if (a.method == b.method && a.outside_domain < 0.05 && a.u > 0) {
        EXPECT_NEAR(a.u, b.u, 0.1 * b.u) << formula;
      }
    }
  }
  fmt::print("{} of second order, {} by draws, {} judged otherwise\n", counts[Method::second_order],
             counts[Method::monte_carlo], others);
  EXPECT_GT(counts[Method::second_order], 20);
  EXPECT_GT(counts[Method::monte_carlo], 200);
  EXPECT_LT(others, 0.03 * 60 * static_cast<double>(formulas.size()));  // those near the tolerance
}

/// This is 2·sin(½)·cos(x + ½), in which the phase is uniform.
TEST(RowSampler, WeighsRoundingAgainstTheSpreadOfTheDraws) {
  const RowResult row = rows_of("sin(x+y)-sin(x)",
                                {{"x", {1e8}}, {"x_err", {1e7}}, {"y", {1}}, {"y_err", {0.01}}})[0];
  EXPECT_NEAR(row.u, 2 * std::sin(0.5) * std::cos(0.158655 * std::numbers::pi), 0.02);
}

}  // namespace
}  // namespace errprop::test
