#pragma once

// Components such as ±0.3(stat)±0.5(syst).

#include <map>
#include <set>
#include <string>

#include "model/problem.hpp"

namespace errprop {

/// The correlation between any two errors that have a label.
using LabelCorrelations = std::map<std::string, double, std::less<>>;

/// What a table has to do with the labels.
struct LabelsInRows {
  bool are_joined = false;  ///< by a sum or a fit
  bool stay_apart = false;  ///< each label of a column is to be an input, so that a sum keeps it
  std::set<std::string> carried;  ///< the names of the errors that its rows share
};

/// One spelling for each: syst for sys, and sys_norm for the `sys,norm` of a column.
std::string usual_label(std::string_view typed);

/// Errors that are labelled stat, or not at all, are independent.
bool is_systematic(std::string_view label);

bool has_several_labels(const NamedQuantity& input);

/// The same problem with its systematic errors correlated. Throws where that is needed and not
/// given: for a label in several inputs, or in columns whose rows are joined by a sum or a fit.
///
/// Without a table, an error becomes an input of its own, such as x[syst]. With one, each error u
/// is split into √r·u of one input that all share, named as the label is, and √(1 − r)·u of its
/// own.
Problem with_labelled_errors(Problem problem, const LabelCorrelations& given,
                             const LabelsInRows& rows);

}  // namespace errprop
