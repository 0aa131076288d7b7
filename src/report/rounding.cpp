#include "report/rounding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/quad.hpp"

namespace errprop {
namespace {

/// Digits of a double that are never noise.
constexpr int sure_digits = 15;
constexpr int double_digits = 17;
constexpr int origin_digits = 32;
/// Digits of an uncertainty that come from the formula, and not from its finite differences.
constexpr int derived_digits = 11;

/// 0.d₁d₂… × 10^(lead + 1); zero has no digits.
struct Decimal {
  std::string digits;
  int lead = 0;
  bool is_negative = false;

  explicit Decimal(double x, Origin origin = {}) {
    const Quad sum = origin.high == 0 ? 0 : Quad{origin.high} + origin.low + x;
    is_negative = origin.high == 0 ? x < 0 : sum < 0;
    if (x == 0 && sum == 0) return;
    const std::string text =
        origin.high == 0 ? fmt::format("{}", std::abs(x)) : quad_text(size_of(sum), origin_digits);
    const std::size_t e = std::min(text.find('e'), text.size());
    lead = static_cast<int>(std::min(text.find('.'), e)) - 1 +
           (e < text.size() ? std::stoi(text.substr(e + 1)) : 0);
    for (const char c : text.substr(0, e)) {
      if (c == '0' && digits.empty()) {
        --lead;
      } else if (c != '.') {
        digits += c;
      }
    }
  }

  Decimal& round_to(int place) {
    const int kept = lead - place + 1;
    if (kept >= std::ssize(digits)) return *this;
    const bool up = kept >= 0 && digits[kept] >= '5';
    digits.resize(std::max(kept, 0));
    if (!up) return *this;
    while (!digits.empty() && digits.back() == '9') digits.pop_back();
    if (digits.empty()) {
      digits = "0";
      ++lead;
    }
    ++digits.back();
    return *this;
  }

  Decimal& keep(int count) { return round_to(lead - count + 1); }

  [[nodiscard]] char at(int power) const {
    const int index = lead - power;
    return index >= 0 && index < std::ssize(digits) ? digits[index] : '0';
  }

  /// The power of ten of the last digit that isn't 0.
  [[nodiscard]] int last() const { return lead - static_cast<int>(digits.find_last_not_of('0')); }
};

}  // namespace

Rounding::Rounding(double value, double u, int digits, Origin origin)
    : origin_(origin), is_exact_(!(u > 0 && u < infinity)) {
  Decimal size(std::isfinite(value) ? value : 0, origin);
  if (is_exact_) {
    if (size.keep(sure_digits).digits.empty()) return;
    place_ = size.last();
    if (size.lead < -5 || size.lead >= sure_digits || (place_ > 5 && size.lead > 8))
      exponent_ = size.lead;
    return;
  }
  Decimal spread(u);
  spread.keep(std::max(derived_digits, digits));
  if (digits == pdg_digits) {
    // Two digits up to 354, one up to 949, and from 950 on, rounded up to two.
    const std::string leading{spread.at(spread.lead), spread.at(spread.lead - 1),
                              spread.at(spread.lead - 2)};
    place_ = spread.lead - (leading <= "354" ? 1 : 0);
    spread.round_to(place_);
  } else {
    place_ = spread.keep(digits).lead - digits + 1;
  }
  const int lead =
      size.round_to(place_).digits.empty() ? spread.lead : std::max(size.lead, spread.lead);
  if (lead < -4 || (place_ > 0 && lead > 4) || (lead > sure_digits && origin.high == 0))
    exponent_ = lead;
}

Rounding Rounding::finer(int places) const {
  Rounding result = *this;
  if (!is_exact_) result.place_ -= places;
  return result;
}

Rounding Rounding::no_finer_than(double error) const {
  return error > 0 && error < infinity ? finer(std::min(place_ - Decimal(error).lead, 0)) : *this;
}

double Rounding::up(double u) const {
  // What is only the noise of the finite differences raises nothing.
  constexpr double noise = 1e-9;
  if (is_exact_ || !std::isfinite(u)) return u;
  const double step = std::pow(10.0, place_);
  return std::ceil(u / step * (1 - noise)) * step;
}

std::string Rounding::mantissa(double x) const { return written(x, {}); }
std::string Rounding::place_mantissa(double x) const { return written(x, origin_); }
std::string Rounding::place(double x) const {
  return place_mantissa(x) + (std::isfinite(x) ? suffix() : "");
}

std::string Rounding::written(double x, Origin origin) const {
  if (!std::isfinite(x)) return std::isnan(x) ? "—" : x < 0 ? "-∞" : "∞";
  Decimal decimal(x, origin);
  const int most_digits = origin.high == 0 ? double_digits : origin_digits;
  // Digits past a double's own would be false. A tie that is off only by noise is still a tie.
  const int place =
      decimal.digits.empty() ? place_ : std::max(place_, decimal.lead + 1 - most_digits);
  if (decimal.lead - place + 1 < derived_digits - 3) decimal.keep(derived_digits);
  decimal.round_to(place);
  std::string text = decimal.is_negative && !decimal.digits.empty() ? "-" : "";
  const int first = decimal.digits.empty() ? exponent_ : std::max(decimal.lead, exponent_);
  for (int power = first; power >= std::min(place, exponent_); --power) {
    if (power == exponent_ - 1) text += '.';
    text += decimal.at(power);
  }
  return text;
}

std::string Rounding::suffix() const { return exponent_ == 0 ? "" : fmt::format("e{}", exponent_); }

std::string Rounding::operator()(double x) const {
  return std::isfinite(x) ? mantissa(x) + suffix() : mantissa(x);
}

std::string Rounding::concise(double u) const {
  std::string text = mantissa(u);
  if (text.starts_with("0."))
    text.erase(0, std::min(text.find_first_not_of("0."), text.size() - 1));
  return text;
}

std::string full_text(double x, double u, Origin origin) {
  constexpr int digits_of_u = 7;
  std::string text = Rounding(x, u, digits_of_u, origin).place(x);
  if (text.contains('e') || !text.contains('.')) return text;
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string significant(double x, int digits) {
  return x == 0 ? "0" : std::isnan(x) ? "—" : Rounding(x, std::abs(x), digits)(x);
}

}  // namespace errprop
