#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace errprop {

/// Append ±whole/10^decimals, for up to 23 decimals.
void append_decimal(std::string& line, bool is_negative, std::uint64_t whole, std::size_t decimals);

/// Append a number in ASCII, with the fewest digits that read back as the same double.
void append_number(std::string& line, double x);

/// Text as a cell: quoted where it must be, and never something that a spreadsheet would run.
std::string text_cell(std::string_view text, char separator);

}  // namespace errprop
