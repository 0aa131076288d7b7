// Prints the seconds that one call of the library takes, for x/y:
// library_benchmark typed|compiled linear|auto

#include <array>
#include <chrono>
#include <errprop/errprop.hpp>
#include <iostream>

namespace {

template <typename Call>
void print_seconds(Call call) {
  using Clock = std::chrono::steady_clock;
  constexpr int calls = 500;
  auto best = Clock::duration::max();
  for (int round = 0; round < 10; ++round) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i) call(10 + 1e-3 * i);
    best = std::min(best, Clock::now() - start);
  }
  std::cout << std::chrono::duration<double>(best).count() / calls << '\n';
}

}  // namespace

int main(int /*count*/, char** words) {  // NOLINT(bugprone-exception-escape)
  errprop::Options options;
  if (std::string_view(words[2]) == "linear") options.method = errprop::Method::linear;
  if (std::string_view(words[1]) == "typed") {
    print_seconds([&](double) { errprop::evaluate({"x/y", "x=10±1", "y=2±0.1"}, options); });
    return 0;
  }
  errprop::CompiledJob job = errprop::Job({"x/y"}, options).compile({"x", "y"});
  print_seconds(
      [&](double x) { job.estimate(std::array<errprop::Measured, 2>{{{x, 1}, {2, 0.1}}}); });
}
