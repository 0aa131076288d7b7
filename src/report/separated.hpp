#pragma once

#include <string>
#include <string_view>

#include "errprop/report.hpp"

namespace errprop {

/// Append a number in ASCII, with the fewest digits that read back as the same double.
void append_number(std::string& line, double x);

/// A value or an end of an interval, which is measured from the origin of its result.
struct Place {
  double x;
  const Best& best;
};
void append_place(std::string& line, const Place& place);

/// Text as a cell: quoted where it must be, and never something that a spreadsheet would run.
std::string text_cell(std::string_view text, char separator);

}  // namespace errprop
