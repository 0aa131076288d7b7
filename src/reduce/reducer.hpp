#pragma once

#include "model/covariance.hpp"
#include "propagation/weighing.hpp"
#include "reduce/totals.hpp"

namespace errprop {

/// Gives each row of one group its weights, and adds it to the totals.
///
/// Most weights are known from the row alone, and those of trapz from its neighbours. For a
/// consensus, or rows that have a covariance, all rows are held until the last has come.
class Reducer {
 public:
  /// With `holds_rows`, all of them are still there at the end, and all are pooled.
  Reducer(const ReductionPlan& plan, const Covariance* covariance, bool holds_rows);

  void add(MeasuredRow row);
  /// Only the first counts.
  void fail(const Error& error) {
    if (!failure_) failure_ = std::make_unique<Error>(error);
  }
  /// Throws where the group has no answer.
  void finish();

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  /// By reduction; without their weights, which the rows have.
  [[nodiscard]] const std::vector<Weighing>& weighings() const { return weighings_; }
  [[nodiscard]] const std::vector<WeightedRow>& held() const { return held_; }
  /// Of the t of a trapz: whether it has both risen and fallen.
  [[nodiscard]] bool turns_back(std::size_t reduction) const {
    return directions_[reduction] == (rises | falls);
  }

 private:
  enum Direction : std::uint8_t { rises = 1, falls = 2 };

  void weigh_row(MeasuredRow before, MeasuredRow row, MeasuredRow after, std::span<double> weights);
  void weigh_held(std::size_t reduction);
  void add_held();
  void correlate_rows();
  void settle(std::size_t reduction);

  const ReductionPlan* plan_;
  const Covariance* covariance_;
  bool holds_rows_;
  bool needs_neighbours_;
  Totals totals_;
  std::size_t rows_ = 0;
  std::vector<WeightedRow> held_;  ///< all rows; or the last two
  std::vector<double> weights_;
  std::vector<Weighing> weighings_;
  std::vector<std::uint8_t> directions_;
  std::unique_ptr<Error> failure_;
};

}  // namespace errprop
