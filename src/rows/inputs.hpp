#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/joint.hpp"
#include "rows/columns.hpp"
#include "rows/slots.hpp"

namespace errprop {

/// A bare quantity whose value is a cell such as `10±1`.
Quantity with_cell(Quantity quantity, const Quantity& cell);

/// A problem's inputs in each row of a block. Each thread needs its own.
class RowInputs {
 public:
  /// `names` has that of each slot's column. Throws what every row would, for the inputs and
  /// correlations that have no columns.
  RowInputs(const Problem& problem, std::vector<std::string> names, std::size_t width);

  /// Take as many of the block's rows as fit, from `first` on, and return how many. Rows are then
  /// counted from that one.
  std::size_t load(const ColumnBlock& block, std::size_t first);

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  /// Values and u are NaN where a row lacks them; so is a factor.
  [[nodiscard]] const StatedInputs& stated() const { return stated_; }
  /// How far an input is from a normal in each row; see `departure`. Null where it never is.
  [[nodiscard]] const double* departures(std::size_t input) const {
    return departs_[input] ? &departures_[input * stated_.width] : nullptr;
  }

  /// The most that the k of a 95% interval may be in a row, for the dof of its inputs; 0 where all
  /// are infinite.
  [[nodiscard]] double interval_end(std::size_t row) const {
    return std::max(fixed_end_, interval_ends_[row]);
  }

  /// Whether every input of a row is exact or normal, with infinite dof and no bounds.
  [[nodiscard]] bool is_normal(std::size_t row) const;

  /// Whether rows are quick to load, and the inputs that all share are normal.
  [[nodiscard]] bool are_plain() const;
  /// Set each row's mark to 0, or to NaN where it has an input with a departure or finite dof,
  /// or lacks one that isn't among those `checked` elsewhere.
  void mark_unusual(double* marks, std::span<const std::size_t> checked) const;

  [[nodiscard]] bool has(std::size_t input, std::size_t row) const {
    const std::size_t at = input * stated_.width + row;
    return is_finite(stated_.values[at] + stated_.sigmas[at]);
  }
  double dof(std::size_t input, std::size_t row);

  /// Why a row lacks a number that the problem needs: a bad cell, or failing that a missing one.
  [[nodiscard]] std::optional<Fault> fault(std::size_t row) const;
  /// That, or why its numbers make no sense; none where it has every input.
  std::optional<Fault> lack(std::size_t row);
  /// In a row without a fault. These throw where its numbers make no sense.
  Input input(std::size_t input, std::size_t row, Frame frame = Frame::plain);
  Joint joint(std::size_t row, Frame frame);

 private:
  enum class Source { fixed, plain, general };

  void load_plain(std::size_t input, std::size_t size);
  void load_dof(const Uncertainty& uncertainty, std::size_t input, std::size_t size);
  void take_aspect(std::size_t input, std::size_t size);
  void drop_bad_cells(std::size_t size);
  void drop_limits(std::size_t input, std::size_t size);
  void load_in_full(std::size_t input, std::size_t row);
  void set(std::size_t input, std::size_t row, const Input& made);
  void set_up_clusters();
  void factor_correlations(std::size_t size);
  [[nodiscard]] const Quantity* quantity_in(std::size_t slot, std::size_t row) const;

  const Problem* problem_;
  std::vector<std::string> names_;
  std::vector<Source> sources_;
  std::vector<std::size_t> slots_;  ///< those that the problem reads
  std::vector<SlotUse> uses_;
  bool has_row_correlations_ = false;
  StatedInputs stated_;
  std::vector<double> departures_;
  std::vector<bool> departs_;
  std::vector<double> interval_ends_;
  double fixed_end_ = 0;         ///< for the inputs that are the same in every row
  std::vector<char> is_shaped_;  ///< by row, for the inputs that were made in full
  bool is_fixed_shaped_ = false;
  const ColumnBlock* block_ = nullptr;
  std::size_t first_ = 0;
  /// By input and its numbers: those whose distributions are slow to make, as counts are, repeat.
  std::map<std::pair<std::size_t, std::vector<double>>, Input> made_;
};

}  // namespace errprop
