#pragma once

#include "fit/solver.hpp"

namespace errprop {

/// An easier fit, which has at most `most` of the rows, and errors only in y. Errors in
/// x give χ² false minima at steep slopes.
class EasierFit {
 public:
  EasierFit(const Residuals& whole, std::size_t most);
  EasierFit(const EasierFit&) = delete;
  EasierFit& operator=(const EasierFit&) = delete;
  ~EasierFit() = default;

  std::vector<Series> data;
  Residuals residuals;
};

/// Places near the minima of the misfit, found from many guesses; the deepest first. Empty where
/// there is nothing to search, since each parameter has a start or enters linearly.
std::vector<Point> search_minima(const Residuals& residuals, const Point& start);

}  // namespace errprop
