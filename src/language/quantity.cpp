#include "language/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "formula/tokens.hpp"
#include "language/modifiers.hpp"
#include "language/numeral.hpp"
#include "language/points.hpp"
#include "language/quantity_slips.hpp"
#include "model/labels.hpp"
#include "units/sexagesimal.hpp"

namespace errprop {
namespace {

bool is_relative(const Unit& unit) { return unit.text == "%" || unit.text == "‰"; }

/// Whether a refused unit is a known slip, and not merely like some unit.
bool is_sure(const Error& error) { return !error.fixes().empty() && !error.fixes()[0].is_guess; }

class QuantityParser {
 public:
  explicit QuantityParser(Spot spot) : cursor_{spot.text, trim(spot.part)} {
    quantity_.spot = spot;
  }

  std::optional<WrittenQuantity> run() {
    refuse_if_sum_or_sides({cursor_.text, cursor_.rest});
    if (!call() && !parenthesised() && !measured()) return std::nullopt;
    while (!cursor_.at_end()) {
      if (cursor_.take(",")) {
        take_modifier(cursor_, quantity_);
      } else if (!uncertainty() && !label() && !trailing_unit()) {
        const std::string_view rest = trim(cursor_.rest);
        const bool is_operator = "+-*/^"sv.contains(rest.substr(0, 1));
        if (is_operator && quantity_.is_bare() && !quantity_.has_bounds() && value_ &&
            value_->column.empty() && !rest.contains("±"))
          return std::nullopt;  // 5cm+3mm
        throw refusal(
            {cursor_.text, rest}, fmt::format("'{}' can't follow a quantity", rest),
            is_operator ? formula_fixes(rest) : std::vector<Fix>{},
            is_operator
                ? ""
                : "to calculate with a quantity, name it, or put it in its own parentheses");
      }
    }
    settle_units();
    refuse_unit_as_label(quantity_);
    return std::move(quantity_);
  }

 private:
  [[nodiscard]] std::vector<Fix> formula_fixes(std::string_view rest) const {
    if (last_size_.empty()) return {};
    return unbracketed_fixes({cursor_.text, trim(quantity_.spot.part)}, last_size_, rest);
  }

