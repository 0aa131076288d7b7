#include "units/sexagesimal.hpp"

#include <algorithm>
#include <array>

#include "base/number.hpp"
#include "base/text.hpp"

namespace errprop {

Sexagesimal read_sexagesimal(std::string_view text) {
  // Two primes are tried before one.
  constexpr std::array<std::pair<std::string_view, int>, 7> marks{
      {{"°", 1}, {"''", 3600}, {"′′", 3600}, {"'", 60}, {"′", 60}, {"\"", 3600}, {"″", 3600}}};
  Sexagesimal angle;
  int last = 0;
  for (std::string_view rest = text; !rest.empty(); rest = trim(rest)) {
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789.,"));
    const std::string digits = replaced(number, ",", ".");
    const std::optional<double> value = read_number(digits);
    rest.remove_prefix(number.size());
    const auto* mark =
        std::ranges::find_if(marks, [&](const auto& m) { return rest.starts_with(m.first); });
    if (!value || !is_digit(number[0]) || mark == marks.end() || mark->second <= last ||
        (last != 0 && *value >= 60))
      break;
    last = mark->second;
    angle.degrees += Real::of(digits, *value).precise() / last;
    angle.has_degrees |= last == 1;
    if (last > 1) angle.length = spanning(text, rest.substr(0, mark->first.size())).size();
    rest.remove_prefix(mark->first.size());
  }
  return angle;
}

}  // namespace errprop
