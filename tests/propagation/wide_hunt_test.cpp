// The hunt among jobs that are hard for doubles and for plain draws, against 50 digits and closed
// forms, through one-liners, batches and rows. ERRPROP_TEST_EFFORT=30 tries 10,000.

#include <boost/math/distributions/students_t.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <regex>

#include "support/formulas.hpp"
#include "support/shell.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

using Wide = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<50>,
                                           boost::multiprecision::et_off>;

Wide applied_to(std::size_t function, const Wide& x) {
  if (!isfinite(x) || abs(x) > 1e30 || (function == 1 && abs(x) > 200))
    return std::numeric_limits<Wide>::quiet_NaN();
  switch (function) {
    case 0: return sqrt(x);
    case 1: return exp(x);
    case 2: return log(x);
    case 3: return sin(x);
    case 4: return cos(x);
    case 5: return atan(x);
    case 6: return x * x;
    default: return x * sqrt(sqrt(x));
  }
}

std::string digits(Dice& dice, std::size_t count) {
  std::string text;
  while (text.size() < count) text += static_cast<char>('0' + dice.below(10));
  return text;
}

double above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

/// A formula and three inputs, asked in each of three ways.
struct Question {
  std::string formula;
  std::array<std::string, 3> values;
  std::array<std::string, 3> sigmas;
  std::string more;      ///< further statements, each after a space
  std::string modifier;  ///< of the first input

  [[nodiscard]] std::string job() const {
    std::string text = "z=" + formula + more;
    for (std::size_t i = 0; i < 3; ++i)
      text += fmt::format(" x{}={}e0±{}{}", i, values[i], sigmas[i], i == 0 ? modifier : "");
    return text;
  }

  [[nodiscard]] Report in_batch() const {
    static Shell shell;
    Report report;
    Batch{shell.write("lines", job() + "\n")}.run(
        [&](std::vector<Batch::Line>& lines) { report = std::get<Report>(lines[0].answer); });
    return report;
  }

  /// The value, the u and the flag.
  [[nodiscard]] std::array<std::string, 3> in_row() const {
    const std::string table = fmt::format("x0,x1,x2,x0_err,x1_err,x2_err\n{},{}\n",
                                          fmt::join(values, ","), fmt::join(sigmas, ","));
    const auto lines =
        split(applied("z=" + formula + more + " x0=@x0±@x0_err" + modifier, table), '\n');
    const auto titles = split(lines[0], ',');
    const auto cells = split(lines[1], ',');
    return {cells[6], cells[7], cells[std::ranges::find(titles, "z_flag") - titles.begin()]};
  }
};

std::vector<std::string> doubts(const std::vector<Warning>& warnings) {
  std::vector<std::string> found = codes(warnings);
  std::erase(found, "unused_input");
  return found;
}

/// Each printed digit of "1.23 ± 0.04" or "(1.23 ± 0.04)e-5", but for a near tie.
void expect_digits(const std::string& text, const Wide& value, const Wide& u) {
  std::smatch parts;
  ASSERT_TRUE(
      std::regex_match(text, parts, std::regex(R"(\(?(\S+) ± ([\d.]+)\)?(e-?\d+)?(?: rad)?)")))
      << text;
  const Wide place = pow(Wide(10), floor(log10(Wide(parts.str(2) + parts.str(3)) * 1.001)) - 1);
  EXPECT_LE(abs(Wide(parts.str(1) + parts.str(3)) - value) / place, 0.52) << text;
  EXPECT_LE(abs(Wide(parts.str(2) + parts.str(3)) - u) / place, 0.52) << text;
}

