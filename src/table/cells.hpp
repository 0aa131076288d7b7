#pragma once

#include "errprop/report.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// The cells that one result adds to each row, in the table's own dialect.
class ResultCells {
 public:
  enum class Kind { symmetric, two_sided, all_methods };

  ResultCells(Kind kind, const Dialect& dialect) : kind_(kind), dialect_(dialect) {}

  /// The names of their columns, which have the result's unit unless they end in `_flag`.
  [[nodiscard]] std::vector<std::string> names(const std::string& result) const;

  void add_text(std::string& line, std::string_view text) const;
  void add_empty(std::string& line) const { add_number(line, undefined); }

  void add_linear(std::string& line, double value, double u, std::string_view flag) const;
  void add_result(std::string& line, const Result& result, std::string_view flag) const;
  void add_failure(std::string& line, std::string_view cause) const { add_result(line, {}, cause); }

 private:
  void add_number(std::string& line, double x, bool is_uncertainty = false) const;

  Kind kind_;
  Dialect dialect_;
};

}  // namespace errprop
