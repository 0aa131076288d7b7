#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "errprop/errprop.hpp"
#include "report/formats.hpp"
#include "report/quote.hpp"
#include "report/separated.hpp"

namespace errprop {
namespace {

/// Writes JSON as it goes, since a tree of values would cost more than a batch line does.
class Writer {
 public:
  explicit Writer(const Style& style) : style_(style) {}

  template <typename Value>
  Writer& field(std::string_view key, const Value& value) {
    separate();
    (((text_ += '"') += key) += "\":");
    put(value);
    return *this;
  }

  template <typename Fields>
  void object(Fields fields) {
    text_ += '{';
    fields();
    text_ += '}';
  }

  std::string line() && { return std::move(text_ += '\n'); }

  void put_fields(const Group& group) {
    field("group", [&] {
      for (const auto& [column, text] : group.key) {
        key(column);
        put_text(text);
      }
    });
    field("rows", group.rows);
  }

  void put_fields(const Error& error) {
    field("error",
          [&] { field("message", std::string_view(error.what())).field("hint", error.hint); });
  }

  void put_fields(const Report& report) {
    report_ = &report;

    field("version", version()).field("seed", report.seed).field("coverage", report.coverage);
    field("line", report.line == 0 ? std::nullopt : std::optional(report.line));
    field("inputs", report.inputs).field("results", report.results);
    field("correlation", report.linear_correlation.empty() ? nullptr : &report);
    field("probabilities", report.probabilities).field("fits", report.fits);
    field("conditions", report.conditions).field("kept_fraction", report.kept_fraction);
    std::vector<Compared> comparisons;
    for (const Result& result : report.results) {
      if (result.comparison) comparisons.push_back({&result});
    }
    field("comparisons", comparisons);
  }

 private:
  struct Compared {
    const Result* difference;
  };

  /// One that is the user's text.
  Writer& key(std::string_view name) {
    separate();
    put_text(name);
    text_ += ':';
    return *this;
  }

  void separate() {
    if (text_.back() != '{' && text_.back() != '[') text_ += ',';
  }

  void put(double x) {
    std::isfinite(x) ? (void)fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{}"), x + 0.0)
                     : put(nullptr);
  }
  void put(std::uint64_t n) { text_ += fmt::format_int(n).c_str(); }
  void put(bool truth) { text_ += truth ? "true" : "false"; }
  void put(std::nullptr_t) { text_ += "null"; }
  /// An empty text, such as no unit, is null.
  void put(std::string_view text) { text.empty() ? put(nullptr) : put_text(text); }
  void put_text(std::string_view text) {
    text_ +=
        nlohmann::json(text).dump(-1, ' ', style_.ascii, nlohmann::json::error_handler_t::replace);
  }
  void put(const Place& at) { std::isfinite(at.x) ? append_place(text_, at) : put(nullptr); }
  void put(Interval interval) { put(std::vector{interval.low, interval.high}); }

  /// In the result that is being written.
  [[nodiscard]] Place place(double x) const { return {x, *best_}; }
  [[nodiscard]] std::vector<Place> places(Interval ends) const {
    return {place(ends.low), place(ends.high)};
  }

  template <typename Value>
  void put(const std::optional<Value>& value) {
    value ? put(*value) : put(nullptr);
  }

  template <typename Value>
  void put(const std::vector<Value>& values) {
    text_ += '[';
    for (const Value& value : values) {
      separate();
      put(value);
    }
    text_ += ']';
  }

  template <std::invocable Fields>
  void put(const Fields& fields) {
    object(fields);
  }

  /// The correlations between a report's results.
  void put(const Report* report) {
    if (report == nullptr) return put(nullptr);
    object([&] {
      field("linear", report->linear_correlation);
      field("monte_carlo", report->sampled_correlation.empty()
                               ? std::nullopt
                               : std::optional(report->sampled_correlation));
    });
  }

  void put(const Warning& warning) {
    object([&] { field("code", code(warning.code)).field("message", warning.message); });
  }

