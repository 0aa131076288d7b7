#include "language/numeral.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "errprop/limits.hpp"
#include "formula/tokens.hpp"

namespace errprop {
namespace {

std::size_t digit_count(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

std::optional<int> take_integer(Cursor& cursor) {
  const std::size_t sign = cursor.rest.starts_with('-') || cursor.rest.starts_with('+') ? 1 : 0;
  const std::size_t digits = digit_count(cursor.rest.substr(sign));
  if (digits == 0) return std::nullopt;
  return static_cast<int>(
      std::clamp(read_number(cursor.take(sign + digits)).value_or(9999), -9999.0, 9999.0));
}

/// Digits, perhaps in groups of three as the SI writes them: `1 000` and `.674 30`.
std::string take_digits(Cursor& cursor, bool decimals) {
  std::string digits(cursor.take(digit_count(cursor.rest)));
  for (std::size_t group = digits.size(); group > 0 && cursor.rest.starts_with(' ');) {
    const std::size_t next = digit_count(cursor.rest.substr(1));
    const std::string_view after = cursor.rest.substr(1 + next, 1);
    if (decimals ? group != 3 || next == 0 || next > 4 || after == "." || after == "/"
                 : group > 3 || next != 3) {
      break;
    }
    digits += cursor.take(1 + next).substr(1);
    group = next;
  }
  return digits;
}

std::string take_column(Cursor& cursor) {
  const Cursor start = cursor;
  cursor.take(1);
  std::string_view name;
  if (cursor.rest.starts_with('"')) {
    const std::size_t close = cursor.rest.find('"', 1);
    if (close == std::string_view::npos) cursor.fail(cursor.rest, "this quote is never closed");
    name = cursor.take(close + 1).substr(1, close - 1);
  } else {
    name = cursor.take(std::max(name_length(cursor.rest), digit_count(cursor.rest)));
  }
  if (name.empty()) {
    cursor.fail(cursor.since(start), "a column is missing after '@'",
                R"(write @name, @"B-V" or @3)");
  }
  return std::string(name);
}

std::vector<Real> take_bracketed(Cursor& cursor) {
  const Cursor start = cursor;
  cursor.take("[");
  const std::string_view list = cursor.take_until("]");
  if (!cursor.take("]")) cursor.fail(cursor.since(start), "this bracket is never closed");
  // In [4,5; 4,6] and [4,5 4,6] the commas are decimal.
  const std::string tight = replaced(replaced(trim(list), ", ", ","), " ,", ",");
  const bool decimal = tight.contains(";") || (tight.contains(" ") && !list.contains(", "));
  if (!decimal && !list.contains(".") && list.contains(", ") &&
      replaced(list, ", ", "").contains(",")) {
    cursor.fail(list, "these commas could be decimal, or separate readings",
                "write decimals with a point, or separate the readings with semicolons");
  }
  if (!decimal && tight.contains(" ")) {
    cursor.fail(list, "both commas and spaces stand between these numbers",
                "write each reading without spaces, and one comma after it");
  }
  std::vector<Real> readings;
  bool may_be_thousands = decimal;
  for (std::string_view rest = trim(list); !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find_first_of(decimal ? "; " : ", "));
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    if (item.empty()) continue;
    const auto value = read_number(replaced(item, ",", "."));
    if (!value) cursor.fail(item, fmt::format("the reading '{}' is not a number", item));
    readings.push_back(Real::of(item, *value));
    may_be_thousands &= may_group_thousands(item, ',');
  }
  if (may_be_thousands && !list.contains(";")) {
    cursor.fail(list, "these commas could be decimal, or group thousands",
                "write decimals with a point, and no thousands commas");
  }
  if (readings.size() < 2) {
    cursor.fail(cursor.since(start), "it takes two or more readings to estimate an uncertainty");
  }
  return readings;
}

/// Up to the last numeral of a list.
std::vector<Numeral> take_list(Cursor& cursor, Comma comma, std::string_view separator) {
  Cursor ahead = cursor;
  std::vector<Numeral> items;
  do {
    auto item = take_numeral(ahead, comma);
    if (!item || !item->column.empty()) break;
    items.push_back(*std::move(item));
    cursor = ahead;
  } while (ahead.take(separator));
  return items;
}

bool is_whole(const Numeral& item) { return !item.digits.contains("."); }

/// Repeated readings lie within this factor of one another, as the parts of a number needn't.
constexpr double alike = 1.5;

bool are_alike(const std::vector<Real>& readings) {
  const auto [least, most] = std::ranges::minmax(readings, {}, &Real::value);
  return least.value > 0 && most.value < alike * least.value;
}

/// Whether two whole numbers with `next` after them are surely one with a decimal comma.
bool is_one_decimal(const std::vector<Numeral>& items, const std::vector<Real>& readings,
                    std::string_view next) {
  if (items.size() != 2 || !is_whole(items[0]) || !is_whole(items[1])) return false;
  const std::string_view both = spanning(items[0].text, items[1].text);
  if (!next.empty() && ("(+-^*/"sv.contains(next.substr(0, 1)) || plus_minus_length(next) != 0))
    return true;
  const bool has_unit = !next.empty() && next[0] != ',';
  if (has_unit && (next.contains("±") || next.contains("+-") || next.contains("+/-"))) return true;
  if (may_group_thousands(both, ',') || both.contains(" ")) return false;
  return (items[1].digits.size() > 1 && items[1].digits[0] == '0') ||
         (has_unit && !items[1].exponent &&
          !are_alike({{std::abs(readings[0].value)}, readings[1]}));
}

[[noreturn]] void refuse_commas(Spot list, const std::vector<Numeral>& items,
                                const std::vector<Real>& readings) {
  std::vector<Fix> fixes{replacing(list, fmt::format("[{}]", list.part),
                                   fmt::format("for {} readings", items.size()))};
  const auto add = [&](const std::string& spelling, std::string meaning) {
    fixes.insert(are_alike(readings) && items.size() > 2 ? fixes.end() : fixes.begin(),
                 replacing(list, spelling, std::move(meaning)));
  };
  const bool are_whole = std::ranges::all_of(items, is_whole);
  const bool is_grouped = std::all_of(items.begin() + 1, items.end(), [](const Numeral& item) {
    return std::min(item.digits.find('.'), item.digits.size()) == 3;
  });
  if (is_grouped && is_whole(items[0])) add(replaced(list.part, ",", ""), "for thousands");
  if (items.size() == 2 && is_whole(items[1]))
    add(replaced(replaced(list.part, ".", ""), ",", "."), "for decimals");
  if (items.size() > 2 && items.size() % 2 == 0 && are_whole) {
    std::vector<std::string> pairs;
    for (std::size_t i = 0; i < items.size(); i += 2)
      pairs.push_back(fmt::format("{}.{}", items[i].text, items[i + 1].text));
    add(fmt::to_string(fmt::join(pairs, ",")), fmt::format("for {} with decimals", pairs.size()));
  }
  throw refusal(list, "these commas could separate readings, or be decimal or thousands commas",
                std::move(fixes));
}

}  // namespace

int Numeral::decimals() const {
  const std::size_t point = digits.find('.');
  return point == std::string::npos ? 0 : static_cast<int>(digits.size() - point - 1);
}

Number Numeral::number(const Cursor& cursor, int shift) const {
  if (!column.empty()) {
    if (text.contains("\"") || !std::ranges::all_of(column, is_digit))
      return {0, ColumnReference{column}};
    const double position = std::min<double>(read_number(column).value_or(0), limits::line_bytes);
    return {0, ColumnReference{column, static_cast<std::size_t>(position)}};
  }
  shift += exponent.value_or(0);
  const std::string plain = shift == 0 ? digits : fmt::format("{}e{}", digits, shift);
  const auto value = read_number(plain);
  if (!value) cursor.fail(text, "this number is beyond the range of a double");
  return Number::of(Real::of(plain, *value));
}

std::optional<int> take_exponent(Cursor& cursor) {
  Cursor ahead = cursor;
  std::optional<int> exponent;
  if (ahead.rest.starts_with('e') || ahead.rest.starts_with('E')) {
    ahead.take(1);
    exponent = take_integer(ahead);
  } else if ((ahead.take("×") || ahead.take("·") || ahead.take("x") || ahead.take("*")) &&
             ahead.take("10")) {
    if (ahead.take("^") || ahead.take("**")) {
      const bool wrapped = ahead.take("{") || ahead.take("(");
      exponent = take_integer(ahead);
      if (wrapped && !ahead.take("}") && !ahead.take(")")) return std::nullopt;
    } else {
      const std::string raised = take_superscript(ahead.rest);
      Cursor plain{raised, raised};
      exponent = take_integer(plain);
    }
  }
  if (exponent) cursor = ahead;
  return exponent;
}

std::optional<Numeral> take_numeral(Cursor& cursor, Comma comma) {
  Cursor ahead = cursor;
  Numeral numeral;
  if (ahead.rest.starts_with('@')) {
    numeral.column = take_column(ahead);
  } else {
    if (ahead.rest.starts_with('-') || ahead.rest.starts_with('+')) numeral.digits = ahead.take(1);
    const std::string whole = take_digits(ahead, false);
    numeral.digits += whole;
    const bool decimal_comma = comma == Comma::is_decimal && !whole.empty() &&
                               ahead.rest.starts_with(',') && digit_count(ahead.rest.substr(1)) > 0;
    if (decimal_comma || ahead.rest.starts_with('.')) {
      ahead.take(1);
      numeral.digits += "." + take_digits(ahead, true);
    }
    if (std::ranges::none_of(numeral.digits, is_digit)) return std::nullopt;
    numeral.exponent = take_exponent(ahead);
  }
  numeral.text = ahead.since(cursor);
  cursor = ahead;
  return numeral;
}

std::vector<Number> take_reading_columns(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take("[") || !trim(ahead.rest).starts_with('@')) return {};
  std::vector<Number> columns;
  for (ahead.skip_spaces(); !ahead.take("]"); ahead.skip_spaces()) {
    const auto item = take_numeral(ahead, Comma::separates);
    if (!item || item->column.empty())
      ahead.fail(ahead.rest, "each reading in this list must be a column",
                 "write it as in [@a,@b,@c]");
    columns.push_back(item->number(ahead));
    ahead.skip_spaces();
    if (!ahead.take(",")) ahead.take(";");
  }
  if (columns.size() < 2)
    ahead.fail(ahead.since(cursor), "it takes two or more readings to estimate an uncertainty");
  cursor = ahead;
  return columns;
}

