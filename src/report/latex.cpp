// LaTeX that needs only siunitx. It is all ASCII, so any engine compiles it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>

#include "base/number.hpp"
#include "base/tex.hpp"
#include "base/text.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "report/steps.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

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

/// The u of uF only stands in for µ.
std::string with_micro_sign(const std::string& symbol) {
  if (!symbol.starts_with('u') || symbol.size() == 1) return symbol;
  const std::string proper = "μ" + symbol.substr(1);
  return try_unit(proper) ? proper : symbol;
}

std::string unit_of(std::string_view text) {
  std::vector<std::string> factors;
  for (const Unit::Part& part : try_unit(text).value_or(Unit{}).parts) {
    const std::string symbol = with_micro_sign(part.symbol);
    const double power = part.power;
    std::string factor(spelling_in(unit_macros, symbol));
    if (factor.empty())
      factor = to_ascii(symbol) == symbol ? symbol : fmt::format("\\text{{{}}}", tex_text(symbol));
    if (power != 1 && !spelling_in(unit_macros, symbol).empty())  // some end in a superscript
      factor = fmt::format("\\text{{\\si{{{}}}}}", factor);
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

std::string figure_of(const Quotation& quotation, std::string_view unit) {
  const auto& [best, components, coverage, style] = quotation;
  if (components.empty()) return figure_of(best, unit, style);
  const Rounding rounding = rounding_of(quotation);
  std::string text = fmt::format("\\num{{{}}}", rounding.place_mantissa(best.value));
  for (const auto& [label, u] : components)
    text +=
        fmt::format(R"( \pm \num{{{}}}\,\textrm{{({})}})", rounding.mantissa(u), tex_text(label));
  if (rounding.exponent() != 0 || !unit.empty()) text = fmt::format("({})", text);
  if (rounding.exponent() != 0) text += fmt::format(" \\times 10^{{{}}}", rounding.exponent());
  return unit.empty() ? text : fmt::format("{}\\,\\si{{{}}}", text, unit_of(unit));
}

// Sizes in points, for small type on the page of an article.
constexpr double page_width = 345;
constexpr double widest_cell = 120;
constexpr double column_gap = 8;
/// A table can't run on to the next page.
constexpr std::size_t most_rows = 20;

/// No less than the text takes.
double width_of(std::string_view text) {
  constexpr double narrow = 4.4;
  constexpr double wide = 7.4;
  double width = read_number(text) && text.contains('e') ? 2 * wide : 0;
  for (const char c : to_ascii(text))
    width += (c >= 'A' && c <= 'Z') || "mw%+<>&#@="sv.contains(c) ? wide : narrow;
  return width;
}

/// With places to break in any word that is too long for a cell.
std::string breakable(std::string_view text) {
  constexpr std::size_t longest_word = 12;
  std::string result;
  while (!text.empty()) {
    std::size_t length = std::min(text.find(' '), text.size() - 1) + 1;
    const bool is_long = width_of(text.substr(0, length)) > widest_cell;
    if (is_long) length = 0;
    while (is_long && length < longest_word) length += character_length(text.substr(length));
    result += tex_text(text.substr(0, length)) + (is_long ? "\\allowbreak{}" : "");
    text.remove_prefix(length);
  }
  return result;
}

std::string cell_of(const std::string& text, double room) {
  if (width_of(text) > room)
    return fmt::format(R"(\parbox[t]{{{:.0f}pt}}{{\raggedright {}\strut}})", room, breakable(text));
  const std::size_t space = std::min(text.find(' '), text.size());
  const std::string number = text.substr(0, space);
  const std::string unit = text.substr(std::min(space + 1, text.size()));
  if (!read_number(number) || (!unit.empty() && !try_unit(unit)))
    return text.starts_with("√")
               ? fmt::format("$\\sqrt{{{}}}$", tex_text(text.substr("√"sv.size())))
               : tex_text(text);
  return unit.empty() ? fmt::format("\\num{{{}}}", number)
                      : fmt::format("\\SI{{{}}}{{{}}}", number, unit_of(unit));
}

std::string flush_left(const std::vector<std::string>& lines, std::string_view gap = "") {
  if (lines.empty()) return {};
  return fmt::format("\\begin{{flushleft}}\n{}\n\\end{{flushleft}}\n\n",
                     fmt::join(lines, fmt::format(" \\\\{}\n", gap)));
}

std::vector<double> widths_of(const Sheet& sheet) {
  std::vector<double> widths(sheet.alignment.size());
  for (const auto& row : sheet.rows) {
    for (auto&& [width, cell] : std::views::zip(widths, row))
      width = std::max(width, std::min(width_of(cell), widest_cell) + column_gap);
  }
  return widths;
}

std::string tabular_of(const Sheet& panel) {
  // Columns of words share what room is left.
  const std::vector<double> widths = widths_of(panel);
  const auto wordy = std::ranges::count(widths, widest_cell + column_gap);
  const double room =
      widest_cell + std::max(page_width - std::reduce(widths.begin(), widths.end()), 0.0) /
                        static_cast<double>(std::max(wordy, 1Z));
  const auto line_of = [&](const std::vector<std::string>& row) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (const std::string& cell : row) cells.push_back(cell_of(cell, room));
    const std::string name = row[0].substr(0, row[0].find('['));
    if (&row != panel.rows.data() && is_name(name) && name != "correlations" &&
        width_of(row[0]) <= widest_cell)
      cells[0] = fmt::format("${}${}", tex_name(name), tex_text(row[0].substr(name.size())));
    return fmt::format("{} \\\\\n", fmt::join(cells, " & "));
  };
  std::string text;
  for (const auto& rows : panel.rows | std::views::drop(1) | std::views::chunk(most_rows)) {
    text += fmt::format(
        "\\begin{{flushleft}}\\footnotesize\\setlength{{\\tabcolsep}}{{{}pt}}\n"
        "\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n",
        column_gap / 2, panel.alignment, line_of(panel.rows[0]));
    for (const auto& row : rows) text += line_of(row);
    text += "\\hline\n\\end{tabular}\n\\end{flushleft}\n\n";
  }
  return text;
}

std::string table_of(const Sheet& sheet) {
  std::string text;
  for (const Sheet& panel : panels_of(sheet, widths_of(sheet), page_width))
    text += tabular_of(panel);
  std::vector<std::string> notes;
  notes.reserve(sheet.notes.size());
  for (const auto& [label, note] : sheet.notes)
    notes.push_back(fmt::format("{}: {}", label, breakable(note)));
  return text + flush_left(notes);
}

std::string paragraph_of(const Paragraph& paragraph) {
  std::vector<std::string> lines;
  for (const StepLine& line : paragraph)
    lines.push_back(line.sides.empty() ? tex_text(line.remark)
                                       : fmt::format("$\\displaystyle {}$", latex_of(line)));
  return flush_left(lines, "[1ex]");
}

/// `name = rest`, or where a formula is too long for one piece, text that may break.
std::string line_of(std::string_view name, const std::string& math, std::string_view words) {
  constexpr std::size_t longest_name = 24;
  const std::string end = words.empty() ? "" : " " + breakable(words);
  if (display_width(name) <= longest_name)
    return fmt::format("${}{}${}\n\n", tex_name(name), math, end);
  return flush_left({fmt::format("\\texttt{{{}}}{}{}", breakable(name),
                                 math.empty() ? "" : fmt::format(" ${{}}{}$", math), end)});
}

std::string result_of(const Report& report, const Result& result, const Style& style) {
  std::string text;
  if (result.comparison) {
    text = flush_left({breakable(comparison_sentence(report, result, style))});
    if (!style.steps) return text;
  } else if (report.has_values) {
    const Quotation quotation = quotation_of(report, result, style);
    text = line_of(result.name, " = " + figure_of(quotation, result.unit),
                   trim(quotation.coverage + " " + caveat(result, report.coverage)));
  }
  if (style.steps) {
    for (const Paragraph& paragraph : steps_of(report, result, style))
      text += paragraph_of(paragraph);
  } else if (result.working) {
    text += paragraph_of(model_lines(*result.working));
  }
  if (style.budget && report.has_values) text += table_of(budget_sheet(report, result, style));
  if (result.allowances.empty()) return text;
  const auto [heading, sheet] = target_sheet(report, result, style);
  return text + flush_left({breakable(heading)}) + table_of(sheet);
}

}  // namespace

std::string render_latex(const Report& report, const Style& style) {
  std::string text;
  for (const Fit& fit : report.fits)
    text += flush_left({fmt::format("Fit of \\texttt{{{}}}:", breakable(fit.model))}) +
            table_of(fit_sheet(report, fit, style));
  for (const Result& result : report.results) text += result_of(report, result, style);
  for (const Probability& probability : report.probabilities)
    text += line_of(probability.name, "", quoted(probability, style));
  if (style.budget) text += table_of(correlation_sheet(report));
  if (!style.batch) text.pop_back();
  return text;
}

}  // namespace errprop
