// The report for a terminal.

#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/number.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "report/terminal.hpp"

namespace errprop {
namespace {

using Ink = Style::Ink;

/// The mean of a posterior is one double, which has the digits for no smaller share of it.
constexpr double finest_posterior = 1e-13;

std::string histogram(const Density& density, const Style& style) {
  constexpr std::size_t bars = 15;
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array marks{"_", ".", ":", "-", "=", "+", "*", "#"};
  std::array<double, bars> heights{};
  for (std::size_t i = 0; i < density.heights.size(); ++i)
    heights[i * bars / density.heights.size()] += density.heights[i];
  const double top = std::ranges::max(heights);
  std::string text;
  for (std::size_t i = 0; i < bars && top > 0; ++i) {
    text +=
        (style.ascii
             ? marks
             : blocks)[static_cast<std::size_t>(std::lround(std::max(heights[i], 0.0) / top * 7))];
  }
  return text;
}

std::string methods_table(const Result& result, double coverage, const Style& style) {
  // One guard digit, so that the methods' differences show.
  const double scale = scale_of_interval(result.best);
  const Rounding rounding =
      Rounding(result.best.value, scale, style.digits, result.best.origin).finer(1);
  Sheet sheet{{{"method", "value", "std. unc.", coverage_name(coverage) + " interval"}}, "llll"};
  const auto add = [&](std::string_view name, const auto& figures, double error = 0) {
    if (!figures) return sheet.rows.push_back({std::string(name), "—", "—", "—"});
    // A method that is wildly off, or the moments of a rare branch, are shown on their own scale.
    constexpr double wild = 1000;
    const bool is_wide =
        figures->u > wild * scale || figures->u > figures->interval.high - figures->interval.low;
    const Rounding moments =
        (is_wide ? Rounding(figures->value, figures->u, style.digits, result.best.origin)
                 : rounding)
            .no_finer_than(error);
    const Rounding ends = figures->interval.high - figures->interval.low > wild * scale
                              ? moments
                              : rounding.no_finer_than(error);
    sheet.rows.push_back({std::string(name), moments.place(figures->value), moments(figures->u),
                          quoted(figures->interval, ends)});
  };
  add("linear", result.linear);
  add("second order", result.second_order);
  if (style.gum_terms && result.second_order) {
    sheet.rows.push_back({"with GUM 5.1.2", rounding.place(result.second_order->value),
                          rounding(result.second_order->u_gum)});
  }
  const auto& sampled = result.monte_carlo;
  if (sampled)
    add("Monte Carlo", sampled,
        std::fmin(sampled->error.interval.low, sampled->error.interval.high) / 3);
  const std::size_t sampled_row = sheet.rows.size() - 1;
  if (sampled &&
      ((result.best.two_sided && !result.conventions_differ) || std::isnan(sampled->u))) {
    const std::vector<std::string> median{
        "  median", rounding.place(sampled->median),
        fmt::format("+{} −{}", rounding(sampled->plus), rounding(sampled->minus))};
    sheet.rows.push_back(median);
  }
  if (sampled && style.budget)
    sheet.rows.push_back({"  shortest", "", "", quoted(sampled->shortest, rounding)});

  const Best& best = result.best;
  const bool has_own_row = best.method == Method::monte_carlo && result.conventions_differ;
  if (has_own_row) {
    sheet.rows.push_back({"quoted", rounding.place(best.value),
                          best.two_sided
                              ? fmt::format("+{} −{}", rounding(best.plus), rounding(best.minus))
                              : rounding(best.u),
                          quoted(best.interval, rounding)});
  }

  std::vector<std::string> lines = aligned(sheet, style);
  const std::size_t best_row = result.best.method == Method::linear         ? 1
                               : result.best.method == Method::second_order ? 2
                               : has_own_row                                ? lines.size() - 1
                                                                            : sampled_row;
  lines[0] = style.paint(Ink::dim, lines[0]);
  lines[best_row] = style.paint(Ink::bold, lines[best_row]);
  if (sampled && style.histogram) lines[sampled_row] += "    " + histogram(sampled->density, style);
  return fmt::format("\n{}\n", fmt::join(lines, "\n"));
}

/// "Variance: x 80%, y 20%."
std::string variance_shares(const Report& report, const Result& result) {
  constexpr std::size_t most_named = 6;
  constexpr double most_by_correlation = 1e4;
  const bool is_sampled = result.best.method == Method::monte_carlo;
  const std::vector<Share> shares = shares_of(report, result);
  if (shares.size() < 2 || !(shares[0].share > 0 && shares[0].share < most_by_correlation))
    return {};
  std::vector<std::string> parts;
  double rest = 0;
  for (const auto& [name, share] : shares) {
    if (parts.size() < most_named) {
      parts.push_back(fmt::format("{} {}", name,
                                  std::abs(share) < 0.005 ? "<1%"
                                  : share > 0.995 && share < 1
                                      ? ">99%"
                                      : fmt::format("{:.0f}%", 100 * share)));
    } else {
      rest += share;
    }
  }
  if (shares.size() > most_named)
    parts.push_back(fmt::format("{} others {:.0f}%", shares.size() - most_named, 100 * rest));
  if (!is_sampled && std::abs(result.correlation_share) >= 0.005)
    parts.push_back(fmt::format("correlations {:.0f}%", 100 * result.correlation_share));
  return fmt::format(" Variance{}: {}.", is_sampled ? " (total Sobol' indices)" : "",
                     fmt::join(parts, ", "));
}

std::string warning_lines(const std::vector<Warning>& warnings, const Style& style) {
  std::string text;
  for (const Warning& warning : warnings) {
    const std::string label = fmt::format("[{}]", code(warning.code));
    std::string lines = wrapped(style.finish(label + " " + warning.message), 2, 4);
    text += lines.replace(2, label.size(), style.paint(Ink::warning, label));
  }
  return text;
}

std::string verdict_lines(const Report& report, const Result& result, const Style& style) {
  const std::string_view verdict =
      !result.monte_carlo   ? "Not checked by Monte Carlo."
      : result.linear_holds ? "Linear propagation holds here."
      : result.moments_hold
          ? "The linear value and u hold here, but the interval is not a normal one."
          : "Linear propagation fails here.";
  std::string lines =
      wrapped(style.finish(fmt::format("{}{}", verdict, variance_shares(report, result))), 2, 2);
  lines.replace(2, verdict.size(),
                style.paint(!result.monte_carlo   ? Ink::dim
                            : result.linear_holds ? Ink::good
                                                  : Ink::warning,
                            verdict));
  if (const std::optional<Average>& average = result.average;
      average && !std::isnan(average->p_value)) {
    lines +=
        wrapped(style.finish(fmt::format(
                    "Its {} terms have χ² = {} on {} dof (p = {}, Birge ratio {}){}.", average->n,
                    significant(average->chi2, 3), average->dof, significant(average->p_value, 2),
                    significant(average->birge, 2),
                    average->tau > 0 ? ", and differ by τ = " + significant(average->tau, 3) : "")),
                2, 2);
  }
  if (result.conventions_differ) {
    lines +=
        wrapped(std::isinf(result.best.dof)
                    ? "The Monte Carlo row draws each t input from its own t (JCGM 101). The "
                      "quoted result draws those as normals."
                    : fmt::format("The quoted interval has one t factor, for the result's {:.0f} "
                                  "dof. The Monte Carlo row has one for each t input (JCGM 101).",
                                  std::floor(result.best.dof + 1e-6)),
                2, 2);
  }
  return "\n" + lines + warning_lines(result.warnings, style);
}

std::string headline(const Report& report, const Result& result, const Style& style) {
  const std::string note = caveat(result, report.coverage);
  return style.paint(Ink::bold,
                     fmt::format("{} = {}", result.name,
                                 quoted(quotation_of(report, result, style), result.unit))) +
         (note.empty() ? "" : "  " + note) + "\n";
}

/// The result once more in the inputs' own units, unless its number is clumsier there.
std::string typed_unit_line(const Report& report, const Result& result, const Style& style) {
  constexpr double handy_decades = 2.6;  // 360° is, and 981 cm/s^2 is not
  const Result other = in_typed_unit(result);
  if (other.unit == result.unit) return {};
  const auto decades = [](const Best& b) {
    return std::abs(std::log10(std::max(std::abs(b.value), b.u)));
  };
  if (result.typed_unit.value().offset == 0 &&
      !(decades(other.best) < std::max(decades(result.best), handy_decades)))
    return {};
  return fmt::format("{:{}} = {}\n", "",
                     std::min(display_width(style.finish(result.name)), page_width / 2),
                     quoted(quotation_of(report, other, style), other.unit));
}

/// How each input was read, unless it is a plain value±u, and what the conditions kept.
std::string assumptions(const Report& report, const Style& style) {
  std::string text;
  for (const InputSummary& input : report.inputs) {
    if (input.reading.empty()) continue;
    const auto [value, origin] = value_of(input);
    std::string line =
        fmt::format("{} = {}: {}", input.name, quoted(value, input.u, input.unit, style, origin),
                    input.reading);
    if (input.posterior_sd > std::abs(origin.high) * finest_posterior) {
      const std::string drawn = quoted(input.posterior_mean, input.posterior_sd, input.unit, style);
      if (drawn != quoted(input.value, input.u, input.unit, style))
        line += "; drawn with mean and sd " + drawn;
    }
    text += wrapped(style.finish(line), 2, 4);
  }
  if (!report.conditions.empty() &&
      (!report.probabilities.empty() || report.results[0].monte_carlo)) {
    text += wrapped(fmt::format("Given {}: {} of the draws are kept.", listed(report.conditions),
                                percent(report.kept_fraction)),
                    2, 4);
  }
  if (report.has_natural_log)
    text += "  log is the natural logarithm; for base 10, write log10 or lg.\n";
  if (!report.bare_angles.empty()) {
    text += wrapped(
        fmt::format("With no unit, {} {} taken in radians; for degrees, add deg.",
                    listed(report.bare_angles), report.bare_angles.size() == 1 ? "is" : "are"),
        2, 4);
  }
  return text.empty() ? text : "\n" + text;
}

std::string batch_line(const std::array<std::string, 6>& cells, const Style& style) {
  constexpr std::array<std::size_t, 6> widths{14, 22, 18, 18, 18, 0};
  std::string line;
  for (std::size_t i = 0, column = 0; i < cells.size(); ++i) {
    line += style.finish(cells[i]);
    line = padded(line, column += widths[i]).append("  ");  // a long cell takes from the next
    column += 2;
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

std::string batch_row(const Report& report, const Result& result, const Style& style) {
  const auto cell = [&](const auto& figures) {
    return figures ? quoted(figures->value, figures->u, "", style, result.best.origin) : "—";
  };
  std::string sampled = cell(result.monte_carlo);
  if (const auto& figures = result.monte_carlo; figures && std::isnan(figures->u)) {
    sampled = quoted(Best{Method::monte_carlo,
                          figures->median,
                          figures->minus + figures->plus,
                          figures->minus,
                          figures->plus,
                          {},
                          true,
                          result.best.origin},
                     "", style);
  }
  return batch_line({result.name, quoted(quotation_of(report, result, style), result.unit),
                     cell(result.linear), cell(result.second_order), sampled,
                     std::string(method_name(result.best.method))},
                    style) +
         "\n" + warning_lines(result.warnings, style);
}

std::string steps_text(const Report& report, const Result& result, const Style& style) {
  std::string text;
  for (const Paragraph& paragraph : steps_of(report, result, style))
    text += laid_out(paragraph, style);
  return text;
}

/// All that stands under a result's first line.
std::string details_of(const Report& report, const Result& result, const Style& style) {
  std::string text;
  const bool is_exact = result.best.u == 0 && result.budget.empty();
  if (!style.quiet) {
    text = typed_unit_line(report, result, style) +
           (is_exact ? warning_lines(result.warnings, style)
                     : methods_table(result, report.coverage, style) +
                           verdict_lines(report, result, style));
  }
  if (style.steps) text += steps_text(report, result, style);
  if (style.budget && !style.quiet && !is_exact) {
    Paragraph model = result.working && !style.steps ? model_lines(*result.working) : Paragraph();
    for (StepLine& line : model) {  // as it was typed, like the names in the table
      for (Notation& side : line.sides) side.text = side.plain;
    }
    text += laid_out(model, style) + laid_out(budget_sheet(report, result, style), style);
  }
  if (result.allowances.empty()) return text;
  const auto [heading, sheet] = target_sheet(report, result, style);
  return text + "\n" + wrapped(heading, 2, 2) + laid_out(sheet, style);
}

std::string result_text(const Report& report, const Result& figure, const Style& style) {
  if (!report.has_values) return steps_text(report, figure, style).substr(1);
  if (figure.comparison) {
    return style.paint(Ink::bold, comparison_sentence(report, figure, style)) + "\n" +
           (style.quiet ? "" : warning_lines(figure.warnings, style)) +
           (style.steps ? steps_text(report, figure, style) : "");
  }
  const Result& result = figure.in_full();
  return is_compact(style) ? batch_row(report, result, style)
                           : headline(report, result, style) + details_of(report, result, style);
}

}  // namespace

bool is_compact(const Style& style) {
  return style.batch && !style.budget && !style.quiet && !style.gum_terms && !style.steps &&
         !style.targets;
}

std::string text_header(const Style& style, double /*coverage*/) {
  if (!is_compact(style)) return {};
  return style.paint(Ink::dim, batch_line({"result", "quote", "linear", "second order",
                                           "Monte Carlo", "verdict"},
                                          style)) +
         "\n";
}

std::string render_text(const Report& report, const Style& style) {
  std::vector<std::string> parts;
  for (const Fit& fit : report.fits) {
    if (style.quiet) break;
    parts.push_back(style.paint(Ink::bold, "Fit of " + fit.model) + "\n" +
                    laid_out(fit_sheet(report, fit, style), style) +
                    warning_lines(fit.warnings, style));
  }
  for (const Result& figure :
       style.quiet&& report.probabilities.empty() ? all_figures(report) : report.results) {
    parts.push_back(result_text(report, figure, style));
  }
  for (const Probability& probability : report.probabilities) {
    parts.push_back(style.paint(Ink::bold, probability.name + " " + quoted(probability, style)) +
                    "\n" + (style.quiet ? "" : warning_lines(probability.warnings, style)));
  }
  if (style.quiet || is_compact(style))
    return style.finish(fmt::to_string(fmt::join(parts, style.steps || style.targets ? "\n" : "")));
  return style.finish(fmt::format("{}{}{}{}", fmt::join(parts, "\n"),
                                  laid_out(correlation_sheet(report), style),
                                  assumptions(report, style), style.batch ? "\n" : ""));
}

}  // namespace errprop
