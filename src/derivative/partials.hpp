#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "derivative/richardson.hpp"
#include "formula/program.hpp"

namespace errprop {

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// A formula's derivatives at a point, from differences of the whole of it. That is slow, and
/// serves only where the chain rule fails. They are each in units of its inputs' σ (so `first` is
/// σ·∂f/∂x). They then have the size of the result's uncertainty, and neither overflow nor vanish.
struct Partials {
  struct Axis {
    Estimate first;
    Estimate second;
    double below = 0;  ///< f(x − 2σ) − f(x)
    double above = 0;  ///< f(x + 2σ) − f(x)
  };
  struct Mixed {
    std::size_t i;
    std::size_t j;
    Estimate estimate;
  };
  double value = 0;
  std::vector<Axis> axes;  ///< one an input; zero for those that are exact or unused
  std::vector<Mixed> mixed;
};

/// Differentiate the program's first output. Nothing but `value` is set unless that is finite.
Partials whole_partials(const Program& program, std::span<const double> x,
                        std::span<const double> sigma, const Pairs& pairs);

}  // namespace errprop
