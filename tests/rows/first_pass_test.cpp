#include <ranges>

#include "support/formulas.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

/// A table of one row has no first pass.
TEST(FirstPass, ChangesNoRow) {
  Dice dice(21);
  std::vector<std::string> formulas{"x0/x1", "(x0+1e7-1e7)^9+x1", "x0*(1/x0)+1e-12*x1",
                                    "exp(-30*x0)*x1^40", "sin(x0)*x1+x2"};
  while (std::ssize(formulas) < trials(30))
    formulas.push_back(RandomFormula(dice, 3, 3).text() + "+0*x0");
  for (const auto& [index, formula] : std::views::enumerate(formulas)) {
    constexpr std::size_t rows = 64;
    std::map<std::string, std::vector<double>> table;
    for (const std::string x : {"x0", "x1", "x2"}) {
      const bool is_exact = dice.below(6) == 0;
      for (std::size_t i = 0; i < rows; ++i) {
        const std::array odd{0.0, undefined, 1e-35, 1e35, 1e9};
        const double value =
            dice.below(30) == 0 ? odd[dice.below(odd.size())] : dice.between(0.5, 6);
        table[x].push_back(value);
        table[x + "_err"].push_back(is_exact             ? 0
                                    : dice.below(8) == 0 ? dice.power_of_ten(-9, 0)
                                                         : dice.power_of_ten(-3, -1));
      }
    }
    const Job job({formula}, {.method = index % 3 == 0 ? Method::automatic : Method::linear});
    const auto answer = [&](std::size_t first, std::size_t count) {
      Columns columns;
      for (const auto& [title, numbers] : table)
        columns.push_back({title, std::span(numbers).subspan(first, count)});
      return job.rows(columns)[0];
    };
    const ResultColumn all = answer(0, rows);
    for (std::size_t i = 0; i < rows; ++i) {
      SCOPED_TRACE(fmt::format("{} in row {}", formula, i));
      const ResultColumn alone = answer(i, 1);
      const RowResult& row = alone.rows[0];
      EXPECT_THAT(all.rows[i].value, testing::NanSensitiveDoubleEq(row.value));
      EXPECT_THAT(all.rows[i].u,
                  testing::NanSensitiveDoubleNear(row.u, 1e-7 * std::fmax(row.u, 0)));
      EXPECT_EQ(all.rows[i].warnings.text(), row.warnings.text());
      EXPECT_EQ(std::ranges::count(all.failures, i, &RowFailure::row), std::ssize(alone.failures));
    }
  }
}

TEST(FirstPass, HasElevenDigitsOfASlope) {
  std::vector<double> x(100);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1000 + 37.1 * static_cast<double>(i);
  for (const auto& [formula, slope] : std::map<std::string, double (*)(double)>{
           {"1/x", [](double a) { return 1 / (a * a); }},
           {"sqrt(x)", [](double a) { return 0.5 / std::sqrt(a); }},
           {"exp(x/512)", [](double a) { return std::exp(a / 512) / 512; }},
           {"ln(1e30*x)", [](double a) { return 1 / a; }},
           {"x^0.01", [](double a) { return 0.01 * std::pow(a, -0.99); }}}) {
    const std::vector<double> u(x.size(), 8);
    const auto rows =
        Job({formula}, {.method = Method::linear}).rows({{"x", x}, {"x_err", u}})[0].rows;
    for (std::size_t i = 0; i < x.size(); ++i)
      ASSERT_NEAR(rows[i].u / (8 * slope(x[i])), 1, 1e-11) << formula;
  }
}

/// Of the operations for which rows/bend_bound.hpp has a bound.
std::string power_law(Dice& dice, int depth) {
  if (depth == 0) return fmt::format("x{}", dice.below(4));
  const std::array forms{"({}+{})", "({}-{})", "({}*{})", "({}/{})",   "(1/{})", "sqrt({})",
                         "ln({})",  "exp({})", "({}^2)",  "({}^-2.5)", "(3^{})", "({}^{})"};
  const std::string a = power_law(dice, depth - 1);
  const std::string b = power_law(dice, static_cast<int>(dice.below(depth)));
  return fmt::format(fmt::runtime(forms[dice.below(forms.size())]), a, b);
}

/// Rows that are all alike are left to the bound, and their errors grow until it fails.
TEST(FirstPass, BoundsNoRowThatProbesWouldFlag) {
  Dice dice(22);
  for (int trial = 0; trial < trials(60); ++trial) {
    std::vector<std::string> statements{power_law(dice, 1 + trial % 3) + "+0*x0*x1"};
    if (trial % 2 == 0) statements[0].resize(statements[0].rfind('+'));
    if (trial % 4 == 1) statements.push_back(fmt::format("corr(x0,x1)={}", dice.between(-1, 1)));
    const Job job(statements, {.method = trial % 5 == 0 ? Method::automatic : Method::linear});
    std::map<std::string, std::vector<double>> table;
    for (const std::string x : {"x0", "x1", "x2", "x3"}) {
      table[x].assign(8, dice.below(8) == 0 ? 1e-3 : dice.between(0.5, 3));
      table[x + "_err"].assign(8, dice.power_of_ten(-3.5, -2.5));
    }
    const auto first_of = [&](std::size_t rows) {
      Columns columns;
      for (const auto& [title, numbers] : table)
        columns.push_back({title, std::span(numbers).first(rows)});
      return job.rows(columns)[0].rows[0];
    };
    for (int step = 0; step < 30; ++step) {
      const RowResult together = first_of(8);
      const RowResult alone = first_of(1);
      ASSERT_EQ(together.warnings.text(), alone.warnings.text()) << statements[0] << ' ' << step;
      ASSERT_EQ(together.is_linear, alone.is_linear) << statements[0] << ' ' << step;
      if (!alone.is_linear || !alone.warnings.empty()) break;
      for (auto& [title, numbers] : table)
        numbers.assign(8, numbers[0] * (title.ends_with("_err") ? 1.25 : 1));
    }
  }
}

TEST(FirstPass, LeavesEachOtherRowItsOwnCellsAndDigits) {
  std::string table = "a,a_err,b,b_err\n";
  for (int i = 0; i < 20; ++i) table += "7,0.3,2,0.4\n";
  table += "1.00000000000000000005,3e-21,1,4e-21\n7,0.3,two,0.4\n7,0.3,2,0.4\n";
  const std::vector<std::string> lines = split(applied("z=a-b", table, linear_only), '\n');
  EXPECT_THAT(split(lines[21], ',')[4],
              testing::MatchesRegex("(5|5\\.0000000000.*|4\\.9999999999.*)e-20"));
  EXPECT_EQ(split(lines[21], ',')[5], "5e-21");
  EXPECT_THAT(lines[22], testing::AllOf(testing::HasSubstr("failed"), testing::HasSubstr("two")));
  EXPECT_EQ(lines[23], "7,0.3,2,0.4,5,0.5,");
}

TEST(FirstPass, SeesATermWhoseExactFactorNoFloatHolds) {
  for (const auto& [job, row] :
       {std::pair{"z=x+h^2/(2*9.1e-31)*y^2", "1e-18,1e-19,1e7,1e10,1.0546e-34\n"},
        {"z=x+h*y^2/1e39", "1e-11,1e-12,1e11,1e14,1\n"}}) {
    const std::string table = std::string("x,x_err,y,y_err,h\n") + row + row;
    EXPECT_THAT(applied(job, table, linear_only), testing::HasSubstr("zero_slope")) << job;
  }
}

}  // namespace
}  // namespace errprop::test
