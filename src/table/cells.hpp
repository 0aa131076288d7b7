#pragma once

#include <set>
#include <span>

#include "errprop/report.hpp"
#include "errprop/rows.hpp"
#include "rows/plain_rows.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// The cells that one result adds to each row, in the table's own dialect.
class ResultCells {
 public:
  ResultCells(const Options& options, bool is_probability, const Dialect& dialect);

  /// The names of their columns, which have the result's unit unless they end in `_flag`.
  [[nodiscard]] std::vector<std::string> names(const std::string& result) const;

  void add_text(std::string& line, std::string_view text) const;
  /// A group's text, which may be a number such as -20.
  void add_key(std::string& line, const std::string& text) const;
  void add_empty(std::string& line) const { add_number(line, undefined); }

  /// `cause` says why the row failed, if it did.
  void add_row(std::string& line, const ResultColumn& column, std::size_t row,
               const std::string* cause) const;

  /// The same cells, for rows from `first` on, in a column for each of `names`. The flags are
  /// added.
  void store(const PlainRows& plain, const ResultColumn& others, std::span<AddedColumn> columns,
             std::size_t first) const;

  void add_parts(std::string& line, const ResultColumn& column, std::size_t row) const;

 private:
  void add_number(std::string& line, double x, bool is_uncertainty = false) const;

  void add_value(std::string& line, const RowMethods::Figures& figures) const;
  void localise(std::string& line, std::size_t start) const;

  bool has_sides_;
  bool has_methods_;
  bool names_method_;  ///< in the flag, since it may differ from row to row
  Dialect dialect_;
};

/// What some results add to a table's header, and to a row of units.
struct Titles {
  std::string names;
  std::string units;
};

/// `taken` are the names of the columns before them. Without a row of units, the names have those.
Titles titles_of(const std::vector<ResultColumn>& columns, std::set<std::string> taken,
                 const Options& options, const Dialect& dialect, bool has_units_row);

}  // namespace errprop
