#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "errprop/errprop.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

/// A smaller share would be printed as 0.0%.
constexpr double least_share = 5e-4;

std::string share_text(double share) {
  return std::isnan(share) ? "—" : Rounding(1, 1, 2)(100 * share) + "%";
}

std::string dof_text(double dof) {
  return std::isinf(dof)          ? "∞"
         : dof == std::round(dof) ? fmt::format("{}", dof)
                                  : fmt::format("{:.1f}", dof);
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

void add_check(Sheet& sheet, const Validation& check) {
  sheet.notes.emplace_back(
      "JCGM 101 check",
      fmt::format("linear interval {}: d_low = {}, d_high = {}, tolerance {}",
                  check.validated ? "validated" : "not validated", significant(check.d_low, 2),
                  significant(check.d_high, 2), significant(check.delta, 1)));
  sheet.notes.emplace_back("it passes", check.digits == 0 ? "not even at 1 digit of u"
                                        : check.digits == 1
                                            ? "at 1 digit of u"
                                            : fmt::format("at up to {} digits of u", check.digits));
}

std::string expanded_text(const Report& report, const Result& result, int digits) {
  const Best& best = result.best;
  const Expanded expanded = expanded_of(result, report.coverage_factor);
  const std::string size =
      expanded.is_symmetric
          ? "U = " + significant(expanded.U, digits)
          : fmt::format("+{} −{}", significant(best.interval.high - best.value, digits),
                        significant(best.value - best.interval.low, digits));
  // With few dof, or another shape, a fixed k covers another share than it would of a normal.
  const bool covers = report.coverage_factor && best.method == Method::linear &&
                      std::abs(coverage_factor(report.coverage, best.dof) / expanded.k - 1) < 0.005;
  return fmt::format("{} ({}{})", with_unit(size, result.unit), coverage_note(report, expanded),
                     covers ? ", " + coverage_name(report.coverage) : "");
}

void add_totals(Sheet& sheet, const Report& report, const Result& result, int digits) {
  const auto figure = [&](double x) { return with_unit(significant(x, digits), result.unit); };
  const Best& best = result.best;
  if (const auto& linear = result.linear) {
    sheet.notes.emplace_back("combined", fmt::format("u = {} (linear), {} dof", figure(linear->u),
                                                     dof_text(linear->dof)));
  } else {
    sheet.notes.emplace_back("no budget", "the formula has no slopes at the stated inputs");
  }
  if (result.linear && result.second_order && result.second_order_share >= least_share) {
    sheet.notes.emplace_back(
        "second order",
        fmt::format("u = {}; its terms are {} of that variance", figure(result.second_order->u),
                    share_text(result.second_order_share)));
  }
  if (best.method != Method::linear)
    sheet.notes.emplace_back("quoted",
                             fmt::format("u = {} ({})", figure(best.u), method_name(best.method)));
  const double value = best.origin.high + best.value;
  const bool has_offset = try_unit(result.unit).value_or(Unit{}).offset != 0;
  if (const double relative = best.u / std::abs(value); std::isfinite(relative) && !has_offset)
    sheet.notes.emplace_back("relative", "u = " + relative_text(relative, digits));
  if (best.u > 0) sheet.notes.emplace_back("expanded", expanded_text(report, result, digits));
  if (result.linear && !std::isnan(result.linear->worst_case))
    sheet.notes.emplace_back(
        "worst case", figure(result.linear->worst_case) + ", with each input off by its whole ±");
  if (result.jcgm101) add_check(sheet, *result.jcgm101);
}

std::string value_text(const InputSummary& input, int digits) {
  if (!input.typed_value.empty()) return with_unit(input.typed_value, input.unit);
  const auto [from_origin, origin] = value_of(input);
  const std::string value = fmt::format("{:.12g}", input.value);
  const std::string rounded = Rounding(from_origin, input.u, digits, origin).place(from_origin);
  const bool is_short = value.size() <= rounded.size() &&
                        std::abs(input.value - read_number(value).value_or(0)) < input.u / 100;
  return with_unit(is_short ? value : rounded, input.unit);
}

std::string stated_text(const BudgetRow& row, const InputSummary& input, int digits) {
  if (row.typed.empty()) return with_unit(significant(row.stated, digits), input.unit);
  const std::size_t length = number_length(row.typed);
  if (length == 0) return row.typed;
  const std::string unit(trim(std::string_view(row.typed).substr(length)));
  return with_unit(row.typed.substr(0, length), unit.empty() ? input.unit : unit);
}

std::vector<std::string> cells_of(const BudgetRow& row, const InputSummary& input,
                                  const Result& result, int digits) {
  std::vector<std::string> cells{
      row.name,
      input.description,
      "",
      "",
      row.distribution,
      "",
      "",
      "",
      with_unit(significant(row.contribution, digits), result.unit),
      dof_text(row.dof),
      share_text(row.share),
      row.second_order_share >= least_share ? share_text(row.second_order_share) : ""};
  if (std::isnan(input.value)) return cells;  // it stands for a table's rows
  cells[2] = value_text(input, digits);
  cells[3] = stated_text(row, input, digits);
  cells[5] = divisor_of(row);
  cells[6] = with_unit(significant(row.u, digits), input.unit);
  cells[7] = with_unit(significant(row.sensitivity, digits + 1), unit_per(result.unit, input.unit));
  return cells;
}

void drop_empty_columns(Sheet& sheet) {
  for (std::size_t column = sheet.alignment.size(); column-- > 1;) {
    if (!std::ranges::all_of(sheet.rows | std::views::drop(1),
                             [&](const auto& row) { return row[column].empty(); }))
      continue;
    for (auto& row : sheet.rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    sheet.alignment.erase(column, 1);
    if (column < sheet.fold) --sheet.fold;
  }
}

}  // namespace

std::string relative_text(double fraction, int digits) {
  constexpr double least_percentage = 1e-4;
  return fraction < least_percentage ? significant(fraction, digits)
                                     : significant(100 * fraction, digits) + "%";
}

std::string unit_per(const std::string& result, const std::string& input) {
  const Unit above = try_unit(result).value_or(Unit{});
  const Unit below = try_unit(input).value_or(Unit{});
  std::vector<Power> powers;
  for (const auto& [unit, sign] : {std::pair(&above, 1), std::pair(&below, -1)}) {
    for (const Unit::Part& part : unit->parts) {
      const auto like = std::ranges::find(powers, part.symbol, &Power::symbol);
      (like == powers.end() ? powers.emplace_back(part.symbol, 0) : *like).power +=
          sign * part.power;
    }
  }
  std::erase_if(powers, [](const Power& part) { return part.power == 0; });
  return unit_text(powers);
}

std::string divisor_of(const BudgetRow& row) {
  const double divisor = row.stated / row.u;
  const auto is_whole = [](double x) { return std::abs(x / std::round(x) - 1) < 1e-9; };
  if (!is_whole(divisor) && is_whole(divisor * divisor))
    return fmt::format("√{:.0f}", divisor * divisor);
  return row.u > 0 ? fmt::format("{:.4g}", divisor) : "1";
}

Sheet budget_sheet(const Report& report, const Result& result, const Style& style) {
  const int digits = std::max(style.digits, 2) + 1;
  Sheet sheet{.rows = {{"input", "description", "value", "±", "distribution", "divisor",
                        "std. unc.", "sensitivity", "contribution", "dof", "share", "2nd order"}},
              .alignment = "llrrlrrrrrrr",
              .fold = 6};
  const auto add_row = [&](std::vector<std::string> cells) -> auto& {
    cells.resize(sheet.alignment.size());
    return sheet.rows.emplace_back(std::move(cells));
  };
  std::set<std::size_t> described;
  for (const BudgetRow& row : result.budget) {
    std::string& description = add_row(cells_of(row, report.inputs[row.input], result, digits))[1];
    if (!described.insert(row.input).second) description.clear();
  }
  for (const InputSummary& input : report.inputs) {
    if (input.u == 0 && result.working &&
        std::ranges::contains(result.working->inputs, input.name) &&
        !std::ranges::contains(result.budget, input.name, &BudgetRow::name))
      add_row({input.name, input.description, value_text(input, digits), "", input.distribution});
  }
  if (result.correlation_share != 0)
    add_row({"correlations"}).end()[-2] = share_text(result.correlation_share);
  if (result.best.method == Method::monte_carlo) add_sobol(sheet, report, result);
  drop_empty_columns(sheet);
  add_totals(sheet, report, result, digits);
  sheet.notes.emplace_back("run", result.monte_carlo
                                      ? fmt::format("errprop {}, seed {}, {} draws", version(),
                                                    report.seed, result.monte_carlo->samples)
                                      : fmt::format("errprop {}, no draws", version()));
  return sheet;
}

}  // namespace errprop
