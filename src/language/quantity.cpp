#include "language/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.hpp"
#include "formula/tokens.hpp"
#include "language/modifiers.hpp"
#include "language/numeral.hpp"

namespace errprop {
namespace {

bool is_relative(const Unit& unit) { return unit.text == "%" || unit.text == "‰"; }

class QuantityParser {
 public:
  explicit QuantityParser(Spot spot) : cursor_{spot.text, trim(spot.part)} {
    quantity_.spot = spot;
  }

  std::optional<WrittenQuantity> run() {
    if (!call() && !parenthesised() && !measured()) return std::nullopt;
    while (!cursor_.at_end()) {
      if (cursor_.take(",")) {
        take_modifier(cursor_, quantity_);
      } else if (!uncertainty() && !trailing_unit()) {
        cursor_.fail(trim(cursor_.rest),
                     fmt::format("'{}' can't follow a quantity", trim(cursor_.rest)),
                     "to calculate with a quantity, name it, or put it in its own parentheses");
      }
    }
    settle_units();
    return std::move(quantity_);
  }

 private:
  /// `uniform(0,1)` or `logpdf(EXPR,lo,hi)`
  bool call() {
    Cursor ahead = cursor_;
    const std::string_view name = ahead.take(name_length(ahead.rest));
    const auto family = std::ranges::find(families(), name, &Family::name);
    const bool logpdf = name == "logpdf";
    if ((family == families().end() && !logpdf) || !ahead.take("(")) return false;
    if (logpdf) {
      quantity_.log_density_terms = parse_expression({ahead.text, ahead.take_until(",")});
      ahead.take(",");
    } else {
      quantity_.family = &*family;
    }
    while (!ahead.at_end() && !ahead.rest.starts_with(')')) {
      quantity_.arguments.push_back(constant_number({ahead.text, trim(ahead.take_until(","))}));
      ahead.take(",");
    }
    if (!ahead.take(")") ||
        quantity_.arguments.size() != (logpdf ? 2 : family->parameter_count())) {
      ahead.fail(
          ahead.since(cursor_),
          fmt::format("this must be written {}({})", name,
                      logpdf ? "EXPR,lo,hi" : family->parameters),
          name == "gamma" ? "the gamma function is tgamma" : "a comma in a call is never decimal");
    }
    cursor_ = ahead;
    return true;
  }

  /// `(1.2±0.1)e3`
  bool parenthesised() {
    Cursor ahead = cursor_;
    if (!ahead.take("(")) return false;
    const std::string_view inside = ahead.take_until(")");
    if (!ahead.take(")")) return false;
    shift_ = take_exponent(ahead).value_or(0);
    const std::string_view next = trim(ahead.rest);
    if (!next.empty() && !starts_unit(next, shift_ != 0) && next[0] != ',') return false;
    const Cursor start = cursor_;
    cursor_.rest = trim(inside);
    const bool found = measured();
    while (found && uncertainty()) continue;
    if (!found || quantity_.is_bare() || !cursor_.at_end()) {
      *this = QuantityParser(quantity_.spot);
      cursor_ = start;
      return false;
    }
    cursor_ = ahead;
    shift_ = 0;
    return true;
  }

  /// Readings, or a value with its first uncertainty, if any.
  bool measured() {
    quantity_.readings = take_readings(cursor_);
    if (!quantity_.readings.empty()) return true;
    value_ = take_numeral(cursor_, Comma::is_decimal);
    if (!value_) return false;
    quantity_.value = value_->number(cursor_, shift_);
    if (concise() || two_sided()) return true;
    const std::string_view next = trim(cursor_.rest);
    if (starts_unit(next, next.starts_with("1/"))) {
      try {
        unit_ = take_unit(cursor_);
      } catch (Error& error) {
        if (contains(next, "±")) throw;
        error.hint =
            fmt::format("to multiply, write {}*{}; for a unit, {}", value_->text, next, error.hint);
        throw;
      }
      return true;
    }
    return next.empty() || next[0] == ',' || plus_minus_length(next) != 0 ||
           !value_->column.empty();
  }

  /// `1.23(4)e-5` and `12.3(1.4)`
  bool concise() {
    Cursor ahead = cursor_;
    if (!ahead.take("(") || ahead.rest.starts_with('-') || !value_->column.empty()) return false;
    const auto digits = take_numeral(ahead, Comma::is_decimal);
    if (!digits || !digits->column.empty() || !ahead.take(")")) return false;
    const int shift = shift_ + take_exponent(ahead).value_or(0);
    const std::string_view next = trim(ahead.rest);
    if (!next.empty() && contains("*^+-", next.substr(0, 1)) && plus_minus_length(next) == 0)
      return false;
    refuse_if_ambiguous(ahead, *value_, *digits);
    const int place = contains(digits->digits, ".") ? 0 : -value_->decimals();
    quantity_.value = value_->number(ahead, shift);
    add({digits->number(ahead, shift + place + value_->exponent.value_or(0))});
    cursor_ = ahead;
    return true;
  }