  void put(const Readings& r) {
    object([&] {
      field("n", r.n).field("s", r.s).field("s_unbiased", r.s_unbiased).field("s_error", r.s_error);
    });
  }

  /// Angles are stated in radians.
  static double scale_of(const InputSummary& input) {
    return input.radians == 0 ? 1 : input.radians;
  }

  void put(const InputSummary& input) {
    const double scale = scale_of(input);
    scales_.push_back(scale);
    auto readings = input.readings;
    if (readings)
      readings = {readings->n, readings->s * scale, readings->s_unbiased * scale,
                  readings->s_error * scale};
    object([&] {
      const auto [value, origin] =
          scale == 1 ? value_of(input) : std::pair(input.value * scale, Origin{});
      field("name", input.name)
          .field("value", Place{value, {.u = input.u, .origin = origin}})
          .field("u", input.u * scale)
          .field("dof", input.dof);
      field("unit", std::string_view(input.radians == 0 ? input.unit.c_str() : "rad"));
      field("distribution", input.distribution)
          .field("readings", readings)
          .field("description", input.description);
      if (std::isnan(input.posterior_sd)) return;
      field("posterior", [&] {
        field("value", input.posterior_mean * scale).field("u", input.posterior_sd * scale);
      });
    });
  }

  void put(const Linear& l) {
    object([&] {
      field("value", place(l.value)).field("u", l.u).field("dof", l.dof).field("k", l.k);
      field("interval", places(l.interval)).field("worst_case", l.worst_case);
    });
  }

  void put(const SecondOrder& s) {
    object([&] {
      field("value", place(s.value))
          .field("u", s.u)
          .field("interval", places(s.interval))
          .field("u_gum", s.u_gum);
    });
  }

  void put(const MonteCarlo& m) {
    object([&] {
      field("value", place(m.value))
          .field("u", m.u)
          .field("median", place(m.median))
          .field("minus", m.minus)
          .field("plus", m.plus);
      field("interval", places(m.interval))
          .field("shortest", places(m.shortest))
          .field("samples", m.samples);
      field("invalid_fraction", m.invalid_fraction);
      field("error", [&] {
        field("value", m.error.value).field("u", m.error.u).field("interval", m.error.interval);
      });
    });
  }

  void put(const BudgetRow& row) {
    const double scale = scales_[row.input];
    object([&] {
      field("input", row.name)
          .field("sensitivity", row.sensitivity / scale)
          .field("contribution", row.contribution);
      field("share", row.share).field("second_order_share", row.second_order_share);
      field("u", row.u * scale).field("dof", row.dof).field("distribution", row.distribution);
      field("divisor", row.stated / row.u)
          .field("description", report_->inputs[row.input].description);
    });
  }

  /// Each input of a group has the indices of the whole group.
  void put_fields(const std::vector<SobolIndex>& indices) {
    for (const SobolIndex& index : indices) {
      std::vector<std::string> group;
      group.reserve(index.inputs.size());
      for (const std::size_t i : index.inputs) group.push_back(report_->inputs[i].name);
      for (const std::string& name : group) {
        key(name).object([&] {
          field("first", index.first).field("total", index.total).field("error", index.error);
          if (group.size() > 1) field("group", group);
        });
      }
    }
  }

  void put(const Average& a) {
    object([&] {
      field("n", a.n)
          .field("chi2", a.chi2)
          .field("dof", a.dof)
          .field("p_value", a.p_value)
          .field("birge", a.birge)
          .field("tau", a.tau);
    });
  }

  void put(const Validation& v) {
    object([&] {
      field("delta", v.delta)
          .field("d_low", v.d_low)
          .field("d_high", v.d_high)
          .field("validated", v.validated)
          .field("digits", static_cast<std::uint64_t>(v.digits));
    });
  }

  void put(Compared compared) {
    const Result& r = *compared.difference;
    object([&] {
      field("name", r.name)
          .field("difference", r.best.value)
          .field("u", r.best.u)
          .field("unit", r.unit);
      field("sigmas", std::abs(r.best.value) / r.best.u)
          .field("p_value", r.comparison.value().p_value);
      field("en", r.best.value / (2 * r.best.u));
    });
  }

