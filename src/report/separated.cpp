// The formats for scripts and spreadsheets: plain, csv and tsv.

#include "report/separated.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "errprop/errprop.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"

namespace errprop {
namespace {

class Lines {
 public:
  Lines(char separator, const Style& style) : separator_(separator), style_(style) {}

  template <typename... Cells>
  void add(const Cells&... cells) {
    ((put(cells), text += separator_), ...);
    text.back() = '\n';
  }

  std::string text;

 private:
  void put(std::string_view cell) {
    text += text_cell(style_.finish(std::string(cell)), separator_);
  }
  void put(double x) {
    if (std::isfinite(x)) append_number(text, x);
  }

  void put(const Place& place) {
    if (std::isfinite(place.x)) append_place(text, place);
  }

  char separator_;
  const Style& style_;
};

void add_budget(Lines& lines, const Report& report, const Result& result) {
  for (const BudgetRow& row : result.budget) {
    const InputSummary& input = report.inputs[row.input];
    lines.add(result.name, row.name, input.value, input.unit, row.distribution, row.u,
              row.sensitivity, row.contribution, row.dof, row.share, row.second_order_share);
  }
  // These labels stand in parentheses, so that none can be an input's name.
  const auto total = [&](std::string_view label, const auto& value, double share = undefined,
                         double second = undefined) {
    lines.add(result.name, fmt::format("({})", label), value, "", "", "", "", "", "", share,
              second);
  };
  total("correlations", "", result.correlation_share);
  total("second-order terms", "", undefined, result.second_order_share);
  if (const auto& linear = result.linear) {
    lines.add(result.name, "(combined)", Place{linear->value, result.best}, result.unit, "",
              linear->u, "", "", linear->dof, 1.0, "");
    total("coverage", report.coverage);
    const Expanded expanded = expanded_of(result, report.coverage_factor);
    total("k", expanded.k);
    total("expanded", expanded.U);
    total("worst case", linear->worst_case);
  }
  lines.add(result.name, "(best)", Place{result.best.value, result.best}, result.unit,
            code(result.best.method), result.best.u, "", "", "", "", "");
  if (const auto& check = result.jcgm101) {
    total("jcgm101 delta", check->delta);
    total("jcgm101 d_low", check->d_low);
    total("jcgm101 d_high", check->d_high);
    total("jcgm101 validated", std::string_view(check->validated ? "true" : "false"));
  }
  total("version", version());
  total("seed", std::to_string(report.seed));
  total("draws", result.monte_carlo ? static_cast<double>(result.monte_carlo->samples) : 0.0);
}

}  // namespace

void append_number(std::string& line, double x) {
  std::array<char, 32> digits;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  line.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), x + 0.0));
}

void append_place(std::string& line, const Place& place) {
  const auto& [x, best] = place;
  best.origin.high == 0 ? append_number(line, x)
                        : (void)(line += full_text(x, best.u, best.origin));
}

std::string text_cell(std::string_view text, char separator) {
  std::string cell = !text.empty() && "=+-@\t\r"sv.contains(text.substr(0, 1)) ? "'" : "";
  cell += text;
  if (cell.find_first_of(std::string{separator, '"', '\n', '\r'}) == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string render_plain(const Report& report, const Style& /*style*/) {
  std::string text;
  for (const Result& figure : all_figures(report)) {
    append_place(text, {figure.best.value, figure.best});
    append_number(text += ' ', figure.best.u);
    text += '\n';
  }
  return text;
}

std::string separated_header(char separator, const Style& style) {
  Lines lines(separator, style);
  if (style.budget) {
    lines.add("name", "input", "value", "unit", "distribution", "u", "sensitivity", "contribution",
              "dof", "share", "second_order_share");
  } else {
    lines.add("name", "value", "u", "minus", "plus", "low", "high", "unit", "method", "warnings");
  }
  return lines.text;
}

std::string render_separated(char separator, const Report& report, const Style& style) {
  Lines lines(separator, style);
  for (const Result& figure : all_figures(report)) {
    const Best& best = figure.best;
    if (style.budget) {
      add_budget(lines, report, figure);
    } else {
      lines.add(figure.name, Place{best.value, best}, best.u, best.minus, best.plus,
                Place{best.interval.low, best}, Place{best.interval.high, best}, figure.unit,
                code(best.method), codes_of(figure.warnings));
    }
  }
  return lines.text;
}

}  // namespace errprop
