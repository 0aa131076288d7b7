#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quad.hpp"
#include "errprop/error.hpp"

namespace errprop {

/// Powers of kg, m, s, A, K, mol and cd.
class Dimension {
 public:
  constexpr Dimension() = default;
  constexpr Dimension(int kg, int m, int s = 0, int ampere = 0, int kelvin = 0, int mol = 0,
                      int cd = 0)
      : parts_{kg * whole,     m * whole,   s * whole, ampere * whole,
               kelvin * whole, mol * whole, cd * whole} {}

  bool operator==(const Dimension&) const = default;
  [[nodiscard]] bool is_number() const { return *this == Dimension{}; }
  /// This times `other` to the power `exponent`; nullopt unless the powers are simple fractions.
  [[nodiscard]] std::optional<Dimension> times(const Dimension& other, double exponent) const;

  /// The coherent SI unit: a derived unit's name where one fits, else as in `kg*m/s`.
  [[nodiscard]] std::string si_unit() const;

 private:
  /// Powers are counted in this many parts, so that all small fractions are exact.
  static constexpr std::int64_t whole = 5040;
  std::array<std::int64_t, 7> parts_{};
};

inline constexpr Dimension temperature{0, 0, 0, 0, 1};

/// What a temperature is known to be. A plain K may be either.
enum class Scale : std::uint8_t { plain, reading, difference };

/// value in SI = (value + offset) · factor
struct Unit {
  std::string text;
  double factor = 1;
  Dimension dimension;
  double offset = 0;
  Scale scale = Scale::plain;

  struct Part {
    std::string symbol;
    double power;
  };
  std::vector<Part> parts;
  Quad precise_factor = 1;

  [[nodiscard]] bool is_degree() const { return text == "deg" || text == "°"; }
};

/// `kg*m/(s*A)`, from its factors.
std::string quotient_text(const std::vector<std::string>& above,
                          const std::vector<std::string>& below);

/// Read all of `unit.part`, such as `km/h` or `J/(kg*K)`.
Unit parse_unit(Spot unit);
std::optional<Unit> try_unit(std::string_view text);

}  // namespace errprop
