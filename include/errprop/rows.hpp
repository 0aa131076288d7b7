#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "errprop/error.hpp"
#include "errprop/options.hpp"
#include "errprop/report.hpp"

namespace errprop {

/// The codes of some warnings.
class WarningCodes {
 public:
  void add(WarningCode warning) { bits_ |= 1U << static_cast<unsigned>(warning); }
  [[nodiscard]] bool has(WarningCode warning) const {
    return ((bits_ >> static_cast<unsigned>(warning)) & 1U) != 0;
  }
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  /// As in "nonlinear no_moments".
  [[nodiscard]] std::string text() const;

  bool operator==(const WarningCodes&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

/// One result in one row. It is all NaN where the row failed. By default its value is the formula's
/// own, and where the linear result fails, its sides reach the 15.87% and 84.13% points.
struct RowResult {
  double value = undefined;
  double u = undefined;
  double minus = undefined;
  double plus = undefined;
  Method method = Method::linear;
  bool is_linear = false;  ///< the linear result holds; or without draws, it is the one quoted
  bool is_median = false;  ///< by default, since the formula has no value at the stated inputs
  WarningCodes warnings;
  float outside_domain = 0;  ///< the share of the draws, where that is warned of
  double k = 0;              ///< its expanded uncertainty over u, where the draws give that
  double remainder = 0;      ///< what `value` lacks, where a double has too few digits for it
};

/// Each method's own value and u in one row; NaN where it has none.
struct RowMethods {
  struct Figures {
    double value = undefined;
    double u = undefined;
    double remainder = 0;
  };
  Figures linear;
  Figures second_order;
  Figures monte_carlo;
};

struct RowFailure {
  std::size_t row;  ///< counted from 0
  std::string cause;
};

/// What a later job needs of a result besides its total uncertainty: z_shared_k, z_own, z_dof
/// and z_syst. So is z_U.
struct PartColumn {
  std::string name;
  bool has_unit = true;  ///< that of the result
  std::vector<double> rows;
};

/// One result or probability, in every row.
struct ResultColumn {
  std::string name;
  std::string unit;
  bool is_probability = false;
  std::vector<RowResult> rows;
  std::vector<RowMethods> methods;   ///< with `Options::all_methods`; else empty
  std::vector<RowFailure> failures;  ///< in the order of the rows
  std::vector<PartColumn> parts;
};

/// One of the columns that a job adds to a table, as a file would have it.
struct AddedColumn {
  std::string title;  ///< "z", "z_err (m/s)" or "z_flag"
  bool is_flag = false;
  std::span<double> numbers;  ///< of any other; NaN in a row that failed
  std::vector<std::pair<std::size_t, std::string>> flags;  ///< the rows that have one, in order
};

/// Gives room for a column, which stays the caller's. It is called on the job's own thread.
using MakeColumn = std::function<std::span<double>(const std::string& title, std::size_t rows)>;

/// What is done for each group of rows that have the same text in some columns.
struct Grouping {
  std::vector<std::string> columns;
  bool fits = false;  ///< else the job is one of reductions
};

struct Group {
  std::vector<std::pair<std::string, std::string>> key;  ///< each column, and its text
  std::size_t rows = 0;
  std::variant<Report, Error> answer;
};

/// Where a table goes once its results are added.
struct TableOutput {
  /// Takes each piece of text, with the rows so far and the share of the file that has been read.
  std::function<void(std::string_view text, std::size_t rows, double fraction)> write;
  bool with_header = true;
};

/// How the rows of a file were answered.
struct RowCounts {
  std::size_t linear = 0;
  std::size_t other_method = 0;
  std::size_t failed = 0;
  std::size_t warned = 0;
  std::size_t comments = 0;
  /// Of the first row that failed.
  std::size_t failed_line = 0;
  std::string cause;

  [[nodiscard]] std::size_t rows() const { return linear + other_method + failed; }
};

}  // namespace errprop
