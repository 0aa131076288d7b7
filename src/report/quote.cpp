#include "report/quote.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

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

std::vector<Result> all_figures(const Report& report) {
  std::vector<Result> figures;
  for (const Fit& fit : report.fits) {
    if (!fit.chosen || !report.results.empty() || !report.probabilities.empty()) continue;
    for (const auto& [name, unit, value, u, interval, dof] : fit.parameters) {
      figures.push_back({.name = name,
                         .unit = unit,
                         .best = {Method::linear, value, u, u, u, interval},
                         .warnings = fit.warnings});
    }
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
