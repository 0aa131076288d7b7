// Prints the seconds that one call of the library takes: library_benchmark linear|auto STATEMENT...

#include <chrono>
#include <errprop/errprop.hpp>
#include <iostream>

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  constexpr int calls = 2000;
  const std::vector<std::string> job(words + 2, words + count);
  errprop::Options options;
  if (std::string_view(words[1]) == "linear") options.method = errprop::Method::linear;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) errprop::evaluate(job, options);
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                   calls
            << '\n';
}
