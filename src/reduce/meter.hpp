#pragma once

#include "columns/source.hpp"
#include "formula/evaluator.hpp"
#include "montecarlo/points.hpp"
#include "reduce/plan.hpp"
#include "rows/slopes.hpp"

namespace errprop {

struct MeasuredBlock {
  std::size_t size = 0;
  std::vector<double> numbers;  ///< row after row
  std::vector<ColumnBlock::QuantityCell> quantities;
  /// The rows that a reduction can't do without, and that have no value; in order.
  std::vector<std::pair<std::size_t, Error>> failures;

  [[nodiscard]] MeasuredRow row(std::size_t index) const;
};

/// Finds each term's value and slopes in each row, and what its curvature does. Each thread needs
/// its own.
///
/// Curvature is found from a few pairs of opposite draws in each row. That is rough for one row,
/// but only sums over many are used, and those see a kink or a rare branch as often as it matters.
class Meter {
 public:
  Meter(const ReductionPlan& plan, std::uint64_t seed);

  /// Adds to `faults` the rows that lack a cell, or have a bad one.
  MeasuredBlock measure(const ColumnBlock& block,
                        const std::function<std::string(std::size_t)>& place,
                        std::vector<Fault>& faults);

 private:
  enum Sum : std::size_t { rise, excess, residual, invalid, bend, sum_count };

  void draw(std::size_t size, std::uint64_t position, std::size_t first_pair,
            std::size_t last_pair);
  void move_inputs(std::size_t size);
  void probe_gradient(std::size_t term, std::size_t size);
  void tally(std::size_t term, std::size_t size);
  /// Whether a row's draws lie within a share of its u of its tangent.
  [[nodiscard]] bool stays_within(double share, std::size_t term, std::size_t row,
                                  std::size_t pairs) const;
  /// False where some term has no value.
  bool record(std::size_t row, std::size_t pairs, double* numbers);
  void note_gaps(std::size_t row, std::size_t index,
                 const std::function<std::string(std::size_t)>& place, MeasuredBlock& measured,
                 std::vector<Fault>& faults);

  const ReductionPlan* plan_;
  Stream stream_;
  RowSlopes slopes_;
  std::size_t width_ = slopes_.width();
  Evaluator evaluator_;  ///< holds the draws, and after them their opposites
  simd::Rows normals_;   ///< by axis
  simd::Rows sums_;      ///< by term, and `Sum`
  simd::Rows along_;
  bool has_branches_;  ///< which the first few draws may well miss
};

}  // namespace errprop
