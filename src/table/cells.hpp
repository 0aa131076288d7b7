#pragma once

#include "errprop/report.hpp"
#include "errprop/rows.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// The cells that one result adds to each row, in the table's own dialect.
class ResultCells {
 public:
  ResultCells(const Options& options, bool is_probability, const Dialect& dialect);

  /// The names of their columns, which have the result's unit unless they end in `_flag`.
  [[nodiscard]] std::vector<std::string> names(const std::string& result) const;

  void add_text(std::string& line, std::string_view text) const;
  void add_empty(std::string& line) const { add_number(line, undefined); }

  /// `cause` says why the row failed, if it did.
  void add_row(std::string& line, const ResultColumn& column, std::size_t row,
               const std::string* cause) const;

 private:
  void add_number(std::string& line, double x, bool is_uncertainty = false) const;

  void add_value(std::string& line, const RowMethods::Figures& figures) const;
  void localise(std::string& line, std::size_t start) const;

  bool has_sides_;
  bool has_methods_;
  bool names_method_;  ///< in the flag, since it may differ from row to row
  Dialect dialect_;
};

}  // namespace errprop