  /// `uniform(0,1)` or `logpdf(EXPR,lo,hi)`
  bool call() {
    Cursor ahead = cursor_;
    const std::string_view name = ahead.take(name_length(ahead.rest));
    const auto family = std::ranges::find(families(), name, &Family::name);
    const bool logpdf = name == "logpdf";
    if ((family == families().end() && !logpdf) || !ahead.take("(")) return false;
    quantity_.is_log_density = logpdf;
    if (logpdf) {
      quantity_.terms = parse_expression({ahead.text, ahead.take_until(",")});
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
    is_enclosed_ = true;
    const bool found = measured();
    while (found && (uncertainty() || label())) continue;
    if (!found || quantity_.is_bare() || !cursor_.at_end()) {
      *this = QuantityParser(quantity_.spot);
      cursor_ = start;
      return false;
    }
    cursor_ = ahead;
    shift_ = 0;
    is_enclosed_ = false;
    last_size_ = {};
    return true;
  }

  /// Readings, or a value with its first uncertainty, if any.
  bool measured() {
    quantity_.reading_columns = take_reading_columns(cursor_);
    if (!quantity_.reading_columns.empty() || take_points(cursor_, quantity_)) return true;
    quantity_.readings = take_readings(cursor_);
    if (!quantity_.readings.empty()) return true;
    if (sexagesimal()) return true;
    value_ = take_numeral(cursor_, Comma::is_decimal);
    if (!value_) return false;
    quantity_.value = value_->number(cursor_, shift_);
    if (concise()) return true;
    if (shift_ == 0 && value_->column.empty()) quantity_.typed_value = value_->text;
    if (two_sided()) return true;
    const std::string_view next = trim(cursor_.rest);
    if (starts_unit(next, next.starts_with("1/"))) return unit_of_value();
    return next.empty() || next[0] == ',' || plus_minus_length(next) != 0 ||
           !value_->column.empty();
  }

  /// False where a formula starts here, as in 2pi*r and 2kg*v^2.
  bool unit_of_value() {
    const std::string_view next = trim(cursor_.rest);
    try {
      unit_ = take_unit(cursor_);
      return true;
    } catch (Error& error) {
      std::vector<Fix> fixes = error.fixes();

      if (next.contains("±") || !value_->column.empty()) throw;
      const std::size_t length = unit_length(next);
      if (length == 0 && name_length(next) == 1) return false;                // 2a
      if (next.substr(length).starts_with('*') && length != 0) return false;  // 3m/s*t
      if (is_sure(error) && error.offset == text_before({cursor_.text, next}).size() && length != 0)
        throw;  // J/kg K
      if (!is_sure(error) && (length != 0 || fixes.empty() || !is_name(next))) return false;
      const Spot number{cursor_.text, spanning(value_->text, next.substr(0, length))};
      fixes.push_back(replacing(
          number, length == 0 ? fmt::format("{}*", value_->text) : fmt::format("({})", number.part),
          "for a formula"));
      error.offer(std::move(fixes));
      throw;
    }
  }

  /// `20°42'`
  bool sexagesimal() {
    const bool is_negative = cursor_.rest.starts_with('-');
    const std::size_t sign = is_negative || cursor_.rest.starts_with('+') ? 1 : 0;
    const Sexagesimal angle =
        cursor_.rest.contains("°") ? read_sexagesimal(cursor_.rest.substr(sign)) : Sexagesimal{};
    if (angle.length == 0 || !angle.has_degrees) return false;
    value_ = Numeral{cursor_.take(sign + angle.length), "0"};
    quantity_.value = Number::of(Real::of(is_negative ? -angle.degrees : angle.degrees));
    unit_ = try_unit("deg");
    return true;
  }

  /// `1.23(4)e-5` and `12.3(1.4)`
  bool concise() {
    Cursor ahead = cursor_;
    if (!ahead.take("(") || ahead.rest.starts_with('-') || !value_->column.empty()) return false;
    const auto digits = take_numeral(ahead, Comma::is_decimal);
    if (!digits || !digits->column.empty() || !ahead.take(")")) return false;
    const int shift = shift_ + take_exponent(ahead).value_or(0);
    const std::string_view next = trim(ahead.rest);
    if (!next.empty() && "*^+-"sv.contains(next.substr(0, 1)) && plus_minus_length(next) == 0)
      return false;
    refuse_if_ambiguous(ahead, *value_, *digits);
    const int place = digits->digits.contains(".") ? 0 : -value_->decimals();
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
      if ((!upper && !ahead.take("-")) || "+-"sv.contains(ahead.rest.substr(0, 1))) return false;
      (upper ? plus : minus) = take_numeral(ahead, Comma::is_decimal);
      if (braced && !ahead.take("}")) return false;
    }
    const std::string_view next = trim(ahead.rest);
    if (!plus || !minus ||
        !(next.empty() || next[0] == ',' || next.starts_with("^{") || next.starts_with("_{") ||
          starts_unit(next) || plus_minus_length(next) != 0 || !label_in(next).empty())) {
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
    last_size_ = cursor_.rest;
    if (cursor_.rest.starts_with('(')) return computed();
    if (name_length(cursor_.rest) == 3 && cursor_.take("fit")) {
      add({.plus = {1}, .is_of_fit = true});
      return true;
    }
    if (const Sexagesimal angle =
            unit_ && unit_->is_angle() ? read_sexagesimal(cursor_.rest) : Sexagesimal{};
        angle.length != 0) {
      cursor_.take(angle.length);
      add({Number::of(Real::of(angle.degrees))});
      own_units_.back() = try_unit("deg");
      return true;
    }
    const auto numeral = take_numeral(cursor_, Comma::is_decimal);
    if (!numeral) {
      const bool is_formula = !cursor_.rest.starts_with("inf") && !cursor_.rest.starts_with("nan");
      throw refusal({cursor_.text, spanning(sign, cursor_.rest)},
                    fmt::format("a finite number must follow '{}'", sign),
                    is_formula ? formula_fixes(cursor_.rest) : std::vector<Fix>{},
                    "an input is written as in x=10±1");
    }
    const Number number = numeral->number(cursor_, shift_);
    if (number.value < 0) cursor_.fail(numeral->text, "an uncertainty can't be negative");
    if (value_)
      unit_ ? refuse_if_thousands(cursor_, *value_, *numeral)
            : refuse_if_ambiguous(cursor_, *value_, *numeral);
    add({number});
    const std::optional<Unit> unit = own_unit();
    if (shift_ == 0) note_typed();
    if (unit && is_relative(*unit)) quantity_.uncertainties.back().plus = numeral->number(cursor_);
    if (unit && value_ && !unit_ && !is_enclosed_ && quantity_.uncertainties.size() == 1 &&
        !starts_unit(trim(cursor_.rest), true))
      refuse_if_unit_or_share(quantity_.spot, *value_, *numeral, *unit);
    return true;
  }

  /// `±(0.5%+2mV)`
  bool computed() {
    const Cursor start = cursor_;
    cursor_.take("(");
    const Spot formula{cursor_.text, cursor_.take_until(")")};
    if (!cursor_.take(")")) cursor_.fail(cursor_.since(start), "this parenthesis is never closed");
    if (shift_ != 0 || quantity_.is_log_density)
      cursor_.fail(cursor_.since(start), "an uncertainty can't be computed here",
                   "write its number");
    if (!unit_ || !unit_->text.starts_with("count")) refuse_digits(formula, value_);
    const Expression terms = parse_expression(formula);
    const auto construct = std::ranges::find_if(
        terms, [](const Term& term) { return term.construct != Construct::none; });
    if (construct != terms.end())
      cursor_.fail(construct->text, "this can't stand in an uncertainty",
                   "give it a name first, as in _u=f(2) x=10±(_u)");
    quantity_.computed.push_back(
        {quantity_.uncertainties.size(), quantity_.terms.size(), terms.size()});
    quantity_.terms.insert(quantity_.terms.end(), terms.begin(), terms.end());
    add({{undefined}});
    own_unit();
    note_typed();
    return true;
  }

  void note_typed() {
    quantity_.uncertainties.back().typed = trim(cursor_.since({cursor_.text, last_size_}));
  }

  bool label() {
    cursor_.skip_spaces();
    const std::string_view name = label_in(cursor_.rest);
    std::vector<Uncertainty>& all = quantity_.uncertainties;
    if (name.empty() || all.empty() || !all.back().label.empty()) return false;
    const std::string label = usual_label(name);
    if (std::ranges::contains(all, label, &Uncertainty::label))
      cursor_.fail(name, fmt::format("two of its uncertainties are labelled {}", name));
    all.back().label = label;
    cursor_.take(cursor_.rest.find(')') + 1);
    return true;
  }

  void add(Uncertainty uncertainty) {
    quantity_.uncertainties.push_back(std::move(uncertainty));
    own_units_.emplace_back();
  }

  std::optional<Unit> own_unit() {
    const std::string_view next = trim(cursor_.rest);
    const bool is_scaled_unit = next.starts_with("pp") && next.size() > 4 &&
                                " *"sv.contains(next.substr(3, 1)) && starts_unit(next.substr(4));
    if (!unit_ && (next.starts_with("%/") || is_scaled_unit)) {
      cursor_.fail(next, "this could be a relative uncertainty, or a part of the unit",
                   "write as in (0.40±0.02)%/K for a unit, or 100Ω±50ppm for a share of the value");
    }
    if (cursor_.take("%")) return own_units_.back() = try_unit("%");
    if (!starts_unit(trim(cursor_.rest), true)) return std::nullopt;
    try {
      return own_units_.back() = take_unit(cursor_);
    } catch (Error& error) {  // ±0.025/sqrt(3)
      const std::string_view rest = next.substr(unit_length(next));
      if (is_sure(error) || !(rest.starts_with('/') || rest.starts_with('*'))) throw;
      std::vector<Fix> fixes = formula_fixes(rest);
      fixes.insert(fixes.end(), error.fixes().begin(), error.fixes().end());
      error.offer(std::move(fixes));
      throw;
    }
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
        const Spot spot{
            cursor_.text,
            value_ && !last_size_.empty()
                ? spanning(value_->text,
                           last_size_.substr(0, last_size_.find(own.text) + own.text.size()))
                : all};
        refuse_share_or_points(spot, quantity_, uncertainty.plus.value, own);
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
  bool is_enclosed_ = false;
  std::string_view last_size_;  ///< from the number after the last ± on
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
