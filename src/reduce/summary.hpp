#pragma once

// Each reduction becomes its value plus three things that are 0 at the stated inputs:
//
//     pooled errors   a normal input for each column
//     rows apart      the formula itself, in inputs of their own
//     shared inputs   the formula in a sample of the pooled rows, weighted so as to have their
//     slopes
//
// So the linear result is that of the whole sum, and the other methods see the shapes that matter.

#include <set>

#include "reduce/reducer.hpp"

namespace errprop {

/// A normal error in each reduction, of one cause: the rows' errors in one column, or their
/// scatter.
struct PooledError {
  std::vector<std::string> names;  ///< in the budget, by reduction
  std::vector<double> covariance;  ///< by two reductions, of which the lower triangle counts
  double dof = infinity;
  /// Of new readings, whose u all rest on the one scatter of a fit.
  const Quantity* of_fit = nullptr;
};

std::vector<PooledError> pooled_errors(const ReductionPlan& plan, const Reducer& reducer);

/// The factor that makes a reduction's weights add up to 1, if it is a mean.
double scale_of(const ReductionPlan& plan, const Totals& totals, std::size_t reduction);
Quad value_of(const ReductionPlan& plan, const Totals& totals, std::size_t reduction);

/// A lower triangular L for which L·Lᵀ is a covariance matrix of n rows, which may be singular.
std::vector<double> covariance_factor(const std::vector<double>& covariance, std::size_t n);

/// A group's rows, as a small problem without columns that has their answers.
struct Summary {
  Model model;                      ///< whose shared inputs come first
  std::vector<std::size_t> nudges;  ///< an exact input of 0 that is added to each reduction
  std::set<std::string> columns;    ///< the names that stand for many inputs
  bool keeps_labels = true;         ///< else errors of several labels have been pooled
};

Summary summary_of(const ReductionPlan& plan, const Reducer& reducer);

}  // namespace errprop
