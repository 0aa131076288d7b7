#pragma once

#include "errprop/rows.hpp"
#include "model/problem.hpp"
#include "propagation/tangent.hpp"

namespace errprop {

/// The columns with which a result's errors travel to a later job; see docs/combining.md.
class Parts {
 public:
  /// Of a problem whose shared inputs come first. `names` has that of each slot's column.
  Parts(const Problem& problem, std::size_t result, const std::vector<std::string>& names,
        const Options& options);

  [[nodiscard]] bool empty() const { return parts_.empty(); }
  /// With no rows yet.
  [[nodiscard]] std::vector<PartColumn> columns() const;

  /// The linear method in one row. The inputs after the problem's shared ones are the row's own.
  struct Linearised {
    const Tangent& tangent;
    const StatedInputs& stated;
    std::span<const double> dofs;  ///< laid out as the slopes are; empty where all are infinite
    std::size_t point = 0;
    Row row;
    /// For a group, whose own inputs are not the problem's: all that it has, or none if they have
    /// lost their labels.
    std::optional<std::span<const Input>> inputs;
  };
  /// Add a row to the columns.
  void add_row(const Linearised& linear, const RowResult& result,
               std::vector<PartColumn>& columns) const;

 private:
  enum class Kind { total, shared, own, from, correlation, expanded, labelled };
  struct Part {
    std::string name;
    Kind kind;
    std::size_t input = 0;
    bool is_dof = false;
    Number r;
    std::string label;
  };
  void add(const std::string& name, Kind kind, std::size_t input, bool may_have_dof);

  void add_labelled(const Problem& problem, const std::string& result,
                    const std::vector<bool>& is_used);
  [[nodiscard]] std::vector<LabelledPart> labelled(const Linearised& linear) const;

  [[nodiscard]] double coverage_factor_of(const Linearised& linear, const RowResult& result) const;

  std::size_t shared_inputs_;
  std::size_t first_labelled_ = 0;
  double coverage_;
  double normal_k_;
  std::optional<double> fixed_k_;
  /// Those that count towards z_stat, z_syst and z_other, by their places.
  std::vector<std::pair<std::size_t, NamedQuantity>> labelled_inputs_;
  bool has_own_ = false;
  std::vector<Part> parts_;
};

}  // namespace errprop
