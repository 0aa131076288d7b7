#include <fmt/ranges.h>

#include "errprop/rows.hpp"
#include "support/formulas.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

/// x0 to x2 as columns, with two sides for x2 and a correlation of the others in some rows.
struct RandomRow {
  explicit RandomRow(Dice& dice) {
    for (int i = 0; i < 3; ++i) {
      const std::string x = dice.below(8) == 0 ? "0" : fmt::format("{:e}", dice.between(0.5, 6));
      const double u = dice.below(12) == 0 ? 0 : dice.power_of_ten(-3, 0.3);
      const double below = i == 2 && dice.below(4) == 0 ? 0.8 * u : u;
      cells += i < 2 ? fmt::format("{},{:e},", x, u) : fmt::format("{},{:e},{:e},", x, u, below);
      job += fmt::format(" x{}={}^{{+{:e}}}_{{-{:e}}}", i, x, u, below);
    }
    const double r = dice.below(3) == 0 ? dice.between(-0.99, 0.99) : 0;
    cells += fmt::format("{:.2f}\n", r);
    job += fmt::format(" corr(x0,x1)={:.2f}", r);
  }

  std::string cells;
  std::string job;
};

struct Tally {
  int rows = 0;
  int other_verdicts = 0;
};

void compare(const std::vector<std::string>& cells, const std::string& job, const Options& options,
             Tally& tally) {
  SCOPED_TRACE(job);
  const std::string& flag = cells.back();
  Result result;
  try {
    result = result_of(job, options);
  } catch (const Error& error) {
    // A row has fewer draws, and so needs fewer of them to have a value.
    EXPECT_TRUE(options.samples_wanted() || cells[8].empty()) << error.what();
    return;
  }
  if (cells[8].empty()) {
    EXPECT_GT(result.monte_carlo.value_or(MonteCarlo{}).invalid_fraction, 0.9) << flag;
    return;
  }
  ++tally.rows;
  const Best& best = result.best;
  const double value = std::strtod(cells[8].c_str(), nullptr);
  const double u = std::strtod(cells[9].c_str(), nullptr);
  if (!options.samples_wanted()) {
    WarningCodes codes;
    for (const Warning& warning : result.warnings) {
      if (warning.code != WarningCode::unused_input) codes.add(warning.code);
    }
    tally.other_verdicts += flag == codes.text() ? 0 : 1;
  }
  const Method method = options.method != Method::automatic ? options.method
                        : flag.starts_with("monte_carlo")   ? Method::monte_carlo
                        : flag.starts_with("second_order")  ? Method::second_order
                                                            : Method::linear;
  if (method != best.method) {
    ++tally.other_verdicts;
  } else if (options.method == Method::automatic && method != Method::linear) {
    if (result.linear) {
      EXPECT_NEAR(value, result.linear->value, 1e-9 * (u + std::abs(value)));
    }
    const MonteCarlo& run = *result.monte_carlo;
    if (run.invalid_fraction > 0.1 || best.is_multimodal || flag.contains("rare_branch") ||
        run.plus > 1e3 * run.minus || run.minus > 1e3 * run.plus)
      return;
    const double width =
        std::max(value, run.median + run.plus) - std::min(value, run.median - run.minus);
    EXPECT_NEAR(2 * u, width, 0.25 * width + 1e-9 * std::abs(value));
  } else if (method != Method::monte_carlo) {
    EXPECT_NEAR(value, best.value, 1e-9 * (u + std::abs(value)));
    EXPECT_NEAR(u, best.u, 1e-8 * u);
  } else if (const MonteCarlo& run = *result.monte_carlo;
             run.invalid_fraction < 0.1 && !best.is_multimodal && !flag.ends_with("rare_branch") &&
             run.plus < 1e3 * run.minus && run.minus + run.plus > 1e-9 * std::abs(value)) {
    // The row may quote the median where the one-liner quotes the mean, or the other way round.
    const double width = run.minus + run.plus;
    EXPECT_LT(std::fmin(std::abs(value - run.median), std::abs(value - run.value)),
              0.05 * std::fmax(width, run.u));
    EXPECT_LT(std::fmin(std::abs(u / (width / 2) - 1), std::abs(u / run.u - 1)), 0.25);
  }
}

TEST(Rows, AgreeWithTheSameOneLinerInEveryMethod) {
  Dice dice(14);
  std::vector<std::string> formulas{
      "x0+x1*x2",           "x0/x1",          "x0^2",      "abs(x0-x1)+x2",
      "x0>2?sqrt(x0-2):x1", "atan2(x0,x1-3)", "x0*(1/x0)", "max(x0,x1,x2)"};
  while (std::ssize(formulas) < trials(30))
    formulas.push_back(RandomFormula(dice, 3, 3).text() + "+0*x0");
  for (const Method method :
       {Method::linear, Method::second_order, Method::monte_carlo, Method::automatic}) {
    Tally tally;
    for (const std::string& formula : formulas) {
      std::vector<RandomRow> rows;
      std::string table = "x0,x0_err,x1,x1_err,x2,x2_err_plus,x2_err_minus,r\n";
      while (rows.size() < 20) table += rows.emplace_back(dice).cells;
      const Options options{.method = method, .threads = 1};
      const std::vector<std::string> lines =
          split(applied("z=" + formula + " corr(x0,x1)=@r", table, options), '\n');
      for (std::size_t i = 0; i < rows.size(); ++i)
        compare(split(lines[i + 1], ','), formula + rows[i].job, options, tally);
    }
    fmt::print("{}: {} rows, {} with another verdict\n", code(method), tally.rows,
               tally.other_verdicts);
    EXPECT_GT(tally.rows, trials(400));
    // Those near the tolerance.
    EXPECT_LE(tally.other_verdicts, (Options{method}.samples_wanted() ? 0.03 : 0.004) * tally.rows);
  }
}

}  // namespace
}  // namespace errprop::test
