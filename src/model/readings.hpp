#pragma once

#include <span>
#include <vector>

#include "base/quad.hpp"
#include "errprop/report.hpp"

namespace errprop {

/// The readings less `origin`. Where they differ only in digits that a double blurs, those are
/// kept.
std::vector<double> deviations_of(std::span<const Real> readings, Quad origin);

double mean_of(std::span<const double> readings);
Readings summarise(std::span<const double> readings);
/// Of two sets of simultaneous readings; 0 where either doesn't vary.
double correlation_of(std::span<const double> a, std::span<const double> b);

}  // namespace errprop
