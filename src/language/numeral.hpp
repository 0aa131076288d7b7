#pragma once

// Numbers as people write them in a quantity, and the spellings that could mean two things.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/cursor.hpp"
#include "language/quantity.hpp"

namespace errprop {

struct Numeral {
  std::string_view text;  ///< as written
  std::string digits;     ///< signed, with a decimal point, and without groups or exponent
  std::optional<int> exponent;
  std::string column;

  [[nodiscard]] int decimals() const;
  /// Its value times 10^shift, rounded only once.
  [[nodiscard]] Number number(const Cursor& cursor, int shift = 0) const;
};

enum class Comma { separates, is_decimal };

/// `-1.5e3`, `6.674 30`, `1.2×10^3` or `@column`.
std::optional<Numeral> take_numeral(Cursor& cursor, Comma comma);
/// `e3`, `×10^3` or `·10³`.
std::optional<int> take_exponent(Cursor& cursor);
/// `9.8,10.1,10.4`, `9,8;10,1` or `[4, 5]`; empty, with nothing taken, where there is no list.
std::vector<Real> take_readings(Cursor& cursor);

/// `[@a,@b,@c]`; likewise.
std::vector<Number> take_reading_columns(Cursor& cursor);

/// Refuse `12,500±300`.
void refuse_if_thousands(const Cursor& cursor, const Numeral& value, const Numeral& uncertainty);
/// That, and `6.02±0.01e23`.
void refuse_if_ambiguous(const Cursor& cursor, const Numeral& value, const Numeral& uncertainty);

}  // namespace errprop
