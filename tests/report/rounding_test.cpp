#include "report/quote.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

TEST(Rounding, IsHalfAwayFromZeroOnTheShortestDecimalForm) {
  const std::vector<std::tuple<double, double, int, std::string>> cases{
      {2.675, 0.11, 2, "2.68 ± 0.11"},
      {-2.675, 0.11, 2, "-2.68 ± 0.11"},
      {1.23456, 0.0996, 2, "1.23 ± 0.10"},
      {-0.004, 0.3, 2, "0.00 ± 0.30"},
      {99.96, 0.996, 2, "100.0 ± 1.0"},
      {1234, 560, 2, "1230 ± 560"},
      {6.02214e23, 1.5e20, 2, "(6.0221 ± 0.0015)e23"},
      {1.2e-300, 3.4e-302, 1, "(1.20 ± 0.03)e-300"},
      {0.1 + 0.2, 0, 2, "0.3"},
      // The Particle Data Group's own examples, and its third range.
      {0.827, 0.119, pdg_digits, "0.83 ± 0.12"},
      {0.827, 0.367, pdg_digits, "0.8 ± 0.4"},
      {2.3456, 0.0951, pdg_digits, "2.35 ± 0.10"}};
  for (const auto& [value, u, digits, text] : cases)
    EXPECT_EQ(quoted(value, u, "", {.digits = digits}), text);
  EXPECT_EQ(quoted(100.02147, 0.00035, "g", {.concise = true}), "100.02147(35) g");  // GUM 7.2.2
}

TEST(Rounding, IsWithinHalfALastPlaceAtAnyMagnitude) {
  Dice dice(5);
  for (int trial = 0; trial < trials(5000); ++trial) {
    const double u = dice.power_of_ten(-280, 280);
    const double value = u * dice.normal() * dice.power_of_ten(-2, 9);
    const Rounding rounding(value, u, 2);
    const double place = std::pow(10.0, std::floor(std::log10(u * 1.0051)) - 1);
    ASSERT_NEAR(std::stod(rounding(value)), value, 0.5001 * place) << rounding(value);
    ASSERT_NEAR(std::stod(rounding(u)), u, 0.5001 * place) << rounding(u);
  }
}

}  // namespace
}  // namespace errprop::test
