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

bool Dimension::is_kinematic() const {
  Dimension rest = *this;
  rest.parts_[1] = rest.parts_[2] = 0;
  return rest.is_number();
}

std::vector<Power> Dimension::base_units() const {
  constexpr std::array symbols{"kg", "m", "s", "A", "K", "mol", "cd"};
  std::vector<Power> powers;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (parts_[i] != 0) powers.push_back({symbols[i], static_cast<double>(parts_[i]) / whole});
  }
  return powers;
}

std::string Dimension::si_unit() const {
  const std::string_view name = is_number() ? "" : derived_name(*this);
  return name.empty() ? unit_text(base_units()) : std::string(name);
}

std::string unit_text(const std::vector<Power>& powers) {
  std::array<std::vector<std::string>, 2> sides;
  for (const auto& [symbol, power] : powers) {
    constexpr std::int64_t whole = Dimension::whole;
    const std::int64_t parts = std::llround(std::abs(power) * whole);
    const std::int64_t common = std::gcd(parts, whole);
    sides[power > 0 ? 0 : 1].push_back(
        parts == whole    ? std::string(symbol)
        : common == whole ? fmt::format("{}^{}", symbol, parts / whole)
                          : fmt::format("{}^({}/{})", symbol, parts / common, whole / common));
  }
  const auto& [above, below] = sides;
  std::string top = fmt::to_string(fmt::join(above, "*"));
  if (below.empty()) return top;
  return fmt::format("{}/{}", top.empty() ? "1" : top,
                     below.size() == 1 ? below[0] : fmt::format("({})", fmt::join(below, "*")));
}

}  // namespace errprop
