// LaTeX that needs only siunitx. It is all ASCII, so any engine compiles it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <span>
#include "base/number.hpp"
#include "base/text.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

/// Those that are set in math mode.
constexpr Spelling symbols[] = {{"α", "\\alpha"},   {"β", "\\beta"},    {"γ", "\\gamma"},
                                {"δ", "\\delta"},   {"ε", "\\epsilon"}, {"ζ", "\\zeta"},
                                {"η", "\\eta"},     {"θ", "\\theta"},   {"ι", "\\iota"},
                                {"κ", "\\kappa"},   {"λ", "\\lambda"},  {"μ", "\\mu"},
                                {"ν", "\\nu"},      {"ξ", "\\xi"},      {"π", "\\pi"},
                                {"ρ", "\\rho"},     {"σ", "\\sigma"},   {"τ", "\\tau"},
                                {"υ", "\\upsilon"}, {"φ", "\\varphi"},  {"ϕ", "\\phi"},
                                {"χ", "\\chi"},     {"ψ", "\\psi"},     {"ω", "\\omega"},
                                {"Γ", "\\Gamma"},   {"Δ", "\\Delta"},   {"Θ", "\\Theta"},
                                {"Λ", "\\Lambda"},  {"Ξ", "\\Xi"},      {"Π", "\\Pi"},
                                {"Σ", "\\Sigma"},   {"Φ", "\\Phi"},     {"Ψ", "\\Psi"},
                                {"Ω", "\\Omega"},   {"±", "\\pm"},      {"−", "-"},
                                {"-", "-"},         {"×", "\\times"},   {"·", "\\cdot"},
                                {"÷", "\\div"},     {"²", "{}^2"},      {"³", "{}^3"},
                                {"°", "{}^\\circ"}, {"∞", "\\infty"},   {"…", "\\ldots"},
                                {"≤", "\\le"},      {"≥", "\\ge"},      {"<", "<"},
                                {">", ">"},         {"|", "|"},         {"\\", "\\backslash"},
                                {"~", "\\sim"},     {"*", "*"},         {"[", "["},
                                {"]", "]"}};

constexpr Spelling text_commands[] = {{"^", "\\textasciicircum{}"}, {"—", "---"}, {"Å", "\\AA{}"}};

constexpr Spelling unit_macros[] = {
    {"%", "\\percent"},        {"wt%", "wt\\percent"},   {"vol%", "vol\\percent"},
    {"deg", "\\degree"},       {"°", "\\degree"},        {"degC", "\\degreeCelsius"},
    {"°C", "\\degreeCelsius"}, {"℃", "\\degreeCelsius"}, {"deltaC", "\\degreeCelsius"},
    {"degF", "{}^{\\circ}F"},  {"°F", "{}^{\\circ}F"},   {"℉", "{}^{\\circ}F"},
    {"deltaF", "{}^{\\circ}F"}};

std::string_view spelling_in(std::span<const Spelling> table, std::string_view text) {
  const auto found = std::ranges::find(table, text, &Spelling::first);
  return found == table.end() ? std::string_view{} : found->second;
}

/// Any text, to be set as it is.
std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = text.substr(0, character_length(text));
    text.remove_prefix(character.size());
    if (const auto symbol = spelling_in(symbols, character); !symbol.empty()) {
      result += fmt::format("\\ensuremath{{{}}}", symbol);
    } else if (const auto command = spelling_in(text_commands, character); !command.empty()) {
      result += command;
    } else if (character.size() > 1) {
      result += escaped(to_ascii(character));
    } else {
      (result += "#$%&_{}"sv.contains(character) ? "\\" : "") += character;
    }
  }
  return result;
}

/// In math mode: a name as a symbol, with its subscript, and a formula as the text that it is.
std::string symbol_of(std::string_view name) {
  const auto letters = [](std::string_view part) {
    const std::string_view greek = spelling_in(symbols, part);
    return !greek.empty()     ? std::string(greek)
           : part.size() == 1 ? std::string(part)
                              : fmt::format("\\textrm{{{}}}", escaped(part));
  };
  const std::size_t bar = name.find('_');
  if (!is_name(name) || bar == 0 || bar == name.size() - 1)
    return fmt::format("\\texttt{{{}}}", escaped(name));
  if (bar == std::string_view::npos) return letters(name);
  return fmt::format("{}_{{{}}}", letters(name.substr(0, bar)), letters(name.substr(bar + 1)));
}

