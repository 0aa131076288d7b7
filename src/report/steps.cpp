#include "report/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/number.hpp"
#include "report/quote.hpp"
#include "report/sheet.hpp"
#include "symbolic/notation.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

/// The factors, with a dot between each two.
Notation product_of(const std::vector<Notation>& factors) {
  Notation whole = factors[0];
  for (const Notation& factor : factors | std::views::drop(1))
    whole = std::move(whole) + Notation{"*", " · ", " \\cdot "} + factor;
  return whole;
}

Notation squared(const Notation& x) { return bracketed(x) + Notation{"^2", "²", "^{2}"}; }

Notation u_of(const Notation& name) { return verbatim("u(") + name + verbatim(")"); }

Notation root_of_sum(const std::vector<Notation>& terms) {
  Notation sum;
  for (const Notation& term : terms) {
    const Notation sign = verbatim(sum.text.empty() ? "" : " + ");
    sum = std::move(sum) + sign + term;
  }
  Notation root = root_of(sum);
  root.text = fmt::format("√[{}]", sum.text);
  return root;
}

bool has_offset(const std::string& unit) { return try_unit(unit).value_or(Unit{}).offset != 0; }

/// The coherent SI unit, and the factor that takes a number to it.
std::pair<std::string, double> coherent(const std::string& text) {
  const Unit unit = try_unit(text).value_or(Unit{});
  if (unit.factor == 1) return {text, 1};
  const auto is_angle = [](const Unit::Part& part) { return part.nature == Nature::angle; };
  const auto angle = std::ranges::find_if(unit.parts, is_angle);
  std::vector<Power> powers = unit.dimension.base_units();
  if (angle != unit.parts.end()) powers.insert(powers.begin(), {"rad", angle->power});
  const bool has_name = angle == unit.parts.end() && !unit.dimension.is_number();
  return {has_name ? unit.dimension.si_unit() : unit_text(powers), unit.factor};
}

class StepWriter {
 public:
  StepWriter(const Report& report, const Result& result, const Style& style)
      : report_(report),
        result_(result),
        working_(*result.working),
        digits_(std::max(style.digits, 2)),
        is_expanded_(style.expanded) {
    for (const Derivative& derivative : working_.derivatives) add_terms(derivative);
    if (!terms_.empty() && terms_[0].input != nullptr) {
      choose_units();
      count_cancelled_digits();
    }
  }

  std::vector<Paragraph> run() {
    std::vector paragraphs{model_lines(working_), inputs(), derivatives()};
    if (!terms_.empty())
      paragraphs.append_range(std::array{error_formula(), relative_formula(), expansion()});
    if (report_.has_values && result_.best.method != Method::linear && !result_.moments_hold &&
        !result_.linear_holds && result_.monte_carlo)
      paragraphs.push_back(
          {{.remark = fmt::format("{}, so the {} result is quoted.",
                                  result_.linear ? "That is the linear method, which fails here"
                                                 : "The formula has no slopes here",
                                  method_name(result_.best.method))}});
    std::erase_if(paragraphs, [](const Paragraph& paragraph) { return paragraph.empty(); });
    return paragraphs;
  }

 private:
  /// One input's part in the error formula.
  struct Term {
    const Derivative* derivative;
    std::string name;
    const InputSummary* input = nullptr;  ///< unless there are no values
    double slope = undefined;
    double u = undefined;
    std::string unit;
    Notation symbol = notation_of_name(name);
  };

  /// Its systematic error may be an input of its own, such as x[syst].
  void add_terms(const Derivative& derivative) {
    if (!report_.has_values || !result_.linear)
      return terms_.push_back({&derivative, derivative.input});
    for (const auto& [i, input] : std::views::enumerate(report_.inputs)) {
      const auto row =
          std::ranges::find(result_.budget, static_cast<std::size_t>(i), &BudgetRow::input);
      if (row == result_.budget.end() ||
          (input.name != derivative.input && !input.name.starts_with(derivative.input + "[")))
        continue;
      terms_.push_back({&derivative, input.name, &input, row->sensitivity, input.u, input.unit,
                        notation_of_name(part_name(report_, result_, input))});
    }
  }

  /// A formula holds for numbers in coherent SI, or where all are in the same unit.
  void choose_units() {
    if (std::ranges::all_of(
            terms_,
            [&](const Term& term) { return term.unit == unit_ && term.input->radians == 0; }) &&
        std::ranges::all_of(working_.derivatives, [](const Derivative& d) {
          return d.formula && read_number(d.formula->plain);
        }))
      return;
    std::tie(unit_, factor_) = coherent(unit_);
    for (Term& term : terms_) {
      const auto [unit, factor] = coherent(term.unit);
      term.unit = unit;
      term.u *= factor;
      term.slope *= factor_ / factor;
    }
  }

