#include "language/words.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

TEST(Quantity, EachSpellingStatesItsValueAndU) {
  const std::vector<std::tuple<std::string, double, double>> spellings{
      {"10±1", 10, 1},
      {"10+-1", 10, 1},
      {"10 +/- 1", 10, 1},
      {"-200±5%", -200, 10},
      {"−5±1", -5, 1},
      {"4,5±0,2", 4.5, 0.2},
      {"1.23(4)e-5", 1.23e-5, 4e-7},
      {"12.3(1.4)", 12.3, 1.4},
      {"12.3(14)", 12.3, 1.4},
      {"(1.2±0.1)e3", 1200, 100},
      {"(1.2±0.1)×10^3", 1200, 100},
      {"6.674 30(15)e-11", 6.6743e-11, 1.5e-15},
      {"0.0197±9.5e-6", 0.0197, 9.5e-6},
      {"5000±1e3", 5000, 1000},
      {"3", 3, 0},
      {"5±0.3±0.4", 5, 0.5},
      {"10+1-2", 10, 1.5},
      {"10-2+1", 10, 1.5},
      {"10^{+1}_{-2}", 10, 1.5},
      {"10±0.2,k=2", 10, 0.1},
      {"0±3,rect", 0, std::sqrt(3.0)},
      {"0±6,tri", 0, std::sqrt(6.0)},
      {"0±2,arcsine", 0, std::sqrt(2.0)},
      {"9.8,10.1,10.4", 10.1, 0.3 / std::sqrt(3.0)},
      {"[4, 6]", 5, 1},
      {"[4,5; 5,5]", 5, 0.5},
      {"count(9)", 9, 3},
      {"proportion(1,4)", 0.25, std::sqrt(3.0) / 8},
      {"uniform(0,6)", 3, std::sqrt(3.0)},
      {"1±9,min=0", 1, 9},
      {"2.4km±5m", 2.4, 0.005},
      {"9.81(2) m/s^2", 9.81, 0.02},
      {"(85±2)%", 85, 2},
      {"5,02V±0,03V", 5.02, 0.03},
      {"9,81m/s^2", 9.81, 0},
      {"4,5;5,5", 5, 0.5},
      {"-20°42'36\"±1'30\"", -20.71, 0.025},
      {"20°42′±6′", 20.7, 0.1},
      {"10^{+3}_{-3}^{+4}_{-4}", 10, 5},
      {"logpdf(3*ln(x)-x,0,50)", 3, std::sqrt(3.0)}};
  for (const auto& [text, value, u] : spellings) {
    const InputSummary input = evaluate({"x=" + text}, linear_only).inputs.at(0);
    EXPECT_NEAR(input.value, value, 1e-11 * std::abs(value)) << text;
    EXPECT_NEAR(input.u, u, 1e-9 * u) << text;
  }
}

TEST(Quantity, WhatCouldMeanTwoThingsIsRefusedWithBoth) {
  const std::vector<std::array<std::string, 3>> ambiguous{
      {"4,5", "[4,5]", "4.5"},
      {"1,234.5", "[1,234.5]", "1234.5"},
      {"12,500±300", "12.500±300", "12500±300"},
      {"6.02±0.01e23", "(6.02±0.01)e23", "6.02e0±0.01e23"},
      {"85%±2%", "(85±2)%", "0.85±2%"}};
  for (const auto& [text, one, other] : ambiguous) {
    EXPECT_THAT(refusal_of({"x=" + text}),
                testing::AllOf(testing::HasSubstr(one), testing::HasSubstr(other)));
    EXPECT_EQ(refusal_of({"x=" + one}) + refusal_of({"x=" + other}), "") << text;
  }
}

TEST(Quantity, FaultsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> faults{{"1±-1", "negative"},
                                                                {"1±", "must follow"},
                                                                {"1±inf", "must follow"},
                                                                {"1e999±1", "range"},
                                                                {"1±1,sd=2", "no modifier 'sd'"},
                                                                {"1±1,dof=0", "at least 1"},
                                                                {"1±1,k=0", "above 0"},
                                                                {"1±1,min=2,max=1", "below max"},
                                                                {"[1]", "two or more"},
                                                                {"count(1.5)", "whole number"},
                                                                {"uniform(2,1)", "a < b"},
                                                                {"1±1kgg", "kg"},
                                                                {"1±1 J/kg K", "two ways"},
                                                                {"1m±1s", "uncertainty is in s"},
                                                                {"5±2,prior=log", "min="}};
  for (const auto& [text, cause] : faults)
    EXPECT_THAT(refusal_of({"x=" + text}), testing::HasSubstr(cause)) << text;
}

TEST(Words, ABatchLineNeedsNoQuotes) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> lines{
      {"a * b  a = 3 ± 0.1  b=7  # note", {"a * b", "a = 3 ± 0.1", "b=7"}},
      {"“x / y” x=1±1\ty=2", {"x / y", "x=1±1", "y=2"}},
      {"x; y x=1 y=2", {"x", "y", "x=1", "y=2"}},
      {"v = d/t to km/h  d = 2 ± 0.1 km  t = 3 min",
       {"v = d/t to km/h", "d = 2 ± 0.1 km", "t = 3 min"}},
      {"a+b a=1±1 b=1±1 --corr a,b=0.5", {"a+b", "a=1±1", "b=1±1", "corr(a,b)=0.5"}}};
  for (const auto& [line, statements] : lines) EXPECT_EQ(statements_of_line(line, {}), statements);
}

}  // namespace
}  // namespace errprop::test
