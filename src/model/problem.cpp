#include "model/problem.hpp"

namespace errprop {

std::vector<bool> find_correlated(const Problem& problem) {
  std::vector<bool> is_correlated(problem.inputs.size());
  for_each_link(
      problem, [&](std::size_t i) { return !problem.inputs[i].quantity->is_exact(); },
      [&](std::size_t a, std::size_t b) { is_correlated[a] = is_correlated[b] = true; });
  return is_correlated;
}

}  // namespace errprop
