#include "report/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include "base/number.hpp"
#include "distribution/tails.hpp"
#include "errprop/errprop.hpp"
#include "report/quote.hpp"

namespace errprop {
namespace {

std::string share_text(double share) {
  return std::isnan(share) ? "—" : Rounding(1, 1, 2)(100 * share) + "%";
}

std::string dof_text(double dof) {
  return std::isinf(dof)          ? "∞"
         : dof == std::round(dof) ? fmt::format("{}", dof)
                                  : fmt::format("{:.1f}", dof);
}

std::string with_unit(const std::string& number, const std::string& unit) {
  return unit.empty() ? number : number + " " + unit;
}

/// The shares in the table are the linear method's, which is not the one that is quoted.
void add_sobol(Sheet& sheet, const Report& report, const Result& result) {
  *std::ranges::find(sheet.rows[0], "share") = "linear share";
  std::vector<std::string> parts;
  for (const auto& [name, share] : shares_of(report, result))
    parts.push_back(name + " " + share_text(share));
  if (!parts.empty())
    sheet.notes.emplace_back("Sobol' totals", fmt::to_string(fmt::join(parts, ", ")));
}

void add_totals(Sheet& sheet, const Report& report, const Result& result, const Linear& linear,
                int digits) {
  const auto figure = [&](double x) { return with_unit(significant(x, digits + 1), result.unit); };
  sheet.notes.emplace_back(
      "combined", fmt::format("u = {} (linear), {} dof", figure(linear.u), dof_text(linear.dof)));
  if (result.second_order && result.second_order_share >= 5e-4) {
    sheet.notes.emplace_back(
        "second order",
        fmt::format("u = {}; its terms are {} of that variance", figure(result.second_order->u),
                    share_text(result.second_order_share)));
  }
  // With few dof, a fixed k covers less than it would of a normal.
  const bool covers = std::abs(coverage_factor(report.coverage, linear.dof) / linear.k - 1) < 0.005;
  sheet.notes.emplace_back(
      "expanded", fmt::format("U = {} (k = {:.3g}{})", figure(linear.k * linear.u), linear.k,
                              covers ? ", " + coverage_name(report.coverage) : ""));
  if (!std::isnan(linear.worst_case))
    sheet.notes.emplace_back("worst case",
                             figure(linear.worst_case) + ", with each input off by its whole ±");
  if (const auto& check = result.jcgm101) {
    sheet.notes.emplace_back(
        "JCGM 101 check", fmt::format("{}: d_low = {}, d_high = {}, tolerance {}",
                                      check->validated ? "linear interval validated"
                                                       : "linear interval not validated",
                                      significant(check->d_low, 2), significant(check->d_high, 2),
                                      significant(check->delta, 1)));
  }
}

}  // namespace

Sheet budget_sheet(const Report& report, const Result& result, const Style& style) {
  const int digits = std::max(style.digits, 2);
  Sheet sheet{{{"input", "value", "distribution", "std. unc.", "sensitivity", "contribution", "dof",
                "share", "2nd order"}},
              "lrlrrrrrr"};
  for (const BudgetRow& row : result.budget) {
    const InputSummary& input = report.inputs[row.input];
    const auto [from_origin, origin] = value_of(input);
    const std::string value = fmt::format("{:.12g}", input.value);
    const bool is_of_rows = std::isnan(input.value);
    const std::string rounded =
        is_of_rows ? "" : Rounding(from_origin, input.u, digits + 1, origin).place(from_origin);
    const bool is_short = value.size() <= rounded.size() &&
                          std::abs(input.value - read_number(value).value_or(0)) < input.u / 100;
    sheet.rows.push_back(
        {row.name, is_of_rows ? "" : with_unit(is_short ? value : rounded, input.unit),
         row.distribution, is_of_rows ? "" : with_unit(significant(row.u, digits + 1), input.unit),
         is_of_rows ? "" : significant(row.sensitivity, digits + 2),
         significant(row.contribution, digits + 1), dof_text(row.dof), share_text(row.share),
         result.second_order ? share_text(row.second_order_share) : "—"});
  }
  if (result.correlation_share != 0)
    sheet.rows.push_back(
        {"correlations", "", "", "", "", "", "", share_text(result.correlation_share), ""});
  if (result.best.method == Method::monte_carlo) add_sobol(sheet, report, result);
  if (result.linear) {
    add_totals(sheet, report, result, *result.linear, digits);
  } else {
    sheet.notes.emplace_back("no budget", "the formula has no slopes at the stated inputs");
  }
  sheet.notes.emplace_back("run", result.monte_carlo
                                      ? fmt::format("errprop {}, seed {}, {} draws", version(),
                                                    report.seed, result.monte_carlo->samples)
                                      : fmt::format("errprop {}, no draws", version()));
  return sheet;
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
  names.reserve(matrix.size());
  for (const Result& result : report.results) names.push_back(result.name);
  Sheet sheet = correlation_sheet(names, matrix);
  if (!is_linear) sheet.rows[0][0] += " (Monte Carlo)";
  return sheet;
}

Sheet fit_sheet(const Fit& fit, const Style& style) {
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
    sheet.rows[i + 1].insert(sheet.rows[i + 1].begin() + 1,
                             quoted(parameter.value, parameter.u, parameter.unit, style));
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