std::vector<Real> take_readings(Cursor& cursor) {
  if (cursor.rest.starts_with('[')) return take_bracketed(cursor);
  const bool has_semicolons = cursor.rest.contains(";");
  Cursor end = cursor;
  const std::vector<Numeral> items = has_semicolons ? take_list(end, Comma::is_decimal, ";")
                                                    : take_list(end, Comma::separates, ",");
  if (items.size() < 2) return {};
  std::vector<Real> readings;
  readings.reserve(items.size());
  for (const Numeral& item : items) readings.push_back(item.number(cursor).real());
  if (!has_semicolons && is_one_decimal(items, readings, trim(end.rest))) return {};

  bool thousands =
      items.size() == 2 && may_group_thousands(items[0].digits, '.') && is_whole(items[1]);
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::string_view both = spanning(items[i - 1].text, items[i].text);
    thousands |= may_group_thousands(both.substr(0, both.find('.', items[i - 1].text.size())), ',');
  }
  thousands &= items.size() == 2 || !are_alike(readings);
  const Spot list{cursor.text, end.since(cursor)};
  const auto has_exponent = [](const Numeral& item) { return item.exponent.has_value(); };
  if (items.back().exponent && std::ranges::count_if(items, has_exponent) == 1 &&
      std::abs(std::log10(std::abs(readings.back().value / readings[0].value))) > 1.5) {
    std::vector<std::string> each;
    each.reserve(items.size());
    for (const Numeral& item : items)
      each.push_back(fmt::format("{}e{}", item.digits, *items.back().exponent));
    throw refusal(list, "this exponent could be meant for every reading",
                  {replacing(list, fmt::format("[{}]", fmt::join(each, ",")), "if it is")});
  }
  const bool no_exponents = std::ranges::none_of(items, has_exponent);
  if (!has_semicolons &&
      (thousands || (std::ranges::all_of(items, is_whole) && (no_exponents || items.size() == 2))))
    refuse_commas(list, items, readings);
  cursor = end;
  return readings;
}

