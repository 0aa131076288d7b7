#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <errprop/errprop.hpp>
#include <random>

namespace errprop::test {

/// A job whose statements are separated by spaces.
Report report_of(std::string_view job, const Options& options = {});
Result result_of(std::string_view job, const Options& options = {});
/// The cause and the hint; empty where the job is answered.
std::string refusal_of(const std::vector<std::string>& statements);

/// Matches a function that throws an `Error` whose cause holds these words.
inline auto is_refused(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

std::vector<std::string> codes(const std::vector<Warning>& warnings);
std::vector<std::string> split(std::string_view text, char separator);

inline const Options linear_only{.method = Method::linear};

/// Seeded, so that every run tests the same cases.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine(seed) {}
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine);
  }
  double power_of_ten(double low, double high) { return std::pow(10.0, between(low, high)); }
  std::size_t below(std::size_t count) { return engine() % count; }
  double normal() { return normal_(engine); }

  std::mt19937_64 engine;

 private:
  std::normal_distribution<double> normal_;
};

/// How many cases a property test tries: `usual`, times ERRPROP_TEST_EFFORT if that is set.
int trials(int usual);

}  // namespace errprop::test