TEST(WideHunt, EveryDigitSurvivesCancellationPreciseInputsAndCorrelationsNearOne) {
  Dice dice(21);
  std::map<std::string, int> seen;
  for (int trial = 0; trial < trials(200); ++trial) {
    const RandomFormula formula(dice, 3, 3);
    Question question{formula.text()};
    const double precision = dice.between(-22, -5);
    std::vector<Wide> x;
    for (std::size_t i = 0; i < 3; ++i) {
      // Inputs that share their leading digits cancel in a difference.
      question.values[i] =
          i > 0 && dice.below(2) == 0
              ? question.values[0].substr(0, 3 + dice.below(14)) + digits(dice, 4)
              : fmt::format("{}.{}", 1 + dice.below(9), digits(dice, 16 + dice.below(6)));
      question.sigmas[i] = i == 2 && dice.below(3) == 0
                               ? "0"
                               : fmt::format("{:.2e}", dice.power_of_ten(precision - 1, precision));
      x.emplace_back(question.values[i]);
    }
    const std::string r = dice.below(3) == 0 ? "0." + std::string(1 + dice.below(18), '9') : "0";
    if (r != "0") question.sigmas[1] = question.sigmas[0];
    question.more = " corr(x0,x1)=" + r;

    Wide value = formula.evaluate(x, applied_to);
    std::array<Wide, 3> slopes;
    Wide bend = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto moved = [&](const Wide& by) {
        std::vector<Wide> near = x;
        near[i] += by * Wide(question.sigmas[i]);
        return formula.evaluate(near, applied_to);
      };
      slopes[i] = (moved(1e-4) - moved(-1e-4)) / 2e-4;
      bend += abs(moved(4) - value - 4 * slopes[i]) + abs(moved(-4) - value + 4 * slopes[i]);
    }
    const Wide u = sqrt(slopes[0] * slopes[0] + slopes[1] * slopes[1] + slopes[2] * slopes[2] +
                        2 * Wide(r) * slopes[0] * slopes[1]);
    if (!isfinite(value + u + bend) || u < 1e-38 * (1 + abs(value)) || bend > 0.01 * u) continue;
    const bool may_be_lost = u < 1e-27 * (1 + abs(value));
    if (dice.below(2) == 0) {
      const std::string most =
          value.str(static_cast<int>(4 + dice.below(14)), std::ios::scientific);
      question.formula += "-(" + most + ")";
      value -= Wide(most);
    }

    SCOPED_TRACE(question.job());
    if (const std::string refusal = refusal_of(split(question.job(), ' ')); !refusal.empty()) {
      EXPECT_TRUE(may_be_lost) << refusal;
      ++seen["refused"];
      continue;
    }
    for (const Report& report : {report_of(question.job()), question.in_batch()}) {
      EXPECT_THAT(doubts(report.results[0].warnings), testing::IsEmpty());
      expect_digits(quote(report.results[0]), value, u);
    }
    const auto [row_value, row_u, flag] = question.in_row();
    ASSERT_EQ(flag, "");
    EXPECT_LT(abs(Wide(row_value) - value) / u, 0.01);
    EXPECT_LT(abs(Wide(row_u) / u - 1), 1e-3);
    ++seen["right"];
  }
  for (const auto& [kind, count] : seen) fmt::print("{}: {}\n", kind, count);
  EXPECT_GT(seen["right"], trials(100));
}

/// A sum of three normals about a large offset, less that: a standard normal, whose functions have
/// closed forms.
struct Standardised {
  explicit Standardised(Dice& dice) {
    const std::string offset = "1" + digits(dice, dice.below(17));
    const double r =
        dice.below(2) == 0 ? 0 : 1 - std::pow(10.0, -static_cast<double>(1 + dice.below(6)));
    const std::array sigmas{static_cast<double>(1 + dice.below(9)) / 8,
                            static_cast<double>(1 + dice.below(9)) / 8,
                            dice.below(2) == 0 ? 0.0 : 0.25};
    question.values = {offset + ".375", offset + ".25", "0.125"};
    for (std::size_t i = 0; i < 3; ++i) question.sigmas[i] = fmt::to_string(sigmas[i]);
    question.more = fmt::format(" corr(x0,x1)={}", r);
    u = std::sqrt(std::pow(sigmas[0] - sigmas[1], 2) + 2 * (1 - r) * sigmas[0] * sigmas[1] +
                  sigmas[2] * sigmas[2]);
    first_share = r == 0 ? sigmas[0] * sigmas[0] / (u * u) : undefined;
    text = fmt::format("((x0-x1-x2)/{})", u);
  }

  Question question;
  double u;
  double first_share;  ///< of the variance, where the inputs are independent
  std::string text;
};

