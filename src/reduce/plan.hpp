#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "rows/columns.hpp"

namespace errprop {

/// What is known of one row, as `ReductionPlan` lays it out.
struct MeasuredRow {
  std::span<const double> numbers;
  std::span<const ColumnBlock::QuantityCell> quantities;
};

/// A copy of one.
struct KeptRow {
  std::vector<double> numbers;
  std::vector<ColumnBlock::QuantityCell> quantities;

  void assign(MeasuredRow row) {
    numbers.assign_range(row.numbers);
    quantities.assign_range(row.quantities);
  }
  operator MeasuredRow() const { return {numbers, quantities}; }  // NOLINT(*-explicit-*)
};

/// A problem's reductions over rows. Each is a weighted sum of a term, with a weight for each row.
struct ReductionPlan {
  /// The problem's shared inputs come first. Throws where a reduction can't be taken.
  ReductionPlan(Problem problem, std::vector<std::string> names);

  /// A reduction has its terms from `first` on. trapz has two, since its weights move with t.
  struct Entry {
    Reduction kind;
    std::size_t input;  ///< which stands for it in the problem
    Spot spot;
    std::size_t first;
    std::size_t terms;
  };

  Problem whole;
  std::vector<std::string> names;  ///< of each slot's column
  std::vector<Entry> reductions;
  Model terms;  ///< has the same inputs, and a result for each term

  [[nodiscard]] bool has(Reduction kind) const;
  [[nodiscard]] std::size_t shared() const { return whole.shared_inputs; }
  [[nodiscard]] std::size_t inputs() const { return whole.inputs.size(); }

  /// What a measured row has for each term. All but the first three come of its own errors.
  enum Figure : std::size_t {
    value,  ///< NaN where a cell is missing
    remainder,
    rounding,
    variance,  ///< by the linear method
    shift,     ///< of its mean, by curvature
    pull,      ///< see reduce/weight_pull.hpp
    added_variance,

    outside_domain,  ///< the share of its draws
    is_normal,       ///< 1 or 0
    figure_count
  };
  /// And for each input.
  enum Stated : std::size_t { values, sigmas, dofs, stated_count };

  [[nodiscard]] std::size_t term_size() const { return figure_count + 2 * inputs(); }
  [[nodiscard]] std::size_t at(std::size_t term, Figure figure) const {
    return term * term_size() + figure;
  }
  /// σ·∂f/∂x by input, and then the gradient on independent axes.
  [[nodiscard]] std::size_t slopes_at(std::size_t term) const { return at(term, figure_count); }
  [[nodiscard]] std::size_t gradient_at(std::size_t term) const {
    return slopes_at(term) + inputs();
  }
  [[nodiscard]] std::size_t at(Stated stated) const {
    return terms.results.size() * term_size() + stated * inputs();
  }
  [[nodiscard]] std::size_t cells_at() const { return at(stated_count); }
  [[nodiscard]] std::size_t row_size() const { return cells_at() + names.size(); }
};

bool has_row_reductions(const Problem& problem);

}  // namespace errprop
