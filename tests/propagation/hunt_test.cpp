// The hunt for silent wrong answers: generated jobs, against a simulation that shares no code with
// errprop. ERRPROP_TEST_EFFORT=30 tries thousands.

#include "support/formulas.hpp"

namespace errprop::test {
namespace {

constexpr std::size_t draws = 200'000;

struct Source {
  std::string text;
  std::function<double(double z)> from_normal;
};

double uniform_of(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

Source random_source(Dice& dice, bool is_normal) {
  const double x = dice.power_of_ten(-0.7, 1) * (dice.below(6) == 0 ? -1 : 1);
  const double u = std::abs(x) * dice.power_of_ten(-2.7, 0);
  const std::vector<Source> kinds{
      {fmt::format("{:e}±{:e},rect", x, u),
       [=](double z) { return x + u * (2 * uniform_of(z) - 1); }},
      {fmt::format("{:e}±{:e},arcsine", x, u),
       [=](double z) { return x - u * std::cos(M_PI * uniform_of(z)); }},
      {fmt::format("{:e}^{{+{:e}}}_{{-{:e}}}", x, u, 0.7 * u),
       [=](double z) { return x + z * (z < 0 ? 0.7 * u : u); }},
      {fmt::format("lognormal(0.5,{:e})", u / std::abs(x)),
       [=](double z) { return std::exp(0.5 + z * u / std::abs(x)); }},
      {fmt::format("{:e}±{:e},min={:e}", x, u, x - u),
       [=](double z) { return z < -1 ? undefined : x + u * z; }}};
  return is_normal || dice.below(2) == 0
             ? Source{fmt::format("{:e}±{:e}", x, u), [=](double z) { return x + u * z; }}
             : kinds[dice.below(kinds.size())];
}

class Trial {
 public:
  explicit Trial(Dice& dice)
      : formula_(dice, 3, 3),
        r_(dice.below(4) == 0 ? dice.between(-0.95, 0.95) : 0),
        job{formula_.text()} {
    for (std::size_t i = 0; i < 3; ++i) {
      sources_.push_back(random_source(dice, r_ != 0 && i < 2));
      job.push_back(fmt::format("x{}={}", i, sources_[i].text));
    }
    if (r_ != 0) job.push_back(fmt::format("corr(x0,x1)={}", r_));
  }

  /// The draws that have a value, sorted.
  std::vector<double> simulate(Dice& dice) const {
    std::vector<double> values;
    for (std::size_t k = 0; k < draws; ++k) {
      std::array x{dice.normal(), dice.normal(), dice.normal()};
      x[1] = r_ * x[0] + std::sqrt(1 - r_ * r_) * x[1];
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = sources_[i].from_normal(x[i]);
      if (const double y = formula_(x); std::isfinite(y + x[0] + x[1] + x[2])) values.push_back(y);
    }
    std::ranges::sort(values);
    return values;
  }

 private:
  RandomFormula formula_;
  double r_;
  std::vector<Source> sources_;

 public:
  std::vector<std::string> job;
};

/// How far an interval's ends are from the draws', in half-widths, beyond the noise of the draws.
double miss(const std::vector<double>& sorted, double tail, Interval stated) {
  const auto n = static_cast<double>(sorted.size());
  const auto at = [&](double p) {
    return sorted[static_cast<std::size_t>(std::clamp(p * n, 0.0, n - 1))];
  };
  const double noise = 4 * std::sqrt(tail / n);
  const auto off = [&](double p, double end) {
    return std::max({at(p - noise) - end, end - at(p + noise), 0.0});
  };
  return std::max(off(tail, stated.low), off(1 - tail, stated.high)) /
         ((at(1 - tail) - at(tail)) / 2);
}

double miss(const std::vector<double>& sorted, double value, double u) {
  return std::max(miss(sorted, 0.158655, {value - u, value + u}),
                  miss(sorted, 0.025, {value - 1.96 * u, value + 1.96 * u}));
}

TEST(Hunt, NoQuotedResultIsWrongAndNoPlainJobIsWarnedOf) {
  Dice dice(6);
  std::map<std::string, int> seen;
  for (int count = 0; count < trials(150); ++count) {
    const Trial trial(dice);
    if (!refusal_of(trial.job).empty()) continue;
    SCOPED_TRACE(fmt::format("errprop '{}'", fmt::join(trial.job, "' '")));
    Result result = evaluate(trial.job).results[0];
    std::erase_if(result.warnings,
                  [](const Warning& warning) { return warning.code == WarningCode::unused_input; });
    const std::vector<double> sorted = trial.simulate(dice);
    const Best& best = result.best;
    if (sorted.size() < draws / 20) continue;
    if (sorted[sorted.size() * 9 / 10] - sorted[sorted.size() / 10] <=
        1e-12 * (1 + std::abs(best.value)))
      continue;
    ++seen[std::string(code(best.method))];

    if (best.method != Method::monte_carlo) {
      EXPECT_LT(miss(sorted, best.value, best.u), 0.13);
    } else {
      EXPECT_LT(miss(sorted, 0.025, best.interval), 0.04);
      EXPECT_LT(best.two_sided
                    ? miss(sorted, 0.158655, {best.value - best.minus, best.value + best.plus})
                    : 0,
                0.04);
    }
    EXPECT_TRUE(best.method == Method::linear || !result.warnings.empty());
    if (!result.linear || result.monte_carlo->invalid_fraction > 0) continue;
    const auto [value, u] = std::pair(result.linear->value, result.linear->u);
    const bool has_light_tails = std::max(value - sorted.front(), sorted.back() - value) < 8 * u;
    if (has_light_tails && miss(sorted, value, u) < 0.05) {
      ++seen["plainly linear"];
      EXPECT_THAT(codes(result.warnings), testing::IsEmpty());
    }
  }
  for (const auto& [kind, count] : seen) fmt::print("{}: {}\n", kind, count);
  EXPECT_GT(seen["plainly linear"], trials(15));
  EXPECT_GT(seen["monte_carlo"], trials(15));
}

}  // namespace
}  // namespace errprop::test
