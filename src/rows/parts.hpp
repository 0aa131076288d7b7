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
  };
  /// Add a row to the columns.
  void add_row(const Linearised& linear, const RowResult& result,
               std::vector<PartColumn>& columns) const;

 private:
  enum class Kind { total, shared, own, from, correlation };
  struct Part {
    std::string name;
    Kind kind;
    std::size_t input = 0;
    bool is_dof = false;
    Number r;
  };
  void add(const std::string& name, Kind kind, std::size_t input, bool may_have_dof);

  std::size_t shared_inputs_;
  bool has_own_ = false;
  std::vector<Part> parts_;
};

}  // namespace errprop
