#include "table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/number.hpp"
#include "report/rounding.hpp"
#include "report/separated.hpp"

namespace errprop {
namespace {

/// An uncertainty to the ten or eleven digits that finite differences are sure of, so that 2 is
/// written 2. Whole-number arithmetic is also twice as quick as the shortest form of a double.
void append_uncertainty(std::string& line, double u) {
  static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (u < 0) line += '-';
  u = std::abs(u);
  if (!(u >= 1e-4 && u < 1e9)) {
    std::array<char, 24> text{};
    line.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), u,
                                           std::chars_format::general, 10)
                                 .ptr);
    return;
  }
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(u) >> 52) - 1023;
  auto decimals = static_cast<std::size_t>(9 - ((exponent * 1233) >> 12));  // log₁₀2 ≈ 1233/4096
  auto whole = static_cast<std::uint64_t>(std::llrint(u * powers[decimals]));
  for (; decimals > 0 && whole % 10 == 0; whole /= 10) --decimals;
  const fmt::format_int digits(whole);
  const std::size_t after = std::min(decimals, digits.size());
  line.append(digits.data(), digits.size() - after);
  if (after == digits.size()) line += '0';
  if (decimals > 0)
    line.append(".0000", 1 + decimals - after).append(digits.data() + digits.size() - after, after);
}

std::string flag_of(const RowResult& result, bool names_method) {
  std::string flag =
      names_method && result.method != Method::linear ? std::string(code(result.method)) : "";
  const auto add = [&](const std::string& word) {
    flag += (flag.empty() || word.empty() ? "" : " ") + word;
  };
  add(result.warnings.text());
  if (result.outside_domain > 0) add("outside=" + percent(result.outside_domain));
  if (result.is_median) add("median");
  return flag;
}

}  // namespace

ResultCells::ResultCells(const Options& options, bool is_probability, const Dialect& dialect)
    : has_sides_(options.samples_wanted() && !is_probability),
      has_methods_(options.all_methods && !is_probability),
      names_method_(options.method == Method::automatic && !is_probability),
      dialect_(dialect) {}

std::vector<std::string> ResultCells::names(const std::string& result) const {
  std::vector<std::string> names{"", "_err", "_flag"};
  if (has_sides_) names.insert(names.end() - 1, {"_err_minus", "_err_plus"});
  if (has_methods_)
    names.insert(names.end(),
                 {"_linear", "_linear_err", "_second", "_second_err", "_mc", "_mc_err"});
  for (std::string& name : names) name.insert(0, result);
  return names;
}

void ResultCells::add_text(std::string& line, std::string_view text) const {
  line += dialect_.separator;
  if (dialect_.separator != ' ') {
    if (!text.empty()) line += text_cell(text, dialect_.separator);
    return;
  }
  // Where spaces separate cells, a cell is one word, and never none.
  std::string word = text.empty() ? "-" : text_cell(text, '\n');
  std::ranges::replace(word, ' ', '+');
  line += word;
}

void ResultCells::add_key(std::string& line, const std::string& text) const {
  const bool is_number = cell_number(text, dialect_).kind == CellNumber::Kind::number &&
                         !text.contains(dialect_.separator);
  is_number ? (void)(line += dialect_.separator).append(text) : add_text(line, text);
}

void ResultCells::add_number(std::string& line, double x, bool is_uncertainty) const {
  line += dialect_.separator;
  const std::size_t start = line.size();
  if (!std::isfinite(x)) return (void)line.append(dialect_.separator == ' ' ? "nan" : "");
  is_uncertainty ? append_uncertainty(line, x) : append_number(line, x);
  if (dialect_.decimal != '.') localise(line, start);
}

void ResultCells::add_value(std::string& line, const RowMethods::Figures& figures) const {
  const auto [value, u, remainder] = figures;
  if (remainder == 0 || !(u > 0)) return add_number(line, value);
  const std::size_t start = (line += dialect_.separator).size();
  line += full_text(0, u, {value, remainder});
  if (dialect_.decimal != '.') localise(line, start);
}

void ResultCells::localise(std::string& line, std::size_t start) const {
  std::replace(&line[start], &line[line.size()], '.', dialect_.decimal);
  if (dialect_.separator == dialect_.decimal) line.insert(start, 1, '"') += '"';
}

