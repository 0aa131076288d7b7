#include <array>
#include <errprop/errprop.hpp>
#include <iostream>

int main() {
  try {
    const errprop::Report report = errprop::evaluate({"x/y", "x=10±1", "y=2±0.1"});
    std::cout << errprop::quote(report.results[0]) << '\n';

    errprop::CompiledJob ratio = errprop::Job({"z=x/y"}).compile({"x", "y"});
    const std::array<errprop::Measured, 2> inputs{{{10, 1}, {2, 0.1}}};
    return ratio.estimate(inputs)[0].is_linear ? 0 : 1;
  } catch (const errprop::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
