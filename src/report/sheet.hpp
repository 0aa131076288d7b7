#pragma once

// The tables of a report as rounded text, before any format lays them out.

#include <string>
#include <utility>
#include <vector>

#include "errprop/format.hpp"

namespace errprop {

struct Sheet {
  std::vector<std::vector<std::string>> rows;              ///< the first holds the headings
  std::string alignment;                                   ///< 'l' or 'r' for each column
  std::vector<std::pair<std::string, std::string>> notes;  ///< labelled lines beneath it
  std::size_t fold = 0;  ///< the column with which a second table had best start, if one must
};

/// The sheet as tables that each fit a page, and that each repeat its first column. The last has
/// the notes. `widths` are those of the columns, in the unit of `page`.
std::vector<Sheet> panels_of(const Sheet& sheet, const std::vector<double>& widths, double page);

/// The uncertainty budget, with what an assessor needs to follow it.
Sheet budget_sheet(const Report& report, const Result& result, const Style& style);
/// What each input's uncertainty may be, under a heading for it.
std::pair<std::string, Sheet> target_sheet(const Report& report, const Result& result,
                                           const Style& style);
Sheet correlation_sheet(const std::vector<std::string>& names, const Matrix& matrix);
/// Of the results: the linear one where that holds for all, else the sampled one. May have no rows.
Sheet correlation_sheet(const Report& report);
Sheet fit_sheet(const Report& report, const Fit& fit, const Style& style);

/// An input's name; but x[stat], where x[syst] has become an input of its own.
std::string part_name(const Report& report, const Result& result, const InputSummary& input);
/// That of a sensitivity.
std::string unit_per(const std::string& result, const std::string& input);
/// What a budget's row is divided by to give u: "√3", "2" or "1".
std::string divisor_of(const BudgetRow& row);
/// "0.29%", or "2.9e-6".
std::string relative_text(double fraction, int digits);
std::string with_unit(const std::string& number, const std::string& unit);

}  // namespace errprop
