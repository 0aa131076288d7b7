#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "errprop/text.hpp"

namespace errprop {

using std::string_view_literals::operator""sv;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The view from the start of `first` to the end of `last`, two parts of one text.
constexpr std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<std::size_t>(last.data() + last.size() - first.data())};
}

/// Several times as quick as std::count, which compilers widen byte by byte.
std::size_t count_of(std::string_view text, char byte);

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// Bytes in the character that starts `text`; 0 where there is none.
std::size_t character_length(std::string_view text);

/// The only names with a point in them are those of the constants of nature.
inline constexpr std::string_view constant_prefix = "const.";

bool is_name(std::string_view text);

/// The ASCII form of the superscripts that start `text` ("⁻²" gives "-2"), which it then drops.
std::string take_superscript(std::string_view& text);

std::string to_ascii(std::string_view text);

/// With each accent apart from its letter, and each ligature or sign such as ℃ spelled out.
std::string decomposed(std::string_view text);

/// With U+FFFD for each byte that isn't UTF-8, and a space for each control character.
std::string printable(std::string_view text);

/// Columns that the text takes on a terminal.
std::size_t display_width(std::string_view text);

}  // namespace errprop