void refuse_if_thousands(const Cursor& cursor, const Numeral& value, const Numeral& uncertainty) {
  const Spot both{cursor.text, spanning(value.text, uncertainty.text)};
  const auto is_decimal = [](const Numeral& n) {
    return n.text.contains(",") && !may_group_thousands(n.text, ',');
  };
  if ((may_group_thousands(value.text, ',') && !is_decimal(uncertainty)) ||
      (may_group_thousands(uncertainty.text, ',') && !is_decimal(value))) {
    throw refusal(both, "this comma could be decimal, or group thousands",
                  {replacing(both, replaced(both.part, ",", "."), "for decimals"),
                   replacing(both, replaced(both.part, ",", ""), "for thousands")});
  }
}

void refuse_if_ambiguous(const Cursor& cursor, const Numeral& value, const Numeral& uncertainty) {
  refuse_if_thousands(cursor, value, uncertainty);
  const std::string_view both = spanning(value.text, uncertainty.text);
  if (value.exponent || !uncertainty.exponent || !value.column.empty()) return;
  // The exponent may be meant for both where the digits before it would suit the value, and
  // either pair with it too well or make no sense alone.
  const double size = std::abs(value.number(cursor).value);
  const double alone = uncertainty.number(cursor).value;
  const double digits = uncertainty.number(cursor, -*uncertainty.exponent).value;
  const bool paired =
      digits < 1 || (value.decimals() > 0 && value.decimals() == uncertainty.decimals());
  // Nobody writes 6.67 for a value that is known to 2e-11, though 1±1e-9 is a common test.
  const bool is_lopsided = (value.digits.size() >= 3 && value.digits.size() <= 6 &&
                            alone < 1e-5 * std::pow(10.0, -value.decimals())) ||
                           alone < 1e-16 * size;
  const bool is_spelled_out = uncertainty.text.find_first_of("eE") == std::string_view::npos;
  if (digits > 0 && ((digits < size && (paired || alone > size ||
                                        (is_lopsided && (digits != 1 || is_spelled_out)))) ||
                     (value.decimals() > 1 && size > 0 && digits != 1 && alone > 1e4 * size))) {
    const std::string_view unscaled = both.substr(0, both.size() - uncertainty.text.size());
    const Spot spot{cursor.text, both};
    const bool is_concise = unscaled.substr(value.text.size()).contains("(");
    const std::vector fixes{
        replacing(spot,
                  fmt::format("({}{})e{}", unscaled, uncertainty.digits, *uncertainty.exponent),
                  "for both"),
        replacing(spot, fmt::format("{}e0{}", value.text, both.substr(value.text.size())),
                  "for the uncertainty alone")};
    throw refusal(spot, "this exponent could be meant for both numbers",
                  is_concise ? std::vector<Fix>{} : fixes,
                  is_concise ? "put it after the parentheses, as in 1.23(4)e-5" : "");
  }
}

}  // namespace errprop
