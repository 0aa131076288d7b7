#include "report/quote.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "errprop/errprop.hpp"

namespace errprop {

Rounding rounding_of(const Best& best, int digits) {
  if (best.is_multimodal) return {best.interval.high, best.u, digits, best.origin};
  const double smaller = std::min(best.minus, best.plus);
  const double larger = std::max(best.minus, best.plus);
  // A side that is all but nothing shouldn't drag in more digits than the other has settled to.
  return {best.value, std::max(smaller, larger / 10), digits, best.origin};
}

double scale_of_interval(const Best& best) {
  const double width = best.interval.high - best.interval.low;
  return width > 0 && width < best.u ? width / 4 : best.u;
}

std::string quoted(const Best& best, std::string_view unit, const Style& style) {
  const Rounding rounding = rounding_of(best, style.digits);
  if (best.is_multimodal)
    return fmt::format("{}{}{}", quoted(best.interval, rounding), unit.empty() ? "" : " ", unit);
  std::string text = rounding.place_mantissa(best.value);
  const bool is_bare = best.u == 0 || (style.concise && !best.two_sided);
  const bool is_unresolved = best.u > 0 && best.u < 1e-16 * std::abs(best.value);
  if (is_unresolved) {
    return fmt::format("{} ± {}{}{}", best.value, significant(best.u, style.digits),
                       unit.empty() ? "" : " ", unit);
  }
  if (best.two_sided && best.u != 0) {
    text += fmt::format(" +{} −{}", rounding.mantissa(best.plus), rounding.mantissa(best.minus));
  } else if (best.u != 0) {
    text += style.concise ? fmt::format("({})", rounding.concise(best.u))
                          : " ± " + rounding.mantissa(best.u);
  }
  if (!is_bare && rounding.exponent() != 0) text = fmt::format("({})", text);
  return fmt::format("{}{}{}{}", text, rounding.suffix(), unit.empty() ? "" : " ", unit);
}

std::string quoted(double value, double u, std::string_view unit, const Style& style,
                   Origin origin) {
  return quoted(Best{.value = value, .u = u, .minus = u, .plus = u, .origin = origin}, unit, style);
}

std::string quoted(Interval interval, const Rounding& rounding) {
  return fmt::format("{} … {}", rounding.place(interval.low), rounding.place(interval.high));
}

std::string coverage_note(const Report& report, const Expanded& expanded) {
  if (!expanded.is_symmetric) return coverage_name(report.coverage) + " interval";
  if (report.coverage_factor) return fmt::format("k = {}", *report.coverage_factor);
  return fmt::format("{}, k = {:.2f}", coverage_name(report.coverage), expanded.k);
}

Quotation quotation_of(const Report& report, const Result& result, const Style& style) {
  Quotation quotation{result.in_full().best, result.components, {}, style};
  Best& best = quotation.best;
  if (style.expanded && best.u > 0 && !best.is_multimodal) {
    const Expanded expanded = expanded_of(result, report.coverage_factor);
    best.two_sided = !expanded.is_symmetric;
    best.u = expanded.U;
    best.minus = best.two_sided ? std::max(best.value - best.interval.low, 0.0) : best.u;
    best.plus = best.two_sided ? std::max(best.interval.high - best.value, 0.0) : best.u;
    for (LabelledPart& part : quotation.components) part.u *= expanded.k;
    quotation.coverage = fmt::format("({})", coverage_note(report, expanded));
    quotation.style.concise = false;  // which is for a standard uncertainty
  }
  if (best.two_sided || best.is_multimodal) quotation.components.clear();
  if (!style.rounds_up) return quotation;
  const Rounding rounding = rounding_of(quotation);
  for (double* size : {&best.u, &best.minus, &best.plus}) *size = rounding.up(*size);
  for (LabelledPart& part : quotation.components) part.u = rounding.up(part.u);
  return quotation;
}

Rounding rounding_of(const Quotation& quotation) {
  Best best = quotation.best;
  if (!quotation.components.empty())
    best.minus = best.plus = std::ranges::max(quotation.components, {}, &LabelledPart::u).u;
  // No component is rounded away, unless it is all but nothing.
  constexpr int most_extra_places = 4;
  const Rounding usual = rounding_of(best, quotation.style.digits);
  int extra = 0;
  for (const LabelledPart& part : quotation.components) {
    int places = 0;
    while (places <= most_extra_places && read_number(usual.finer(places).mantissa(part.u)) == 0)
      ++places;
    if (places <= most_extra_places) extra = std::max(extra, places);
  }
  return usual.finer(extra);
}

std::string quoted(const Quotation& quotation, std::string_view unit) {
  const auto& [best, components, coverage, style] = quotation;
  std::string text = quoted(best, unit, style);
  if (!components.empty()) {
    const Rounding rounding = rounding_of(quotation);
    text = rounding.place_mantissa(best.value);
    for (const auto& [label, u] : components)
      text += fmt::format(" ± {} ({})", rounding.mantissa(u), label);
    if (rounding.exponent() != 0) text = fmt::format("({}){}", text, rounding.suffix());
    text += fmt::format("{}{}", unit.empty() ? "" : " ", unit);
  }
  return coverage.empty() ? text : fmt::format("{} {}", text, coverage);
}

Result in_typed_unit(Result result) {
  if (!result.typed_unit || result.best.origin.high != 0) return result;
  const auto [name, factor, offset] = *result.typed_unit;
  Best& best = result.best;
  for (double* place : {&best.value, &best.interval.low, &best.interval.high})
    *place = *place / factor - offset;
  for (double* size : {&best.u, &best.minus, &best.plus}) *size /= factor;
  for (LabelledPart& part : result.components) part.u /= factor;
  result.unit = name;
  return result;
}

std::string comparison_sentence(const Report& report, const Result& result, const Style& style) {
  constexpr double most_dof_named = 100;  // beyond which p is all but that of a normal
  const auto& [left, right, p_value] = result.comparison.value();
  const Best& best = result.best;
  const Result shown = result.centred ? result : in_typed_unit(result);
  const std::string difference = fmt::format(
      "{} − {} = {}", left,
      right.contains("±") || right.starts_with('-') ? fmt::format("({})", right) : as_factor(right),
      quoted(quotation_of(report, shown, style), shown.unit));
  if (best.u == 0) return fmt::format("{}. Neither is uncertain against the other.", difference);
  const std::string basis = best.method != Method::linear && result.monte_carlo ? " by Monte Carlo"
                            : best.dof < most_dof_named
                                ? fmt::format(" at {:.0f} dof", std::floor(best.dof + 1e-6))
                                : "";
  return fmt::format("{}: {:.1f}σ, p {}{}, En = {:.2f}. They {} at the {} level.", difference,
                     std::abs(best.value) / best.u,
                     p_value > 0 ? "= " + significant(p_value, 2) : "≈ 0", basis,
                     best.value / (2 * best.u), p_value < 1 - report.coverage ? "differ" : "agree",
                     coverage_name(report.coverage));
}

std::string quoted(const Probability& probability, const Style& style) {
  if (std::isnan(probability.limit)) {
    Style one_digit = style;
    one_digit.digits = 1;
    return "= " + quoted(probability.value, probability.error, "", one_digit);
  }
  const bool never = probability.value == 0;
  const std::string limit = significant(never ? probability.limit : 1 - probability.limit, 2);
  return fmt::format("{}{} (95% limit: met by {} of {} draws)", never ? "< " : "> 1 − ", limit,
                     never ? "none" : "all", probability.samples);
}

std::string caveat(const Result& result, double coverage) {
  if (result.best.is_multimodal)
    return fmt::format("({} interval; several modes)", coverage_name(coverage));
  const bool is_warned =
      std::ranges::contains(result.warnings, WarningCode::outside_domain, &Warning::code);
  if (!is_warned || !result.monte_carlo || result.monte_carlo->invalid_fraction <= 0.01) return {};
  return fmt::format("({} of draws have no real value)",
                     percent(result.monte_carlo->invalid_fraction));
}

std::string name_of(const Report& report, const SobolIndex& index) {
  constexpr std::size_t most_named = 3;
  std::string name = report.inputs[index.inputs[0]].name;
  if (index.inputs.size() > most_named)
    return fmt::format("{} & {} more", name, index.inputs.size() - 1);
  for (std::size_t i = 1; i < index.inputs.size(); ++i)
    name += " & " + report.inputs[index.inputs[i]].name;
  return name;
}

std::vector<Share> shares_of(const Report& report, const Result& result) {
  constexpr double most_error = 0.05;  // beyond which a share says too little
  std::vector<Share> shares;
  if (result.best.method == Method::monte_carlo) {
    for (const SobolIndex& index : result.sobol) {
      if (index.error > most_error) return {};
      shares.push_back({name_of(report, index), index.total});
    }
  } else {
    for (const BudgetRow& row : result.budget) {
      const double linear = std::isnan(row.share) ? 0 : row.share;
      shares.push_back(
          {row.name, result.best.method == Method::linear
                         ? linear
                         : linear * (1 - result.second_order_share) + row.second_order_share});
    }
  }
  std::ranges::stable_sort(shares, std::greater{}, &Share::share);
  return shares;
}

std::pair<double, Origin> value_of(const InputSummary& input) {
  constexpr double unseen = 1e-7;
  if (!(std::abs(input.remainder) > unseen * input.u && input.u > 0)) return {input.value, {}};
  return {0, {input.value, input.remainder}};
}

std::string_view method_name(Method method) {
  return method == Method::linear         ? "linear"
         : method == Method::second_order ? "second order"
                                          : "Monte Carlo";
}

std::string coverage_name(double coverage) {
  const int nines = static_cast<int>(std::max(0.0, -std::log10(std::max(1 - coverage, 1e-15)) - 2));
  return fmt::format("{:.{}g}%", 100 * coverage, 4 + nines);
}

std::string codes_of(const std::vector<Warning>& warnings) {
  std::vector<std::string_view> codes;
  for (const Warning& warning : warnings) {
    if (std::ranges::find(codes, code(warning.code)) == codes.end())
      codes.push_back(code(warning.code));
  }
  return fmt::to_string(fmt::join(codes, " "));
}

Result as_result(const Fit::Parameter& parameter) {
  const auto& [name, unit, value, u, interval, dof] = parameter;
  return {.name = name, .unit = unit, .best = {Method::linear, value, u, u, u, interval}};
}

std::vector<Result> all_figures(const Report& report) {
  std::vector<Result> figures;
  for (const Fit& fit : report.fits) {
    if (!fit.chosen || !report.results.empty() || !report.probabilities.empty()) continue;
    for (const Fit::Parameter& parameter : fit.parameters)
      figures.emplace_back(as_result(parameter)).warnings = fit.warnings;
  }
  for (const Result& result : report.results) figures.push_back(result.in_full());
  for (const Probability& probability : report.probabilities)
    figures.push_back(as_result(probability));
  return figures;
}

std::string quote(const Result& result, int digits) {
  return quoted(result.in_full().best, result.unit, {.digits = digits});
}

}  // namespace errprop
