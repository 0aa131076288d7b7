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

struct Power {
  std::string_view symbol;
  double power;
};

/// Powers of kg, m, s, A, K, mol and cd.
class Dimension {
 public:
  /// Powers are counted in this many parts, so that all small fractions are exact.
  static constexpr std::int64_t whole = 5040;

  constexpr Dimension() = default;
  constexpr Dimension(int kg, int m, int s = 0, int ampere = 0, int kelvin = 0, int mol = 0,
                      int cd = 0)
      : parts_{kg * whole,     m * whole,   s * whole, ampere * whole,
               kelvin * whole, mol * whole, cd * whole} {}

  bool operator==(const Dimension&) const = default;
  [[nodiscard]] bool is_number() const { return *this == Dimension{}; }
  /// This times `other` to the power `exponent`; nullopt unless the powers are simple fractions.
  [[nodiscard]] std::optional<Dimension> times(const Dimension& other, double exponent) const;

  [[nodiscard]] double length_power() const { return static_cast<double>(parts_[1]) / whole; }
  [[nodiscard]] double time_power() const { return static_cast<double>(parts_[2]) / whole; }
  /// Whether it is a power of length times a power of time.
  [[nodiscard]] bool is_kinematic() const;
  [[nodiscard]] bool is_power_of_time() const { return is_kinematic() && parts_[1] == 0; }

  /// The base units with their powers, leaving out those of 0.
  [[nodiscard]] std::vector<Power> base_units() const;
  /// The coherent SI unit: a derived unit's name where one fits, else as in `kg*m/s`.
  [[nodiscard]] std::string si_unit() const;

 private:
  std::array<std::int64_t, 7> parts_{};
};

inline constexpr Dimension temperature{0, 0, 0, 0, 1};
inline constexpr Dimension per_time{0, 0, -1};

/// What a unit says beyond its dimension.
enum class Nature : std::uint8_t {
  plain,
  angle,
  cycles,  // Hz
  turns,   // of a shaft: rpm
  decays,
  level,  // dB, a label that is never converted
};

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
    double factor = 1;  ///< this and the rest are those of the symbol alone
    Dimension dimension;
    Nature nature = Nature::plain;
    std::string_view coherent;  ///< the SI's name for what it measures, as J for eV; may be empty
  };
  std::vector<Part> parts;
  Quad precise_factor = 1;

  [[nodiscard]] bool is_angle() const {
    return parts.size() == 1 && parts[0].nature == Nature::angle && parts[0].power == 1;
  }
  [[nodiscard]] bool is_degree() const { return text == "deg" || text == "°"; }
};

/// As in `kg*m/(s^2*A)`.
std::string unit_text(const std::vector<Power>& powers);

/// Read all of `unit.part`, such as `km/h` or `J/(kg*K)`.
Unit parse_unit(Spot unit);
std::optional<Unit> try_unit(std::string_view text);

/// Bytes in the unit that starts `text`, as it may follow a number in a formula: a symbol, over any
/// others, as in `m/s^2` and `J/(kg*K)`. 0 where there is none.
std::size_t unit_length(std::string_view text);

}  // namespace errprop
