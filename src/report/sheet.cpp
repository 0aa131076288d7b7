#include "report/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/number.hpp"
#include "report/quote.hpp"

namespace errprop {

std::string with_unit(const std::string& number, const std::string& unit) {
  return unit.empty() ? number : number + " " + unit;
}

std::string part_name(const Report& report, const Result& result, const InputSummary& input) {
  const auto is_own = [&](const BudgetRow& row) { return &report.inputs[row.input] == &input; };
  const auto is_detached = [&](const InputSummary& other) {
    return other.name.starts_with(input.name + "[");
  };
  return std::ranges::count_if(result.budget, is_own) == 1 &&
                 std::ranges::any_of(report.inputs, is_detached)
             ? std::ranges::find_if(result.budget, is_own)->name
             : input.name;
}

std::vector<Sheet> panels_of(const Sheet& sheet, const std::vector<double>& widths, double page) {
  if (sheet.rows.size() < 2 || std::reduce(widths.begin(), widths.end()) <= page) return {sheet};
  // From the right, so that a wide column of words is left with few others.
  const auto starts_with = [&](std::size_t fold) {
    std::vector<bool> starts(widths.size());
    double used = widths[0];
    for (std::size_t column = widths.size(); --column > 0;) {
      used += widths[column];
      starts[column] = column == 1 || column == fold || used + widths[column - 1] > page;
      if (starts[column]) used = widths[0];
    }
    return starts;
  };
  const std::vector<bool> starts = std::ranges::min(
      {starts_with(sheet.fold), starts_with(0)}, {},
      [](const std::vector<bool>& some) { return std::ranges::count(some, true); });
  std::vector<Sheet> panels;
  for (std::size_t column = 1; column < widths.size(); ++column) {
    if (starts[column]) {
      Sheet& panel = panels.emplace_back(Sheet{.alignment = sheet.alignment.substr(0, 1)});
      for (const auto& row : sheet.rows) panel.rows.push_back({row[0]});
    }
    panels.back().alignment += sheet.alignment[column];
    for (auto&& [to, from] : std::views::zip(panels.back().rows, sheet.rows))
      to.push_back(from[column]);
  }
  const auto is_blank = [](const std::vector<std::string>& row) {
    return std::ranges::all_of(row | std::views::drop(1), &std::string::empty);
  };
  for (Sheet& panel : panels) std::erase_if(panel.rows, is_blank);
  panels.back().notes = sheet.notes;
  return panels;
}

std::pair<std::string, Sheet> target_sheet(const Report& report, const Result& result,
                                           const Style& style) {
  const int digits = std::max(style.digits, 2) + 1;
  Sheet sheet{{{"input", "u now", "u at most"}}, "lrr"};
  for (const auto& [name, u, least] : result.allowances) {
    const auto input = std::ranges::find(report.inputs, name, &InputSummary::name);
    if (input == report.inputs.end()) continue;
    const double place = u > 0 && u < infinity ? last_place(u, digits) : 1;
    const std::string most = significant(std::floor(u / place * (1 + 1e-9)) * place, digits);
    const std::string but = least > 0 ? ", and at least " + significant(least, digits) : "";
    sheet.rows.push_back({part_name(report, result, *input),
                          with_unit(significant(input->u, digits), input->unit),
                          std::isnan(u)   ? "none will do"
                          : std::isinf(u) ? "any"
                                          : with_unit(most, input->unit) + but});
  }
  return {fmt::format("For u({}) = {}, with one input changed at a time:", result.name,
                      with_unit(significant(result.target, digits), result.unit)),
          sheet};
}

Sheet correlation_sheet(const std::vector<std::string>& names, const Matrix& matrix) {
  Sheet sheet{{{"correlation"}}, "l" + std::string(names.size(), 'r')};
  for (std::size_t i = 0; i < names.size(); ++i) {
    sheet.rows[0].push_back(names[i]);
    std::vector<std::string>& row = sheet.rows.emplace_back(1, names[i]);
    for (const double r : matrix[i]) row.push_back(Rounding(1, 1, 4)(r));
  }
  return sheet;
}

Sheet correlation_sheet(const Report& report) {
  constexpr std::size_t most_shown = 12;
  const bool is_linear = report.sampled_correlation.empty() ||
                         std::ranges::all_of(report.results, &Result::linear_holds);
  const Matrix& matrix = is_linear ? report.linear_correlation : report.sampled_correlation;
  if (matrix.empty() || matrix.size() > most_shown) return {};
  std::vector<std::string> names;
  Matrix shown;  // without the comparisons
  for (const auto& [result, row] : std::views::zip(report.results, matrix)) {
    if (result.comparison) continue;
    names.push_back(result.name);
    std::vector<double>& kept = shown.emplace_back();
    for (const auto& [other, r] : std::views::zip(report.results, row)) {
      if (!other.comparison) kept.push_back(r);
    }
  }
  if (names.size() < 2) return {};
  Sheet sheet = correlation_sheet(names, shown);
  if (!is_linear) sheet.rows[0][0] += " (Monte Carlo)";
  return sheet;
}

Sheet fit_sheet(const Report& report, const Fit& fit, const Style& style) {
  std::vector<std::string> names;
  names.reserve(fit.parameters.size());
  for (const Fit::Parameter& parameter : fit.parameters) names.push_back(parameter.name);
  Sheet sheet = correlation_sheet(names, fit.correlation);
  sheet.alignment.insert(1, "l");
  sheet.rows[0][0] = "parameter";
  sheet.rows[0].insert(sheet.rows[0].begin() + 1, "estimate");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Fit::Parameter& parameter = fit.parameters[i];
    sheet.rows[0][i + 2] = fmt::format("r({})", names[i]);
    sheet.rows[i + 1].insert(
        sheet.rows[i + 1].begin() + 1,
        quoted(quotation_of(report, as_result(parameter), style), parameter.unit));
  }
  sheet.notes.emplace_back(
      "data", fmt::format("{} points, {} dof", fit.points, std::round(10 * fit.dof) / 10));
  if (std::isnan(fit.sigma)) {
    sheet.notes.emplace_back("goodness",
                             fmt::format("{} = {}, p = {}", fit.is_of_counts ? "deviance" : "χ²",
                                         significant(fit.chi2, 4), significant(fit.p_value, 2)));
  } else {
    sheet.notes.emplace_back(
        "scatter", fmt::format("{} = {}, estimated from the residuals (maximum likelihood: {})",
                               fit.has_scaled_errors ? "factor on the errors" : "σ",
                               significant(fit.sigma, 3), significant(fit.sigma_ml, 3)));
  }
  if (!fit.odds_from.empty()) {
    sheet.notes.emplace_back(
        "probability",
        fmt::format("{} among the models of {}, by {}{}", significant(fit.probability, 3),
                    fit.column, fit.odds_from == "bic" ? "BIC" : "the Laplace evidence",
                    fit.chosen ? "; the most probable, so other formulas use it" : ""));
  }
  return sheet;
}

}  // namespace errprop
