#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "units/table.hpp"
#include "units/unit.hpp"

namespace errprop {

std::optional<Dimension> Dimension::times(const Dimension& other, double exponent) const {
  constexpr double largest = 1000.0 * whole;
  Dimension result;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const double parts =
        static_cast<double>(parts_[i]) + static_cast<double>(other.parts_[i]) * exponent;
    if (!(std::abs(parts - std::round(parts)) < 1e-6 && std::abs(parts) <= largest))
      return std::nullopt;
    result.parts_[i] = std::llround(parts);
  }
  return result;
}

std::string Dimension::si_unit() const {
  if (is_number()) return {};
  if (const std::string_view name = derived_name(*this); !name.empty()) return std::string(name);
  constexpr std::array symbols{"kg", "m", "s", "A", "K", "mol", "cd"};
  std::vector<std::string> above;
  std::vector<std::string> below;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const std::int64_t parts = std::abs(parts_[i]);
    if (parts == 0) continue;
    const std::int64_t common = std::gcd(parts, whole);
    (parts_[i] > 0 ? above : below)
        .push_back(parts == whole ? symbols[i]
                   : common == whole
                       ? fmt::format("{}^{}", symbols[i], parts / whole)
                       : fmt::format("{}^({}/{})", symbols[i], parts / common, whole / common));
  }
  return quotient_text(above, below);
}

std::string quotient_text(const std::vector<std::string>& above,
                          const std::vector<std::string>& below) {
  std::string top = fmt::to_string(fmt::join(above, "*"));
  if (below.empty()) return top;
  return fmt::format("{}/{}", top.empty() ? "1" : top,
                     below.size() == 1 ? below[0] : fmt::format("({})", fmt::join(below, "*")));
}

}  // namespace errprop
