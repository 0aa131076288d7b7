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
};

/// The uncertainty budget, with what an audit needs.
Sheet budget_sheet(const Report& report, const Result& result, const Style& style);
Sheet correlation_sheet(const std::vector<std::string>& names, const Matrix& matrix);
/// Of the results: the linear one where that holds for all, else the sampled one. May have no rows.
Sheet correlation_sheet(const Report& report);
Sheet fit_sheet(const Fit& fit, const Style& style);

}  // namespace errprop
