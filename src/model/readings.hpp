#pragma once

#include <span>

#include "errprop/report.hpp"

namespace errprop {

double mean_of(std::span<const double> readings);
Readings summarise(std::span<const double> readings);
/// Of two sets of simultaneous readings; 0 where either doesn't vary.
double correlation_of(std::span<const double> a, std::span<const double> b);

}  // namespace errprop
