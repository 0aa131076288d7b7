#include <algorithm>
#include <bit>
#include <cmath>

#include "errprop/errprop.hpp"
#include "errprop/rows.hpp"

namespace errprop {

std::string_view code(WarningCode warning) {
  switch (warning) {
    case WarningCode::zero_slope: return "zero_slope";
    case WarningCode::nonlinear: return "nonlinear";
    case WarningCode::not_normal: return "not_normal";
    case WarningCode::no_moments: return "no_moments";
    case WarningCode::outside_domain: return "outside_domain";
    case WarningCode::not_smooth: return "not_smooth";
    case WarningCode::precision_limit: return "precision_limit";
    case WarningCode::unsettled: return "unsettled";
    case WarningCode::unused_input: return "unused_input";
    case WarningCode::correlation: return "correlation";
    case WarningCode::multimodal: return "multimodal";
    case WarningCode::rare_branch: return "rare_branch";
    case WarningCode::inconsistent: return "inconsistent";
    case WarningCode::biased: return "biased";
    case WarningCode::poor_fit: return "poor_fit";
    case WarningCode::poor_covariance: return "poor_covariance";
  }
  return {};
}

std::string_view code(NoteCode note) {
  constexpr std::array names{"column_read",    "column_hidden", "result_unit",
                             "comment_lines",  "row_counts",    "chosen_model",
                             "fitted_model",   "unused_input",  "incomplete_rows",
                             "ignored_errors", "shared_error",  "doubtful_reduction"};
  return names[static_cast<std::size_t>(note)];
}

std::string_view code(Method method) {
  switch (method) {
    case Method::automatic: return "auto";
    case Method::linear: return "linear";
    case Method::second_order: return "second_order";
    case Method::monte_carlo: return "monte_carlo";
  }
  return {};
}

std::string WarningCodes::text() const {
  std::string text;
  for (std::uint32_t rest = bits_; rest != 0; rest &= rest - 1)
    text.append(text.empty() ? "" : " ")
        .append(code(static_cast<WarningCode>(std::countr_zero(rest))));
  return text;
}

Expanded expanded_of(const Result& result, std::optional<double> fixed_k) {
  // Sides that differ by less than this share of U look alike in two digits.
  constexpr double notable_skew = 0.1;
  const Best& best = result.in_full().best;
  if (best.method == Method::linear && result.linear)
    return {result.linear->k * best.u, result.linear->k};
  const double half = best.interval.high / 2 - best.interval.low / 2;
  const double skew = std::abs(best.interval.low + half - best.value);
  const bool is_lopsided = best.two_sided || best.is_multimodal;
  if (fixed_k && !is_lopsided) return {*fixed_k * best.u, *fixed_k};
  return {half, half / best.u, !is_lopsided && !(skew > notable_skew * half)};
}

Result as_result(const Probability& probability) {
  const auto& [name, condition, p, error, limit, samples, warnings] = probability;
  const Interval interval =
      p == 0   ? Interval{0, limit}
      : p == 1 ? Interval{limit, 1}
               : Interval{std::max(0.0, p - 2 * error), std::min(1.0, p + 2 * error)};
  return {.name = name,
          .best = {Method::monte_carlo, p, error, error, error, interval},
          .warnings = warnings};
}

std::string_view version() { return ERRPROP_VERSION; }

}  // namespace errprop
