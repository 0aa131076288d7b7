#include <fmt/format.h>

#include "base/text.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "report/steps.hpp"

namespace errprop {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if ("\\`*_[]<>|&~$^"sv.contains({&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

std::string row_of(const std::vector<std::string>& cells, const Style& style) {
  std::string line = "|";
  for (const std::string& cell : cells) line += fmt::format(" {} |", escaped(style.finish(cell)));
  return line + '\n';
}

std::string heading_of(const std::vector<std::string>& cells, std::string_view alignment,
                       const Style& style) {
  std::string lines = row_of(cells, style) + '|';
  for (const char side : alignment) lines += side == 'r' ? "--:|" : "---|";
  return lines + '\n';
}

std::string table_of(const Sheet& sheet, const Style& style) {
  std::string text;
  if (sheet.rows.size() > 1) text = '\n' + heading_of(sheet.rows[0], sheet.alignment, style);
  for (std::size_t i = 1; i < sheet.rows.size(); ++i) text += row_of(sheet.rows[i], style);
  if (!sheet.notes.empty()) text += '\n';
  for (const auto& [label, note] : sheet.notes)
    text += fmt::format("- {}: {}\n", label, escaped(style.finish(note)));
  return text;
}

std::string results_heading(const Style& style, double coverage) {
  return heading_of(
      {"result", "value", coverage_name(coverage) + " interval", "method", "warnings"}, "lllll",
      style);
}

/// Whether the results of many reports run on as one table.
bool is_one_table(const Style& style) {
  return style.batch && !style.budget && !style.steps && !style.targets;
}

/// Each line as display math, which GitHub, Jupyter and pandoc all set.
std::string paragraph_of(const Paragraph& paragraph, const Style& style) {
  std::string text;
  for (const StepLine& line : paragraph) {
    text += line.sides.empty() ? fmt::format("\n{}\n", escaped(style.finish(line.remark)))
                               : fmt::format("\n$${}$$\n", latex_of(line));
  }
  return text;
}

std::string details_of(const Report& report, const Result& result, const Style& style) {
  const auto line = [&](const std::string& words) {
    return fmt::format("\n{}\n", escaped(style.finish(words)));
  };
  std::string text = result.comparison ? line(comparison_sentence(report, result, style)) : "";
  for (const Paragraph& paragraph :
       style.steps ? steps_of(report, result, style) : std::vector<Paragraph>())
    text += paragraph_of(paragraph, style);
  if (style.budget && report.has_values && !result.comparison) {
    text += line(fmt::format("Budget of {}:", result.name));
    if (result.working && !style.steps) text += paragraph_of(model_lines(*result.working), style);
    text += table_of(budget_sheet(report, result, style), style);
  }
  if (result.allowances.empty()) return text;
  const auto [heading, sheet] = target_sheet(report, result, style);
  return text + line(heading) + table_of(sheet, style);
}

}  // namespace

std::string markdown_header(const Style& style, double coverage) {
  return is_one_table(style) ? results_heading(style, coverage) : "";
}

std::string render_markdown(const Report& report, const Style& style) {
  std::string text =
      is_one_table(style) || !report.has_values ? "" : results_heading(style, report.coverage);
  const std::vector<Result> figures =
      report.has_values ? all_figures(report) : std::vector<Result>();
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Result& figure = figures[i];
    const std::size_t first_probability = figures.size() - report.probabilities.size();
    std::string value = i < first_probability
                            ? quoted(quotation_of(report, figure, style), figure.unit) + " " +
                                  caveat(figure, report.coverage)
                            : quoted(report.probabilities[i - first_probability], style);
    if (value.starts_with("= ")) value.erase(0, 2);
    const double scale = scale_of_interval(figure.best);
    text += row_of({figure.name, std::string(trim(value)),
                    quoted(figure.best.interval, scale < figure.best.u
                                                     ? Rounding(figure.best.value, scale,
                                                                style.digits, figure.best.origin)
                                                     : rounding_of(figure.best, style.digits)),
                    std::string(method_name(figure.best.method)), codes_of(figure.warnings)},
                   style);
  }
  if (is_one_table(style)) return text;
  for (const Fit& fit : report.fits) {
    text += fmt::format("\nFit of {}:\n{}", escaped(style.finish(fit.model)),
                        table_of(fit_sheet(report, fit, style), style));
  }
  for (const Result& result : report.results) text += details_of(report, result, style);
  return text + table_of(correlation_sheet(report), style) + (style.batch ? "\n" : "");
}

}  // namespace errprop
