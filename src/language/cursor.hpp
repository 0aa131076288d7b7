#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "errprop/error.hpp"

namespace errprop {

/// A place in a statement that is being read. Copy it to look ahead.
struct Cursor {
  std::string_view text;  ///< the whole statement
  std::string_view rest;

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(taken.size());
    return taken;
  }

  void skip_spaces() {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
  }

  /// Take `sign` if it comes next, with the spaces around it.
  bool take(std::string_view sign) {
    Cursor ahead = *this;
    ahead.skip_spaces();
    if (!ahead.rest.starts_with(sign)) return false;
    rest = ahead.rest.substr(sign.size());
    skip_spaces();
    return true;
  }

  /// Take up to the first of `ends` that stands outside any brackets, or an unmatched closing one.
  std::string_view take_until(std::string_view ends) {
    std::size_t length = 0;
    for (int depth = 0; length < rest.size(); ++length) {
      const char c = rest[length];
      if (depth == 0 && ends.contains(c)) break;
      depth += static_cast<int>(c == '(' || c == '[' || c == '{');
      if ((c == ')' || c == ']' || c == '}') && --depth < 0) break;
    }
    return take(length);
  }

  /// What has been taken since `start`.
  [[nodiscard]] std::string_view since(const Cursor& start) const {
    return start.rest.substr(0, static_cast<std::size_t>(rest.data() - start.rest.data()));
  }

  [[nodiscard]] bool at_end() const { return trim(rest).empty(); }

  [[noreturn]] void fail(std::string_view part, const std::string& cause,
                         std::string hint = {}) const {
    throw Error({text, part}, cause, std::move(hint));
  }
};

}  // namespace errprop
