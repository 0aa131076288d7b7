#pragma once

#include "propagation/taylor.hpp"

namespace errprop {

/// Set the result's budget rows, largest share first, and the shares that belong to no one row.
void add_budget(Result& result, const Problem::Output& output, const Taylor& taylor,
                const Joint& joint);

/// The check of JCGM 101 clause 8, for `digits` significant digits of u.
Validation validate(const Linear& linear, const MonteCarlo& monte_carlo, int digits);

}  // namespace errprop