std::string unit_of(std::string_view text) {
  std::vector<std::string> factors;
  for (const Unit::Part& part : try_unit(text).value_or(Unit{}).parts) {
    const std::string& symbol = part.symbol;
    const double power = part.power;
    std::string factor(spelling_in(unit_macros, symbol));
    if (factor.empty())
      factor = to_ascii(symbol) == symbol ? symbol : fmt::format("\\text{{{}}}", escaped(symbol));
    factors.push_back(power == 1 ? factor : fmt::format("{}^{{{:.4g}}}", factor, power));
  }
  return fmt::to_string(fmt::join(factors, "."));
}

std::string figure_of(const Best& best, std::string_view unit, const Style& style) {
  const Rounding rounding = rounding_of(best, style.digits);
  if (best.is_multimodal) {
    const std::string ends = fmt::format("{{{}}}{{{}}}", rounding.place(best.interval.low),
                                         rounding.place(best.interval.high));
    return unit.empty() ? "\\numrange" + ends
                        : fmt::format("\\SIrange{}{{{}}}", ends, unit_of(unit));
  }
  const std::string value = rounding.place_mantissa(best.value);
  if (best.two_sided && best.u != 0) {
    std::string text = fmt::format(R"(\num{{{}}}^{{+\num{{{}}}}}_{{-\num{{{}}}}})", value,
                                   rounding.mantissa(best.plus), rounding.mantissa(best.minus));
    if (rounding.exponent() != 0)
      text = fmt::format("({}) \\times 10^{{{}}}", text, rounding.exponent());
    return unit.empty() ? text : fmt::format("{}\\,\\si{{{}}}", text, unit_of(unit));
  }
  const std::string number =
      best.u == 0
          ? rounding(best.value)
          : fmt::format("{} \\pm {}{}", value, rounding.mantissa(best.u), rounding.suffix());
  const char* option = best.u == 0 || style.concise ? "" : "[separate-uncertainty]";
  return unit.empty() ? fmt::format("\\num{}{{{}}}", option, number)
                      : fmt::format("\\SI{}{{{}}}{{{}}}", option, number, unit_of(unit));
}

std::string table_of(const Sheet& sheet) {
  std::string text;
  if (sheet.rows.size() > 1) {
    text = fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n", sheet.alignment);
    for (const auto& row : sheet.rows) {
      std::vector<std::string> cells;
      cells.reserve(row.size());
      for (const std::string& cell : row)
        cells.push_back(read_number(cell) ? fmt::format("\\num{{{}}}", cell) : escaped(cell));
      text += fmt::format("{} \\\\\n{}", fmt::join(cells, " & "),
                          &row == sheet.rows.data() ? "\\hline\n" : "");
    }
    text += "\\hline\n\\end{tabular}\n\n";
  }
  for (const auto& [label, note] : sheet.notes)
    text += fmt::format("{}: {}\n\n", label, escaped(note));
  return text;
}

}  // namespace

std::string render_latex(const Report& report, const Style& style) {
  std::string text;
  for (const Fit& fit : report.fits)
    text +=
        fmt::format("Fit of ${}$:\n\n{}", symbol_of(fit.model), table_of(fit_sheet(fit, style)));
  for (const Result& result : report.results) {
    const std::string note = caveat(result, report.coverage);
    text += fmt::format("${} = {}${}\n\n", symbol_of(result.name),
                        figure_of(result.in_full().best, result.unit, style),
                        note.empty() ? "" : " " + escaped(note));
    if (style.budget) text += table_of(budget_sheet(report, result, style));
  }
  for (const Probability& probability : report.probabilities) {
    text += fmt::format("${}$ {}\n\n", symbol_of(probability.name),
                        escaped(quoted(probability, style)));
  }
  if (style.budget) text += table_of(correlation_sheet(report));
  if (!style.batch) text.pop_back();
  return text;
}

}  // namespace errprop