  /// Where correlations cancel most of the sum, its terms need that many more.
  void count_cancelled_digits() {
    constexpr double most = 10;
    double squares = 0;
    for (const Term& term : terms_)
      squares += std::pow(term.slope * term.u / (factor_ * result_.linear.value().u), 2);
    if (squares > 2 && squares < infinity)
      cancelled_digits_ = static_cast<int>(std::min(std::ceil(std::log10(squares)), most));
  }

  [[nodiscard]] Notation figure(double x, int extra_digits, std::string_view unit = {}) const {
    return notation_of_figure(
        significant(x, digits_ + extra_digits + (extra_digits > 1 ? cancelled_digits_ : 0)), unit);
  }
  /// Without zeros at its end, as an uncertainty is typed.
  [[nodiscard]] Notation brief(double x, std::string_view unit = {}) const {
    std::string text = significant(x, digits_ + 1 + cancelled_digits_);
    const std::size_t end = std::min(text.find('e'), text.size());
    std::size_t last = text.contains('.') ? text.find_last_not_of('0', end - 1) + 1 : end;
    if (text[last - 1] == '.') --last;
    return notation_of_figure(text.erase(last, end - last), unit);
  }

  [[nodiscard]] Notation component(const BudgetRow& row) const {
    const std::string divisor = divisor_of(row);
    if (divisor == "1") return brief(row.u);
    const std::string_view root = "√";
    const std::string count = divisor.starts_with(root) ? divisor.substr(root.size()) : "";
    return quotient_of(brief(row.stated), count.empty() ? verbatim(divisor)
                                                        : Notation{"sqrt(" + count + ")", divisor,
                                                                   "\\sqrt{" + count + "}"});
  }

  /// How each u comes about, unless it was typed as it is.
  [[nodiscard]] Paragraph inputs() const {
    Paragraph lines;
    for (const Term& term : terms_) {
      if (term.input == nullptr) continue;
      const InputSummary& input = *term.input;
      const Notation name = notation_of_name(input.name);
      if (const auto& readings = input.readings) {
        const std::string n = std::to_string(readings->n);
        const double error = readings->s / std::sqrt(static_cast<double>(readings->n));
        lines.push_back(
            {{name, Notation{"mean of " + n, "mean of " + n, "\\textrm{mean of " + n + "}"},
              notation_of_figure(Rounding(input.value, error, digits_).place(input.value),
                                 input.unit)}});
        lines.push_back({{verbatim("s"), figure(readings->s, 1, input.unit)}});
        lines.push_back({{{"s/sqrt(n)", "s/√n", "s/\\sqrt{n}"}, figure(error, 1, input.unit)}});
      }
      std::vector<Notation> parts;
      for (const BudgetRow& row : result_.budget) {
        if (&report_.inputs[row.input] == &input) parts.push_back(component(row));
      }
      StepLine line{{u_of(term.symbol)}};
      if (parts.size() > 1) {
        line.sides.push_back(
            root_of_sum(parts | std::views::transform(squared) | std::ranges::to<std::vector>()));
      } else if (parts[0].text.contains('/') && !input.readings) {
        line.sides.push_back(parts[0]);
      }
      if (input.unit != term.unit) line.sides.push_back(brief(input.u, input.unit));
      line.sides.push_back(brief(term.u, term.unit));
      if (line.sides.size() > 2) lines.push_back(std::move(line));
    }
    return lines;
  }

  [[nodiscard]] Paragraph derivatives() const {
    Paragraph lines;
    for (const auto& [left, right] : working_.links) lines.push_back({{left, right}});
    for (const Derivative& derivative : working_.derivatives) {
      StepLine line{{notation_of_partial(working_.name, derivative.input)}};
      if (derivative.chain) line.sides.push_back(*derivative.chain);
      if (derivative.formula) line.sides.push_back(*derivative.formula);
      const auto term = std::ranges::find(terms_, &derivative, &Term::derivative);
      if (term != terms_.end() && term->input != nullptr) {
        const std::string unit = unit_per(unit_, term->unit);
        const bool is_said = unit.empty() && derivative.formula &&
                             read_number(derivative.formula->plain) == term->slope;
        if (!is_said) line.sides.push_back(figure(term->slope, 2, unit));
      }
      if (line.sides.size() > 1) lines.push_back(std::move(line));
    }
    return lines;
  }

  /// Calls `use(a, b, r)` for each correlated pair of its inputs.
  void for_each_pair(auto use) const {
    for (const auto& [first, second, r] : report_.input_correlations) {
      const auto a = std::ranges::find(terms_, first, &Term::name);
      const auto b = std::ranges::find(terms_, second, &Term::name);
      if (a != terms_.end() && b != terms_.end()) use(*a, *b, r);
    }
  }

