#pragma once

#include <optional>

#include "reduce/totals.hpp"

namespace errprop {

/// How the pooled rows of each reduction move with the shared inputs, as formulas in those.
///
/// They are the terms of a sample of the rows, with weights that are calibrated as in a survey: the
/// sample then has the count, the sum and the slopes of all the rows. That is exact for a term such
/// as x·g(k) + h(k), and for any term in up to 32 rows.
class SharedPart {
 public:
  /// Adds to a problem whose first inputs are the shared ones.
  SharedPart(const ReductionPlan& plan, const Totals& totals, Problem& problem);

  /// Of the weighted sum, from its stated value.
  [[nodiscard]] NodeId change(std::size_t reduction) const;
  /// The factor by which the rows' own errors grow, as they do with a common factor; none where
  /// that can't be told.
  [[nodiscard]] std::optional<NodeId> growth_of_errors(std::size_t reduction) const;

 private:
  struct Term {
    NodeId moving;  ///< with the shared inputs
    NodeId stated;
  };
  /// Those of a row. Its own inputs move by one u along the gradient of `moved`.
  [[nodiscard]] std::vector<Term> terms_in(MeasuredRow row,
                                           std::optional<std::size_t> moved = {}) const;
  [[nodiscard]] NodeId change_of_term(std::size_t term) const;

  const ReductionPlan* plan_;
  const Totals* totals_;
  Problem* problem_;
  std::vector<Real> shared_values_;
  std::vector<std::vector<Term>> nodes_;  ///< by row of the sample, and term
};

}  // namespace errprop
