#include <errprop/errprop.hpp>
#include <iostream>

int main() {
  try {
    const errprop::Report report = errprop::evaluate({"x/y", "x=10±1", "y=2±0.1"});
    std::cout << errprop::quote(report.results[0]) << '\n';
  } catch (const errprop::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
