#include <fstream>

#include "language/words.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using Words = std::vector<std::string>;

/// As a shell splits them.
Words words_of(const std::string& line) {
  Words words{""};
  char quote = 0;
  for (const char c : line) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      c == ' ' && quote == 0 ? (void)words.emplace_back() : words.back().push_back(c);
    }
  }
  return words;
}

Words fixed(const Words& words, const Fix& fix) {
  Words statements = statements_of_arguments(words);
  fix.apply(statements);
  return statements;
}

std::optional<Error> error_of(const Words& words) {
  try {
    (void)evaluate(words, linear_only);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

TEST(Fixes, LabOneLinersAreRightAtOnceOrAfterTheFirstFix) {
  std::ifstream file(SOURCE_DIRECTORY "/tests/language/lab_lines.txt");
  int lines = 0;
  int at_once = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    SCOPED_TRACE(line);
    ++lines;
    Words words = words_of(line);
    const double value = std::stod(words[0]);
    const double u = std::stod(words[1]);
    words.erase(words.begin(), words.begin() + 2);
    if (const std::optional<Error> error = error_of(words)) {
      ASSERT_FALSE(error->fixes().empty());
      for (const Fix& fix : error->fixes())
        EXPECT_FALSE(error_of(fixed(words, fix))) << error->hint;
      words = fixed(words, error->fixes()[0]);
    } else {
      ++at_once;
    }
    const Linear found = evaluate(words, linear_only).results.at(0).linear.value();
    EXPECT_NEAR(found.value / value, 1, 1e-7);
    EXPECT_NEAR(found.u / u, 1, 1e-3);
  }
  EXPECT_EQ(lines, 100);
  fmt::print("{} of {} at the first try\n", at_once, lines);
}

TEST(Fixes, EachRunsAndGivesItsOwnMeaning) {
  const double pi = std::acos(-1.0);
  const std::vector<std::pair<std::string, std::vector<double>>> jobs{
      {"h/2pi h=1", {1 / (2 * pi), pi / 2}},
      {"4/3pi*r^3 r=1", {4 * pi / 3, 4 / (3 * pi)}},
      {"a/RT a=1 R=2 T=4", {0.125}},
      {"e^2x x=3", {std::exp(6), 3 * std::exp(2)}},
      {"e^-kt k=1 t=2", {std::exp(-2)}},
      {"m(a-b) m=2 a=3 b=1", {4}},
      {"(a+1)(a-1) a=3", {8}},
      {"2*[a+1] a=3", {8}},
      {"'sin x' x=1", {std::sin(1)}},
      {"√2gh g=1 h=2", {2}},
      {"LOG(x) x=100", {2, std::log(100)}},
      {"SQRT(x) x=4", {2}},
      {"s:t s=6 t=3", {2}},
      {"t*3*10^8m/s t=2s", {6e8}},
      {"c=4J/g*K", {4000, 4000}},
      {"v=100m/t t=4s", {25, 0.1}},
      {"x/2m x=6 m=3", {1, 9, 3}},
      {"1/600mm", {1e-3 / 600, 1 / 0.6}},
      {"T-20 T=25degC", {5}},
      {"L+d L=2cm d=1", {0.03}},
      {"x=4,5", {4.5, 4.5}},
      {"x=12,500±300", {12.5, 12500}},
      {"x=6.02±0.01e23", {6.02e23, 6.02}},
      {"x=1.0000105±0.4ppm", {1.0000105, 1.0000105e-6}},
      {"x=10.2+0.3-0.2+0.5-0.4", {10.2, 10.4}},
      {"x=7.40±0.02pH", {7.4, 7.4e-12}},
      {"x=59±1mV/pH", {0.059, 5.9e10}},
      {"x=85%±2%", {0.85, 0.85}},
      {"'x=30±0.5 deg C'", {303.15}},
      {"x=2±0.1Kg", {2}},
      {"d=1000/p p=25mas", {40, 1000 * 648e6 / (25 * pi)}},
      {"log10(p) p=100mas", {2}},
      {"sin(a*pi/180) a=30deg", {0.5}},
      {"2*pi*r*a/360 a=90deg r=1m", {pi / 2}},
      {"'asin(x)*180/pi to deg' x=0.5", {30}},
      {"sin(f*t) f=1Hz t=0.25s", {1}},
      {"w-f w=10rad/s f=1Hz", {10 - 2 * pi}},
      {"M=P/n P=1kW n=60rpm", {1000 / (2 * pi)}},
      {"'I*w/(2*I) to rpm' I=1kg*m^2 w=1rad/s", {15 / pi, 0.5}},
      {"E=a-b+d a=100.3degC b=100degC d=0.1degC", {0.4, 273.55}},
      {"2*T T=20degC", {586.3, 40}},
      {"'v/r to rpm' v=1m/s r=1m", {30 / pi, 60}},
      {"'sqrt(k/m) to Hz' k=4±0N/m m=1kg", {1 / pi, 2}},
      {"M*n M=1N*m n=60min^-1", {2 * pi}},
      {"2*pi*n/60 n=60rpm", {2 * pi}},
      {"pi*n/30 n=60rpm", {2 * pi}},
      {"9550*P/n P=1kW n=60rpm", {500 / pi}},
      {"'60*f/2 to rpm' f=50Hz", {1500}},
      {"'a/b*100 to %' a=1g b=5g", {20}},
      {"'3.6*v to km/h' v=1m/s", {3.6}},
      {"'360*t/T to deg' t=1ms T=20ms", {18}},
      {"'4.74*mu*d to km/s' mu=1arcsec/yr d=1pc", {4.740470463533348}},
      {"T+273.15K T=20degC", {293.15}},
      {"'T-273.15K to degC' T=300K", {26.85}},
      {"9/5*C+32 C=20degC", {68}},
      {"1+a*T a=0.004K^-1 T=25degC", {1.1, 2.1926, 1.1}},
      {"'U/S to degC' U=250mV S=10mV/degC", {25, -248.15, 25}},
      {"a=0.004/°C", {0.004}},
      {"'1/p to pc' p=25mas", {40}},
      {"E[mm]=2*x x=1cm", {20}},
      {"Q=20±1mAs", {0.02}},
      {"const.me", {9.1093837139e-31}}};
  for (const auto& [job, values] : jobs) {
    const std::optional<Error> error = error_of(words_of(job));
    ASSERT_TRUE(error) << job;
    std::vector<double> found;
    for (const Fix& fix : error->fixes())
      found.push_back(evaluate(fixed(words_of(job), fix), linear_only).results.at(0).best.value /
                      values[std::min(found.size(), values.size() - 1)]);
    EXPECT_THAT(found, testing::AllOf(testing::SizeIs(values.size()),
                                      testing::Each(testing::DoubleNear(1, 1e-9))))
        << job << ": " << error->hint;
  }
}

}  // namespace
}  // namespace errprop::test