  void put(const Derivative& d) {
    const Notation formula = d.formula.value_or(Notation{});
    object([&] {
      field("input", d.input).field("formula", formula.plain).field("latex", formula.latex);
    });
  }

  /// Those that only some jobs ask for.
  void put_extras(const Result& r) {
    if (r.average) field("average", *r.average);
    if (style_.steps && r.working) field("derivatives", r.working->derivatives);
    if (!r.components.empty())
      field("components", [&] {
        for (const auto& [label, u] : r.components) key(label).put(u);
      });
    if (r.allowances.empty()) return;
    field("targets", [&] {
      for (const auto& [input, u, least] : r.allowances) {
        if (!std::isinf(u)) key(input).put(u);
      }
    });
  }

  void put(const Result& result) {
    const Result& r = result.in_full();
    best_ = &r.best;
    object([&] {
      field("name", r.name).field("formula", r.formula).field("unit", r.unit);
      field("best", [&] {
        field("method", code(r.best.method))
            .field("value", place(r.best.value))
            .field("u", r.best.u);
        field("minus", r.best.minus)
            .field("plus", r.best.plus)
            .field("interval", places(r.best.interval));
        const Expanded expanded = expanded_of(r, report_->coverage_factor);
        field("dof", r.best.dof).field("U", expanded.U).field("k", expanded.k);
        field("text", report_->has_values
                          ? style_.finish(quoted(quotation_of(*report_, r, style_), r.unit))
                          : "");
      });
      field("linear", r.linear)
          .field("second_order", r.second_order)
          .field("monte_carlo", r.monte_carlo);
      field("budget", r.budget)
          .field("correlation_share", r.correlation_share)
          .field("second_order_share", r.second_order_share);
      if (style_.budget)
        r.sobol.empty() ? field("sobol", nullptr) : field("sobol", [&] { put_fields(r.sobol); });
      put_extras(r);
      field("jcgm101", r.jcgm101).field("warnings", r.warnings);
    });
  }

  void put(const Probability& p) {
    object([&] {
      field("name", p.name)
          .field("condition", p.condition)
          .field("value", p.value)
          .field("error", p.error);
      field("limit", p.limit).field("samples", p.samples).field("warnings", p.warnings);
    });
  }

  void put(const Fit::Parameter& p) {
    object([&] {
      field("name", p.name)
          .field("value", p.value)
          .field("u", p.u)
          .field("unit", p.unit)
          .field("interval", p.interval)
          .field("dof", p.dof);
    });
  }

  void put(const Fit& f) {
    object([&] {
      field("model", f.model)
          .field("parameters", f.parameters)
          .field("correlation", f.correlation)
          .field("points", f.points);
      field("chi2", f.chi2)
          .field("dof", f.dof)
          .field("p_value", f.p_value)
          .field("sigma", f.sigma)
          .field("sigma_ml", f.sigma_ml);
      field("log_likelihood", f.log_likelihood)
          .field("bic", f.bic)
          .field("log_evidence", f.log_evidence);
      field("probability", f.probability)
          .field("odds_from", f.odds_from)
          .field("chosen", f.chosen)
          .field("warnings", f.warnings);
    });
  }

  const Style& style_;
  std::string text_;
  const Best* best_ = nullptr;
  const Report* report_ = nullptr;
  std::vector<double> scales_;  ///< of the inputs written so far
};

}  // namespace

std::string render_json(const Report& report, const Style& style) {
  Writer writer(style);
  writer.object([&] { writer.put_fields(report); });
  return std::move(writer).line();
}

std::string render_json(const Group& group, const Style& style) {
  Writer writer(style);
  writer.object([&] {
    writer.put_fields(group);
    std::visit([&](const auto& answer) { writer.put_fields(answer); }, group.answer);
  });
  return std::move(writer).line();
}

std::string json_failure(const Error& error, std::size_t line, const Style& style) {
  Writer writer(style);
  writer.object([&] {
    writer.field("line", line);
    writer.put_fields(error);
  });
  return std::move(writer).line();
}

}  // namespace errprop