  [[nodiscard]] Paragraph error_formula() const {
    const auto error_of = [](const Term& term) { return u_of(term.symbol); };
    const auto signed_figure = [&](double x) {
      return x < 0 ? bracketed(figure(x, 2)) : figure(x, 2);
    };
    std::vector<Notation> formulas;
    std::vector<Notation> figures;
    for (const Term& term : terms_) {
      const Notation& factor = term.derivative->factor;
      formulas.push_back(factor.plain == "1" ? error_of(term) + Notation{"^2", "²", "^{2}"}
                                             : squared(product_of({factor, error_of(term)})));
      figures.push_back(squared(product_of({figure(std::abs(term.slope), 2), brief(term.u)})));
    }
    for_each_pair([&](const Term& a, const Term& b, double r) {
      const auto slope_of = [&](const Term& term) {
        return notation_of_partial(working_.name, term.derivative->input);
      };
      const Notation pair = verbatim("r(") + a.symbol + verbatim(",") + b.symbol + verbatim(")");
      formulas.push_back(
          product_of({verbatim("2"), slope_of(a), slope_of(b), pair, error_of(a), error_of(b)}));
      figures.push_back(
          product_of({verbatim("2"), signed_figure(a.slope), signed_figure(b.slope),
                      r < 0 ? bracketed(brief(r)) : brief(r), brief(a.u), brief(b.u)}));
    });
    Paragraph lines{{{u_of(working_.name), root_of_sum(formulas)}}};
    if (terms_[0].input == nullptr) return lines;
    const double u = result_.linear.value().u;
    lines.push_back({{u_of(working_.name), root_of_sum(figures) + notation_of_figure("", unit_),
                      figure(factor_ * u, 0, unit_)},
                     true});
    if (factor_ != 1) lines.back().sides.push_back(figure(u, 0, result_.unit));
    return lines;
  }

  [[nodiscard]] Paragraph expansion() const {
    if (!is_expanded_ || !report_.has_values || result_.best.method != Method::linear) return {};
    const Expanded expanded = expanded_of(result_, report_.coverage_factor);
    return {{{verbatim("U"), product_of({verbatim("k"), u_of(working_.name)}),
              product_of({brief(expanded.k), figure(result_.best.u, 1, result_.unit)}),
              figure(expanded.U, 0, result_.unit)}}};
  }

  /// For a product of powers of independent inputs.
  [[nodiscard]] Paragraph relative_formula() const {
    bool applies = !has_offset(result_.unit) && (!result_.linear || result_.linear->value != 0);
    for_each_pair([&](const Term&, const Term&, double) { applies = false; });
    std::vector<Notation> formulas;
    for (const Term& term : terms_) {
      const std::optional<double> exponent = term.derivative->exponent;
      if (!applies || !exponent || (term.input != nullptr && has_offset(term.input->unit)))
        return {};
      const Notation relative =
          quotient_of(u_of(term.symbol), notation_of_name(term.derivative->input));
      const Notation factor =
          verbatim(fmt::format("{:.4g}", std::abs(*exponent))) + Notation{"*", "·", "\\,"};
      if (*exponent != 0)
        formulas.push_back(squared(std::abs(*exponent) == 1 ? relative : factor + relative));
    }
    if (formulas.empty()) return {};
    StepLine line{{quotient_of(u_of(working_.name), working_.name), root_of_sum(formulas)}};
    if (const auto& linear = result_.linear) {
      const double value = result_.best.origin.high + linear->value;
      if (value < 0)
        line.sides[0] =
            quotient_of(u_of(working_.name), verbatim("|") + working_.name + verbatim("|"));
      const std::string share = relative_text(linear->u / std::abs(value), digits_);
      line.sides.push_back(share.ends_with('%')
                               ? notation_of_figure(share.substr(0, share.size() - 1)) +
                                     Notation{"%", "%", "\\,\\%"}
                               : notation_of_figure(share));
    }
    return {line};
  }

  const Report& report_;
  const Result& result_;
  const Working& working_;
  int digits_;
  bool is_expanded_;
  int cancelled_digits_ = 0;
  std::string unit_ = result_.unit;  ///< of the working
  double factor_ = 1;                ///< which takes the result to that
  std::vector<Term> terms_;
};

}  // namespace

Paragraph model_lines(const Working& working) {
  Paragraph lines;
  for (const auto& [left, right] : working.model) {
    if (left.plain != right.plain) lines.push_back({{left, right}});
  }
  return lines;
}

std::vector<Paragraph> steps_of(const Report& report, const Result& result, const Style& style) {
  return result.working ? StepWriter(report, result, style).run() : std::vector<Paragraph>();
}

std::string latex_of(const StepLine& line) {
  std::string text =
      line.continues ? fmt::format("\\hphantom{{{}}}", line.sides[0].latex) : line.sides[0].latex;
  for (const Notation& side : line.sides | std::views::drop(1)) text += " = " + side.latex;
  return text;
}

}  // namespace errprop
