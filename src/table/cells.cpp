#include "table/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/separated.hpp"

namespace errprop {
namespace {

/// The ten digits that finite differences are sure of, so that an uncertainty of 2 is written 2.
double tidied(double u) {
  static const auto powers = [] {
    std::array<double, 23> exact{1};
    for (std::size_t i = 1; i < exact.size(); ++i) exact[i] = 10 * exact[i - 1];
    return exact;
  }();
  if (!(u > 1e-12 && u < 1e9)) return u;
  const int power = 10 - ((std::ilogb(u) * 1233 + 4096) >> 12) + 1;  // log₁₀2 ≈ 1233/4096
  const double scale = powers[std::min(power, 22)];
  return static_cast<double>(static_cast<std::int64_t>(u * scale + 0.5)) /
         scale;  // NOLINT(bugprone-incorrect-roundings)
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

void ResultCells::add_number(std::string& line, double x) const {
  line += dialect_.separator;
  const std::size_t start = line.size();
  if (!std::isfinite(x)) return (void)line.append(dialect_.separator == ' ' ? "nan" : "");
  append_number(line, x);
  if (dialect_.decimal == '.') return;
  std::replace(&line[start], &line[line.size()], '.', dialect_.decimal);
  if (dialect_.separator == dialect_.decimal) line.insert(start, 1, '"') += '"';
}

void ResultCells::add_linear(std::string& line, double value, double u,
                             std::string_view flag) const {
  add_number(line, value);
  const std::size_t start = line.size();
  add_number(line, tidied(u));
  const std::size_t length = line.size() - start;
  if (kind_ == Kind::two_sided) line.append(line, start, length).append(line, start, length);
  add_text(line, flag);
}

void ResultCells::add_result(std::string& line, const Result& result, std::string_view flag) const {
  const Best& best = result.best;
  add_number(line, best.value);
  add_number(line, tidied(best.u));
  if (kind_ != Kind::symmetric) {
    add_number(line, tidied(best.minus));
    add_number(line, tidied(best.plus));
  }
  add_text(line, flag);
  const auto add_method = [&](const auto& figures) {
    add_number(line, figures ? figures->value : undefined);
    add_number(line, figures ? tidied(figures->u) : undefined);
  };
  if (kind_ != Kind::all_methods) return;
  add_method(result.linear);
  add_method(result.second_order);
  add_method(result.monte_carlo);
}

}  // namespace errprop