void ResultCells::add_parts(std::string& line, const ResultColumn& column, std::size_t row) const {
  for (const PartColumn& part : column.parts) add_number(line, part.rows[row], true);
}

Titles titles_of(const std::vector<ResultColumn>& columns, std::set<std::string> taken,
                 const Options& options, const Dialect& dialect, bool has_units_row) {
  Titles titles;
  const ResultCells text(options, false, dialect);
  const auto add = [&](const std::string& name, const std::string& unit,
                       const std::string& result) {
    if (!taken.insert(name).second)
      throw Error(fmt::format("the output would have two columns named {}", name),
                  fmt::format("give the result {} another name", result));
    const char* gap = dialect.separator == ' ' ? "" : " ";
    text.add_text(titles.names,
                  unit.empty() || has_units_row ? name : fmt::format("{}{}({})", name, gap, unit));
    text.add_text(titles.units, unit);
  };
  for (const ResultColumn& column : columns) {
    for (const std::string& name :
         ResultCells(options, column.is_probability, dialect).names(column.name))
      add(name, name == column.name + "_flag" ? "" : column.unit, column.name);
  }
  for (const ResultColumn& column : columns) {
    for (const PartColumn& part : column.parts)
      add(part.name, part.has_unit ? column.unit : "", column.name);
  }
  return titles;
}

void ResultCells::add_row(std::string& line, const ResultColumn& column, std::size_t row,
                          const std::string* cause) const {
  const RowResult& result = column.rows[row];
  add_value(line, {result.value, result.u, result.remainder});
  const std::size_t start = line.size();
  add_number(line, result.u, true);
  const std::size_t length = line.size() - start;
  for (const double side : {result.minus, result.plus}) {
    if (has_sides_)
      side == result.u ? (void)line.append(line, start, length) : add_number(line, side, true);
  }

  if (cause != nullptr) {
    add_text(line, "failed: " + *cause);
  } else if (result.warnings.empty() && (!names_method_ || result.method == Method::linear)) {
    add_text(line, {});
  } else {
    add_text(line, flag_of(result, names_method_));
  }
  if (!has_methods_) return;
  const auto& [linear, second_order, monte_carlo] = column.methods[row];
  for (const RowMethods::Figures& figures : {linear, second_order, monte_carlo}) {
    add_value(line, figures);
    add_number(line, figures.u, true);
  }
}

void ResultCells::store(const PlainRows& plain, const ResultColumn& others,
                        std::span<AddedColumn> columns, std::size_t first) const {
  auto next = columns.begin();
  const auto take = [&] { return next++->numbers.data() + first; };
  const auto fill = [&](const simd::Array& plain_numbers, double RowResult::* field) {
    double* numbers = take();
    std::copy_n(plain_numbers.data(), plain.values.size(), numbers);
    for (std::size_t i = 0; i < others.rows.size(); ++i)
      numbers[plain.row_of_other(i)] = others.rows[i].*field;
  };
  fill(plain.values, &RowResult::value);
  fill(plain.us, &RowResult::u);
  if (has_sides_) fill(plain.us, &RowResult::minus);
  if (has_sides_) fill(plain.us, &RowResult::plus);

  auto& flags = next++->flags;
  auto failure = others.failures.begin();
  for (std::size_t i = 0; i < others.rows.size(); ++i) {
    const RowResult& result = others.rows[i];
    const std::size_t row = first + plain.row_of_other(i);
    if (failure != others.failures.end() && failure->row == i) {
      flags.emplace_back(row, "failed: " + failure++->cause);
    } else if (!result.warnings.empty() || (names_method_ && result.method != Method::linear)) {
      flags.emplace_back(row, flag_of(result, names_method_));
    }
  }
  if (!has_methods_) return;
  for (const auto method :
       {&RowMethods::linear, &RowMethods::second_order, &RowMethods::monte_carlo}) {
    std::ranges::transform(others.methods, take(),
                           [&](const RowMethods& row) { return (row.*method).value; });
    std::ranges::transform(others.methods, take(),
                           [&](const RowMethods& row) { return (row.*method).u; });
  }
}

}  // namespace errprop
