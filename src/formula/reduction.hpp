#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace errprop {

/// A function of many values: those of its arguments, or of one formula in every row of a table.
enum class Reduction : std::uint8_t { none, sum, mean, wmean, consensus, trapz };

inline constexpr std::array<std::string_view, 6> reduction_names{"",      "sum",       "mean",
                                                                 "wmean", "consensus", "trapz"};

constexpr std::string_view name_of(Reduction reduction) {
  return reduction_names[static_cast<std::size_t>(reduction)];
}
constexpr bool is_average(Reduction reduction) {
  return reduction >= Reduction::mean && reduction <= Reduction::consensus;
}
constexpr bool is_over_rows(Reduction reduction, std::size_t arguments) {
  return reduction == Reduction::trapz || (reduction != Reduction::none && arguments == 1);
}

}  // namespace errprop
