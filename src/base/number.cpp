#include "base/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "errprop/options.hpp"

namespace errprop {

std::size_t number_length(std::string_view text) {
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.')) return 0;
  double ignored = 0;
  return static_cast<std::size_t>(std::from_chars(text.begin(), text.end(), ignored).ptr -
                                  text.begin());
}

std::optional<double> read_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool may_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text[0] != '0' && text.size() == at + 4 &&
         std::ranges::count_if(text, is_digit) == std::ssize(text) - 1;
}

std::string brief(double value) {
  const bool whole = std::abs(value) >= 1000 && std::abs(value) < 1e7;
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value + 0.0);
}

std::string percent(double fraction) {
  const double gap = 100 * std::min(std::abs(fraction), std::abs(1 - fraction));
  const int decimals =
      gap >= 1 || !(gap > 1e-9) ? 0 : static_cast<int>(-std::floor(std::log10(gap)));
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

double last_place(double u, int digits) {
  if (!(u > 0)) return 0;
  if (digits == pdg_digits) digits = 2;
  const double place = std::pow(10.0, std::floor(std::log10(u)) - digits + 1);
  return std::round(u / place) >= std::pow(10.0, digits) ? 10 * place : place;
}

}  // namespace errprop
