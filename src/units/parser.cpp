#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "errprop/limits.hpp"
#include "units/slips.hpp"
#include "units/table.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

/// Why some text is no unit. Not an exception, since most texts that are tried aren't one.
struct Refusal {
  std::string_view part;
  std::string cause;
  std::string hint;
  Slip slip = Slip::other;
};

/// A sign such as ° or %, then letters; or wt%.
std::size_t symbol_length(std::string_view text) {
  std::size_t length = name_length(text) == 0 ? character_length(text) : 0;
  length += name_length(text.substr(length));
  return text.substr(length).starts_with('%') && find_unit(text.substr(0, length + 1)) ? length + 1
                                                                                       : length;
}

/// Of a power that is a plain number, as in `^-2` and `²`.
std::size_t power_length(std::string_view text) {
  std::string_view rest = text;
  if (!take_superscript(rest).empty()) return text.size() - rest.size();
  const std::size_t sign = text.starts_with("^-") || text.starts_with("**") ? 2
                           : text.starts_with('^')                          ? 1
                                                                            : 0;
  const std::size_t digits = sign == 0 ? 0 : number_length(text.substr(sign));
  return digits == 0 ? 0 : sign + digits;
}

class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : text_(trim(text)), rest_(text_) {}

  std::optional<Unit> run() {
    if (auto single = find_unit(text_)) return single;
    // In a compound unit, such as J/(kg*degC), a degree is a difference.
    Unit unit = product(0);
    if (!rest_.empty()) refuse(rest_, fmt::format("'{}' is not a unit", text_));
    if (!std::isnormal(unit.factor)) refuse(text_, "this unit is beyond the range of a double");
    for (std::size_t i = 1; i < unit.parts.size(); ++i) {
      const auto [first, second] = std::minmax(unit.parts[i - 1].symbol, unit.parts[i].symbol);
      if (unit.parts[i - 1].power == unit.parts[i].power && first.size() == 1 &&
          "CFK"sv.contains(first) && (second == "°" || second.starts_with("deg"))) {
        refuse(text_, fmt::format("'{}' would be an angle times another unit", text_), {},
               Slip::degree_apart);
      }
    }
    unit.text = text_;
    return refusal ? std::nullopt : std::optional(unit);
  }

  std::optional<Refusal> refusal;

 private:
  void refuse(std::string_view part, std::string cause, std::string hint = {},
              Slip slip = Slip::other) {
    if (!refusal) refusal = {part, std::move(cause), std::move(hint), slip};
    rest_.remove_prefix(rest_.size());
  }

  bool take(std::string_view sign) {
    const bool found = rest_.starts_with(sign);
    if (found) rest_ = trim(rest_.substr(sign.size()));
    return found;
  }

  Unit product(std::size_t depth) {
    Unit unit;
    if (rest_.starts_with("1/")) rest_.remove_prefix(1);
    bool divided = false;
    for (bool first = true; first || (!rest_.empty() && rest_[0] != ')'); first = false) {
      const bool divides = take("/");
      if (divided && !divides) {
        refuse(text_, fmt::format("'{}' could be read two ways", text_), {},
               Slip::product_after_slash);
      }
      divided |= divides;
      if (!divides && !first) (void)(take("*") || take("·") || take("⋅") || take("."));
      const Unit part = factor(depth);
      multiply(unit, part, (divides ? -1 : 1) * exponent(part));
      rest_ = trim(rest_);
    }
    return unit;
  }

  Unit factor(std::size_t depth) {
    if (depth < limits::nesting && take("(")) {
      Unit inner = product(depth + 1);
      if (!take(")")) refuse(text_, "a parenthesis in this unit is never closed");
      return inner;
    }
    if (depth < limits::nesting && (take("√") || (rest_.starts_with("sqrt(") && take("sqrt")))) {
      Unit root;
      multiply(root, factor(depth + 1), 1.0 / 2);
      return root;
    }
    std::string_view symbol = rest_.substr(0, symbol_length(rest_));
    symbol = symbol.substr(0, symbol.find_first_of("0123456789"));  // an exponent, as in cm3
    const std::optional<Unit> unit =
        symbol == "c" && text_.contains("eV") ? speed_of_light() : find_unit(symbol);
    if (!unit) {
      const bool word = name_length(symbol) != 0;
      refuse(word ? symbol : text_,
             symbol == "pH" ? "pH could be a plain number, or picohenry"
                            : fmt::format("'{}' is not a known unit", word ? symbol : text_),
             {}, word ? Slip::unknown_symbol : Slip::other);
      return {};
    }
    rest_.remove_prefix(symbol.size());
    return *unit;
  }

  double number() {
    const std::size_t sign = rest_.starts_with('-') ? 1 : 0;
    const std::size_t length = sign + number_length(rest_.substr(sign));
    const auto value = read_number(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (!value) refuse(text_, "an exponent in this unit is not a number");
    return value.value_or(1);
  }

  double exponent(const Unit& base) {
    if (const auto raised = read_number(take_superscript(rest_))) return *raised;
    if (!take("^") && !take("**")) {
      const std::string_view digits = rest_.substr(rest_.starts_with('-') ? 1 : 0);
      if (digits.empty() || !is_digit(digits[0])) return 1;
      // cm3, m/s2 and s-1 are powers. 30°15′ and 3V3 are something else.
      if (base.dimension.is_number() || (is_digit(rest_[0]) && base.dimension != Dimension{0, 1} &&
                                         base.text != "s" && base.text != "c")) {
        refuse(text_, fmt::format("a number follows '{}' in this unit", base.text),
               "write a power with ^, and a value as one decimal number, as in 30.25°");
      }
      return number();
    }
    if (!take("(") && !take("{")) return number();
    double power = number();
    if (take("/")) power /= number();
    if (!take(")") && !take("}")) refuse(text_, "an exponent in this unit is never closed");
    return power;
  }

  void multiply(Unit& unit, const Unit& other, double power) {
    const auto dimension = unit.dimension.times(other.dimension, power);
    if (!dimension) return refuse(text_, "a unit's exponent must be a simple fraction");
    unit.dimension = *dimension;
    const Quad base = other.precise_factor;
    const Quad factor = base == 1 || std::abs(power) == 1 ? base : quad::pow(base, std::abs(power));
    unit.precise_factor = power < 0 ? unit.precise_factor / factor : unit.precise_factor * factor;
    unit.factor = static_cast<double>(unit.precise_factor);
    for (const Unit::Part& part : other.parts) unit.parts.emplace_back(part).power *= power;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

std::optional<Unit> try_unit(std::string_view text) { return UnitParser(text).run(); }

Unit parse_unit(Spot unit) {
  UnitParser parser(unit.part);
  if (auto found = parser.run()) return *std::move(found);
  const auto [part, cause, hint, slip] = parser.refusal.value_or(Refusal{});
  std::vector<Fix> fixes = unit_fixes(unit, part, slip);
  const bool is_lost = slip == Slip::unknown_symbol && fixes.empty();
  throw refusal({unit.text, part}, cause, std::move(fixes),
                is_lost ? "man errprop lists the units" : hint);
}

std::size_t unit_length(std::string_view text) {
  std::size_t found = 0;
  while (found == 0 || text.substr(found).starts_with('/')) {
    std::size_t end = found == 0 ? 0 : found + 1;
    const std::string_view rest = text.substr(end);
    const bool is_group = found != 0 && (rest.starts_with('(') || rest.starts_with("sqrt("));
    end += is_group ? std::min(rest.find(')'), rest.size() - 1) + 1 : symbol_length(rest);
    if (text.substr(end).starts_with('(')) break;  // a call, as of min
    // A power after an angle or a share is one of the whole value: 30°^2.
    const std::optional<Unit> unit = try_unit(text.substr(0, end));
    if (!unit) break;
    found = end + (unit->dimension.is_number() && found == 0 ? 0 : power_length(text.substr(end)));
  }
  return found;
}

}  // namespace errprop
