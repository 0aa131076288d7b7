#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utility>

#include "errprop/error.hpp"

namespace errprop {
namespace {

struct Character {
  char32_t code;
  std::size_t length;
};

constexpr char32_t invalid = 0xFFFD;

const utf8proc_uint8_t* bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character first(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) return {static_cast<char32_t>(text[0]), 1};
  utf8proc_int32_t code = 0;
  const auto length =
      utf8proc_iterate(bytes(text), static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (length < 1) return {invalid, 1};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(length)};
}

/// `text` with each character replaced by `change(character, its bytes)`.
template <typename Change>
std::string mapped(std::string_view text, Change change) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first(text);
    result += change(code, text.substr(0, length));
    text.remove_prefix(length);
  }
  return result;
}

std::string normalized(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(bytes(text), static_cast<utf8proc_ssize_t>(text.size()), &result,
                                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, &std::free);
  if (length < 0) return std::string(text);
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

utf8proc_category_t category(char32_t code) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

bool is_letter(char32_t c) {
  if (c < 0x80) return c == '_' || ((c | 0x20U) >= 'a' && (c | 0x20U) <= 'z');
  return category(c) >= UTF8PROC_CATEGORY_LU && category(c) <= UTF8PROC_CATEGORY_LO;
}

bool continues_name(char32_t c) {
  return is_letter(c) || (c >= '0' && c <= '9') || (c >= U'₀' && c <= U'₉') || c == '\'' ||
         c == U'′' ||
         (c >= 0x80 && category(c) >= UTF8PROC_CATEGORY_MN && category(c) <= UTF8PROC_CATEGORY_MC);
}

/// Edits that turn one word into the other, a swap of neighbours counting as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  auto above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// Nearly all text is, and then needs none of the slow tables.
bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c < 0x7F; });
}

}  // namespace

std::size_t count_of(std::string_view text, char byte) {
  constexpr std::size_t stretch = 240;  // whose count fits in a byte
  std::size_t total = 0;
  for (std::size_t start = 0; start < text.size(); start += stretch) {
    std::uint8_t count = 0;
    for (const char c : text.substr(start, stretch)) count += c == byte ? 1 : 0;
    total += count;
  }
  return total;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
    result.replace(at, from.size(), to);
  }
  return result;
}

std::size_t character_length(std::string_view text) {
  return text.empty() ? 0 : first(text).length;
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const Character next = first(text.substr(length));
    if (!(length == 0 ? is_letter(next.code) : continues_name(next.code))) break;
    length += next.length;
  }
  const bool is_constant = length + 1 == constant_prefix.size() &&
                           text.starts_with(constant_prefix) && text.size() > length + 1 &&
                           is_letter(first(text.substr(length + 1)).code);
  if (!is_constant) return length;
  for (++length; length < text.size() && continues_name(first(text.substr(length)).code);)
    length += first(text.substr(length)).length;
  return length;
}

bool is_name(std::string_view text) { return !text.empty() && name_length(text) == text.size(); }

std::string take_superscript(std::string_view& text) {
  constexpr std::u32string_view raised = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
  constexpr std::string_view plain = "0123456789-";
  std::string result;
  while (!text.empty()) {
    const Character next = first(text);
    const std::size_t index = raised.find(next.code);
    if (index == std::string_view::npos) break;
    result += plain[index];
    text.remove_prefix(next.length);
  }
  return result;
}

std::string as_typed(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  bool beyond_latin1 = false;
  const std::string result =
      mapped(text, [&](char32_t c, std::string_view as_is) -> std::string_view {
        if (c >= ' ' && c < 0x7F) return as_is;
        if (c == invalid || c == 0) {
          throw Error("the text is not UTF-8", "save it as UTF-8, or write +- for ±");
        }
        if (c < 0x80 && is_space(as_is[0])) return " ";
        if (category(c) == UTF8PROC_CATEGORY_CC) {
          throw Error(fmt::format("the text has a control character (U+{:04X})", std::uint32_t{c}));
        }
        if (category(c) == UTF8PROC_CATEGORY_ZS) return " ";
        if (category(c) == UTF8PROC_CATEGORY_CF) return "";  // byte-order mark, zero-width space
        if (c == U'−' || c == U'–' || c == U'‐' || c == U'‑') return "-";
        if (c == U'“' || c == U'”' || c == U'„') return "\"";
        if (c == U'‘' || c == U'’') return "'";
        if (c == U'º') return "°";
        if (c == U'\u00B5') return "\u03BC";  // the micro sign is a mu
        beyond_latin1 |= c > 0xFF;
        return as_is;
      });
  return beyond_latin1 ? normalized(result, UTF8PROC_COMPOSE) : result;
}

std::string fold_case(std::string_view text) {
  if (!is_plain_ascii(text)) return normalized(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  std::string folded(text);
  for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

std::string decomposed(std::string_view text) {
  return normalized(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
}

std::string printable(std::string_view text) {
  return mapped(text, [](char32_t c, std::string_view as_is) {
    return c == invalid ? "\uFFFD"sv : category(c) == UTF8PROC_CATEGORY_CC ? " "sv : as_is;
  });
}

std::string to_ascii(std::string_view text) {
  static constexpr std::pair<char32_t, std::string_view> spelled[] = {
      {U'—', "-"}, {U'≤', "<="},  {U'≥', ">="},    {U'±', "+/-"}, {U'−', "-"},  {U'…', ".."},
      {U'×', "*"}, {U'·', "*"},   {U'÷', "/"},     {U'²', "^2"},  {U'³', "^3"}, {U'°', "deg"},
      {U'μ', "u"}, {U'Ω', "ohm"}, {U'√', "sqrt "}, {U'∞', "inf"}, {U'∂', "d"},  {U'≈', "~"}};
  static constexpr std::array greek{
      "alpha", "beta",   "gamma",   "delta", "epsilon", "zeta",    "eta",  "theta", "iota",
      "kappa", "lambda", "mu",      "nu",    "xi",      "omicron", "pi",   "rho",   "sigma",
      "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",     "omega"};
  return mapped(text, [](char32_t c, std::string_view as_is) {
    if (c < 0x80) return std::string(as_is);
    const auto* known = std::ranges::find(spelled, c, [](const auto& pair) { return pair.first; });
    if (known != std::end(spelled)) return std::string(known->second);
    if (c >= U'₀' && c <= U'₉') return std::to_string(c - U'₀');
    if (c >= U'α' && c <= U'ω') return std::string(greek[c - U'α']);
    if (c >= U'Α' && c <= U'Ω')
      return fmt::format("{:c}{}", greek[c - U'Α'][0] - 32, greek[c - U'Α'] + 1);
    return fmt::format("<U+{:04X}>", std::uint32_t{c});
  });
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, length] = first(text);
    width += code < 0x80 ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
    text.remove_prefix(length);
  }
  return width;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 64;
  if (word.size() > longest_word) return {};
  const std::string folded = fold_case(word);
  std::string best;
  std::size_t least = word.size() / 3 + 1;  // a short word is near too many others
  for (const std::string& candidate : candidates) {
    if (candidate.size() > longest_word) continue;
    const std::size_t distance = edit_distance(folded, fold_case(candidate));
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  constexpr std::size_t most = 12;
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::size_t shown = std::min(items.size(), most) - 1;
  const std::string last =
      items.size() > most ? fmt::format("{} more", items.size() - shown) : items.back();
  return fmt::format("{} {} {}", fmt::join(items.data(), items.data() + shown, ", "), conjunction,
                     last);
}

}  // namespace errprop