  /// `+1-2`, `-2+1`, `+1/-2` and `^{+1}_{-2}`
  bool two_sided() {
    Cursor ahead = cursor_;
    std::optional<Numeral> plus;
    std::optional<Numeral> minus;
    for (int side = 0; side < 2; ++side) {
      const bool braced = ahead.take("^{") || ahead.take("_{");
      if (side == 1 && !braced) ahead.take("/");
      const bool upper = ahead.take("+");
      if ((!upper && !ahead.take("-")) || contains("+-", ahead.rest.substr(0, 1))) return false;
      (upper ? plus : minus) = take_numeral(ahead, Comma::is_decimal);
      if (braced && !ahead.take("}")) return false;
    }
    const std::string_view next = trim(ahead.rest);
    if (!plus || !minus ||
        !(next.empty() || next[0] == ',' || starts_unit(next) || plus_minus_length(next) != 0)) {
      return false;
    }
    cursor_ = ahead;
    if (value_) {
      for (const Numeral& side : {*plus, *minus}) refuse_if_ambiguous(cursor_, *value_, side);
    }
    add({plus->number(cursor_, shift_), minus->number(cursor_, shift_)});
    own_unit();
    return true;
  }

  bool uncertainty() {
    if (two_sided()) return true;
    cursor_.skip_spaces();
    const std::string_view sign = cursor_.take(plus_minus_length(cursor_.rest));
    if (sign.empty()) return false;
    cursor_.skip_spaces();
    const auto numeral = take_numeral(cursor_, Comma::is_decimal);
    if (!numeral) {
      cursor_.fail(spanning(sign, cursor_.rest),
                   fmt::format("a finite number must follow '{}'", sign),
                   "write an input as x=10±1");
    }
    const Number number = numeral->number(cursor_, shift_);
    if (number.value < 0) cursor_.fail(numeral->text, "an uncertainty can't be negative");
    if (value_ && !unit_) refuse_if_ambiguous(cursor_, *value_, *numeral);
    add({number});
    if (const auto unit = own_unit(); unit && is_relative(*unit)) {
      quantity_.uncertainties.back().plus = numeral->number(cursor_);
    }
    return true;
  }

  void add(Uncertainty uncertainty) {
    quantity_.uncertainties.push_back(std::move(uncertainty));
    own_units_.emplace_back();
  }

  std::optional<Unit> own_unit() {
    const std::string_view next = trim(cursor_.rest);
    const bool is_scaled_unit = next.starts_with("pp") && next.size() > 4 &&
                                contains(" *", next.substr(3, 1)) && starts_unit(next.substr(4));
    if (!unit_ && (next.starts_with("%/") || is_scaled_unit)) {
      cursor_.fail(next, "this could be a relative uncertainty, or a part of the unit",
                   "write as in (0.40±0.02)%/K for a unit, or 100Ω±50ppm for a share of the value");
    }
    if (cursor_.take("%")) return own_units_.back() = try_unit("%");
    if (!starts_unit(trim(cursor_.rest), true)) return std::nullopt;
    return own_units_.back() = take_unit(cursor_);
  }

  bool trailing_unit() {
    if (unit_ || !starts_unit(trim(cursor_.rest), true)) return false;
    unit_ = take_unit(cursor_);
    return true;
  }

  /// A value without a unit of its own takes that of the last uncertainty, as in `95.0±0.2cm`.
  void settle_units() {
    const bool has_own = unit_.has_value();
    for (const auto& own : own_units_) {
      if (!has_own && own && !is_relative(*own)) unit_ = own;
    }
    if (unit_) quantity_.unit = *std::move(unit_);
    quantity_.has_borrowed_unit = !has_own;
    const Unit& unit = quantity_.unit;
    const std::string_view all = quantity_.spot.part;
    for (std::size_t i = 0; i < own_units_.size(); ++i) {
      if (!own_units_[i]) continue;
      const Unit& own = *own_units_[i];
      Uncertainty& uncertainty = quantity_.uncertainties[i];
      if (is_relative(own) && is_relative(unit)) {
        const double u = uncertainty.plus.value;
        const double value = quantity_.value.value;
        cursor_.fail(all, "this uncertainty could be relative, or in percentage points",
                     fmt::format("write ({}±{})% for points, or {}±{}% for a share of the value",
                                 value, u, value / 100, u));
      }
      if (!has_own && !is_relative(own) && own.text != unit.text) {
        cursor_.fail(all, "these uncertainties have different units, and the value has none",
                     "write the value's unit right after it, as in 2.4km±5m");
      }
      give_unit(uncertainty, own, quantity_);
    }
  }

  Cursor cursor_;
  WrittenQuantity quantity_;
  std::optional<Numeral> value_;
  int shift_ = 0;  ///< the exponent after the parentheses that are being read
  std::optional<Unit> unit_;
  std::vector<std::optional<Unit>> own_units_;  ///< of each uncertainty
};

}  // namespace

void give_unit(Uncertainty& uncertainty, const Unit& own, const Quantity& quantity) {
  const Unit& unit = quantity.unit;
  uncertainty.has_unit = true;
  uncertainty.relative =
      is_relative(own) || (own.text.starts_with("pp") && !unit.text.starts_with("pp"));
  uncertainty.factor = uncertainty.relative ? own.factor : own.factor / unit.factor;
  if (uncertainty.relative && unit.scale == Scale::reading) {
    throw Error(quantity.spot,
                fmt::format("a share of a temperature in {} is ambiguous", unit.text),
                "give the uncertainty in degrees");
  }
  if (!uncertainty.relative && own.dimension != unit.dimension) {
    throw Error(quantity.spot, fmt::format("the value is in {} but its uncertainty is in {}",
                                           unit.text.empty() ? "no unit" : unit.text, own.text));
  }
}

std::optional<WrittenQuantity> parse_quantity(Spot quantity) {
  return QuantityParser(quantity).run();
}

}  // namespace errprop