TEST(WideHunt, ThresholdsFarOutGiveTheirProbabilityAndTheirSd) {
  Dice dice(22);
  int within_two = 0;
  const int count = trials(60);
  for (int trial = 0; trial < count; ++trial) {
    auto [question, u, share, z] = Standardised(dice);
    const double edge = dice.between(2.7, 7);
    const double floor = dice.below(3) == 0 ? dice.between(-1, 1) : -infinity;
    if (floor > -infinity) question.more += fmt::format(" given({}>{})", z, floor);
    const std::array conditions{fmt::format("{}>{}", z, edge),
                                fmt::format("exp({})>exp({})", z, edge),
                                fmt::format("1/(1+{}^3)<1/(1+{}^3)&&{}>0", z, edge, z)};
    question.formula = "prob(" + conditions[dice.below(conditions.size())] + ")";
    const double p = above(edge) / above(floor);
    SCOPED_TRACE(question.job());
    const Probability found =
        report_of(question.job(), {.seed = static_cast<std::uint64_t>(trial)}).probabilities[0];
    EXPECT_NEAR(found.value / p, 1,
                found.warnings.empty() ? std::max(0.02, 4 * found.error / p) : 0.1);
    within_two += std::abs(found.value - p) <= 2 * found.error ? 1 : 0;
    const auto [row_p, row_error, row_flag] = question.in_row();
    // An error from 16 replicates is passed fivefold once in 6,000 times.
    EXPECT_NEAR(std::stod(row_p), p, std::max(0.02 * p, 5 * std::stod(row_error)));
    if (edge > 5.9 || floor > -infinity) continue;

    const double added = dice.power_of_ten(-3, 3);  // to a variance of 1
    const double height = std::sqrt(added / p);
    question.formula = fmt::format("{0}+({0}>{1}?{2}:0)", z, edge, height);
    const double sd = std::sqrt(1 + added * (1 - p) +
                                2 * height * std::exp(-edge * edge / 2) / std::sqrt(2 * M_PI));
    const Result result = question.in_batch().results[0];
    const auto [value, row_u, flag] = question.in_row();
    SCOPED_TRACE(question.job());
    EXPECT_TRUE(sd > 1.08 || (doubts(result.warnings).empty() && flag.empty()));
    if (sd < 1.17) continue;
    EXPECT_NEAR(result.best.u / sd, 1, 0.015);
    EXPECT_NEAR(std::stod(row_u) / sd, 1, 0.06);
    EXPECT_FALSE(doubts(result.warnings).empty() || flag.empty());
  }
  fmt::print("{} of {} within two standard errors\n", within_two, count);
  EXPECT_GT(within_two, 0.85 * count);
}

TEST(WideHunt, FewDofAndBoundsGiveTheIntervalsOfTheirClosedForms) {
  Dice dice(23);
  for (int trial = 0; trial < trials(75); ++trial) {
    auto [question, u, share, z] = Standardised(dice);
    const double slope = dice.power_of_ten(-2.5, -0.8);
    question.formula = fmt::format("exp({}*{})", slope, z);
    Interval truth;
    if (!std::isnan(share)) {
      const double dof = 1 + static_cast<double>(dice.below(6));
      question.modifier = fmt::format(",dof={}", dof);
      const double k =
          quantile(boost::math::students_t(std::floor(dof / (share * share) + 1e-6)), 0.975);
      truth = {std::exp(-slope * k), std::exp(slope * k)};
    } else {
      // One input alone, cut at its own value.
      question.formula =
          fmt::format("exp({}*(x0-{})/{})", slope, question.values[0], question.sigmas[0]);
      question.modifier = ",min=" + question.values[0];
      truth = {std::exp(slope * 0.031338), std::exp(slope * 2.241403)};
    }
    SCOPED_TRACE(question.job());
    const Result result =
        (trial % 2 == 0 ? report_of(question.job()) : question.in_batch()).results[0];
    const Best& best = result.best;
    const double half = (truth.high - truth.low) / 2;
    const double miss = std::max(std::abs(best.interval.low - truth.low),
                                 std::abs(best.interval.high - truth.high)) /
                        half;
    EXPECT_LT(miss, best.method == Method::monte_carlo ? 0.03 : 0.14);
    const Interval straight = result.linear->interval;
    const double linear_miss =
        std::max(std::abs(straight.low - truth.low), std::abs(straight.high - truth.high)) / half;
    if (std::abs(linear_miss - 0.125) < 0.05) continue;
    EXPECT_EQ(doubts(result.warnings).empty(), linear_miss < 0.125);
    EXPECT_EQ(question.in_row()[2].empty(), linear_miss < 0.125);
  }
}

}  // namespace
}  // namespace errprop::test
