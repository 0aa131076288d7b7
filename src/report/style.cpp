#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "errprop/format.hpp"

namespace errprop {

std::string Style::paint(Ink ink, std::string_view text) const {
  constexpr std::array codes{"1", "2", "32", "33", "1;31"};
  if (!colour || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(ink)], text);
}

std::string Style::finish(std::string text) const {
  return ascii ? to_ascii(text) : std::move(text);
}

}  // namespace errprop
