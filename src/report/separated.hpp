#pragma once

#include <string>
#include <string_view>

namespace errprop {

/// Append a number in ASCII, with the fewest digits that read back as the same double.
void append_number(std::string& line, double x);

/// Text as a cell: quoted where it must be, and never something that a spreadsheet would run.
std::string text_cell(std::string_view text, char separator);

}  // namespace errprop
