#include "base/quad.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace errprop {
namespace quad {

Quad parse(const char*, char**) __asm__("strtof128");
int print(char*, std::size_t, const char*, Quad) __asm__("strfromf128");
Quad lgamma_and_sign(Quad, int*) __asm__("lgammaf128_r");

Quad lgamma(Quad x) {
  int sign = 0;
  return lgamma_and_sign(x, &sign);
}

}  // namespace quad

namespace {

/// The point is moved into the exponent, since the C library would read it by the locale.
Quad read_quad(std::string_view text) {
  const std::size_t e = std::min(text.find_first_of("eEdD"), text.size());
  const std::size_t point = std::min(text.find_first_of(".,"), e);
  const std::string_view decimals = text.substr(std::min(point + 1, e), e - std::min(point + 1, e));
  const double exponent = e < text.size() ? read_number(text.substr(e + 1)).value_or(0) : 0;
  const std::string whole = fmt::format("{}{}e{:.0f}", text.substr(0, point), decimals,
                                        exponent - static_cast<double>(decimals.size()));
  return quad::parse(whole.c_str(), nullptr);
}

/// Whether a number has more significant digits than every double gives back.
bool is_long(std::string_view text) {
  constexpr int sure_digits = std::numeric_limits<double>::digits10;
  if (text.size() <= sure_digits) return false;
  text = text.substr(0, text.find_first_of("eEdD"));
  const std::size_t first = text.find_first_of("123456789");
  return first != std::string_view::npos &&
         std::count_if(&text[first], &text[text.find_last_of("123456789")], is_digit) >=
             sure_digits;
}

}  // namespace

Real Real::of(std::string_view text, double value) {
  return {value, is_long(text) ? read_quad(text) : 0};
}

Quad Real::precise() const {
  if (full != 0) return full;
  if (!std::isfinite(value) || (value == std::rint(value) && std::abs(value) < 0x1p53))
    return value;
  // One that needs more digits than a person types has come from arithmetic on doubles.
  const std::string text = fmt::to_string(value);
  return is_long(text) ? value : read_quad(text);
}

std::string quad_text(Quad x, int digits) {
  std::array<char, 64> text{};
  quad::print(text.data(), text.size(), fmt::format("%.{}e", digits - 1).c_str(), x);
  std::ranges::replace(text, ',', '.');
  return text.data();
}

}  // namespace errprop
