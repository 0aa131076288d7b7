#include "table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "report/separated.hpp"

namespace errprop {
namespace {

/// An uncertainty to the ten or eleven digits that finite differences are sure of, so that 2 is
/// written 2. Whole-number arithmetic is also twice as quick as the shortest form of a double.
void append_uncertainty(std::string& line, double u) {
  static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (!(u >= 1e-4 && u < 1e9)) return (void)fmt::format_to(std::back_inserter(line), "{:.10g}", u);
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

}  // namespace

std::vector<std::string> ResultCells::names(const std::string& result) const {
  std::vector<std::string> names{"", "_err", "_flag"};
  if (kind_ != Kind::symmetric) names.insert(names.end() - 1, {"_err_minus", "_err_plus"});
  if (kind_ == Kind::all_methods)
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

void ResultCells::add_number(std::string& line, double x, bool is_uncertainty) const {
  line += dialect_.separator;
  const std::size_t start = line.size();
  if (!std::isfinite(x)) return (void)line.append(dialect_.separator == ' ' ? "nan" : "");
  is_uncertainty ? append_uncertainty(line, x) : append_number(line, x);
  if (dialect_.decimal == '.') return;
  std::replace(&line[start], &line[line.size()], '.', dialect_.decimal);
  if (dialect_.separator == dialect_.decimal) line.insert(start, 1, '"') += '"';
}

void ResultCells::add_linear(std::string& line, double value, double u,
                             std::string_view flag) const {
  add_number(line, value);
  const std::size_t start = line.size();
  add_number(line, u, true);
  const std::size_t length = line.size() - start;
  if (kind_ == Kind::two_sided) line.append(line, start, length).append(line, start, length);
  add_text(line, flag);
}

void ResultCells::add_result(std::string& line, const Result& result, std::string_view flag) const {
  const Best& best = result.best;
  add_number(line, best.value);
  add_number(line, best.u, true);
  if (kind_ != Kind::symmetric) {
    add_number(line, best.minus, true);
    add_number(line, best.plus, true);
  }
  add_text(line, flag);
  const auto add_method = [&](const auto& figures) {
    add_number(line, figures ? figures->value : undefined);
    add_number(line, figures ? figures->u : undefined, true);
  };
  if (kind_ != Kind::all_methods) return;
  add_method(result.linear);
  add_method(result.second_order);
  add_method(result.monte_carlo);
}

}  // namespace errprop
