#include "model/input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "model/log_posterior.hpp"
#include "model/readings.hpp"

namespace errprop {
namespace {

class InputMaker {
 public:
  InputMaker(const std::string& name, const Quantity& quantity, Row row, Frame frame)
      : name_(name), quantity_(quantity), row_(row) {
    for (const Number& column : quantity.reading_columns) {
      if (!std::isnan(row[column])) row_readings_.push_back(row.real(column));
    }
    if (!quantity.reading_columns.empty() && row_readings_.size() < 2)
      fail(name + " has fewer than two readings");
    if (frame == Frame::centred) input_.origin = origin();
  }

  Input run(bool is_correlated) {
    InputSummary& summary = input_.summary;
    summary.name = name_;
    summary.unit = quantity_.unit.text;
    summary.description = quantity_.description;
    summary.typed_value = quantity_.typed_value;
    summary.radians = quantity_.unit.is_degree() ? quantity_.unit.factor : 0;
    summary.value = place(quantity_.value);
    if (const Quad full = quantity_.value.full; full != 0 && input_.origin == 0)
      summary.remainder = static_cast<double>(full - summary.value);
    if (!readings_.empty()) add_readings();
    if (quantity_.family != nullptr) add_family(*quantity_.family);
    if (quantity_.log_density) add_log_posterior();
    for (const Uncertainty& uncertainty : quantity_.uncertainties) add(uncertainty);
    combine();
    input_.warnings.insert(input_.warnings.end(), quantity_.warnings.begin(),
                           quantity_.warnings.end());
    if (quantity_.has_bounds() || quantity_.log_prior) constrain(is_correlated);
    if (!phrases_.empty()) summary.reading = fmt::to_string(fmt::join(phrases_, "; "));
    input_.draws = quantity_.draws;
    input_.place_in_draws = quantity_.row_in_block;
    if (quantity_.draws) summary.distribution = input_.components.at(0).distribution = "draws";
    return quantity_.aspect == Aspect::whole ? std::move(input_) : aspect();
  }

 private:
  [[nodiscard]] double number(const Number& number) const { return row_[number]; }

  [[nodiscard]] Input aspect() const {
    const InputSummary& whole = input_.summary;
    if (quantity_.aspect == Aspect::value)
      return {.summary = {.value = whole.value}, .origin = input_.origin};
    if (quantity_.aspect == Aspect::inverse_dof) return {.summary = {.value = 1 / whole.dof}};
    return {.summary = {.value =
                            quantity_.aspect == Aspect::u || whole.u == 0 ? whole.u : 1 / whole.u}};
  }

  /// 0 for a distribution that can't be moved.
  [[nodiscard]] Quad origin() const {
    if (quantity_.log_prior || quantity_.log_density) return 0;
    if (!readings_.empty()) return readings_[0].precise();
    if (quantity_.family == nullptr) return row_.real(quantity_.value).precise();
    return quantity_.family->locations == 0 ? 0 : row_.real(quantity_.arguments[0]).precise();
  }

  /// A number that is a place on the input's axis, as a bound is.
  [[nodiscard]] double place(const Number& at) const {
    return input_.origin == 0 ? number(at)
                              : static_cast<double>(row_.real(at).precise() - input_.origin);
  }

  [[noreturn]] void fail(const std::string& cause, std::string hint = {}) const {
    throw Error(quantity_.spot, cause, std::move(hint));
  }

  [[nodiscard]] simd::Placement placed(double below, double above) const {
    return {input_.components.empty() ? input_.summary.value : 0, below, above};
  }

  void add_student(double u, double dof) {
    input_.components.push_back({.distribution = "t",
                                 .u = u,
                                 .dof = dof,
                                 .variate = {placed(u, u), student_curve(dof)},
                                 .as_normal = Variate{placed(u, u)}});
    input_.pdf = [u, dof, value = input_.summary.value] {
      return student_pdf(dof).placed(value, u);
    };
  }

  void add_readings() {
    if (!quantity_.point_errors.empty())
      fail("a list of values with their own errors is for a fit",
           "to combine them, write wmean(2.1±0.1,2.3±0.2)");
    const Quad first = readings_[0].precise();
    const std::vector<double> deviations = deviations_of(readings_, first);
    const Readings readings = summarise(deviations);
    const auto n = static_cast<double>(readings.n);
    input_.summary.value = static_cast<double>(first - input_.origin + mean_of(deviations));
    input_.summary.readings = readings;
    phrases_.push_back(fmt::format("mean of {} readings, {} dof; s = {}, unbiased σ = {} ± {:.2g}",
                                   readings.n, readings.n - 1, brief(readings.s),
                                   brief(readings.s_unbiased), readings.s_error));
    if (readings.s > 0) {
      add_student(readings.s / std::sqrt(n), n - 1);
      input_.components.back().stated = readings.s;
      return;
    }
    if (!quantity_.uncertainties.empty()) return;
    input_.warnings.push_back(
        {WarningCode::precision_limit,
         fmt::format("The readings of {} are all equal, so they show no uncertainty. Add the "
                     "instrument's resolution, as in [5.0,5.0]±0.05,rect.",
                     input_.summary.name)});
  }

  void add_distribution(std::string_view name, const Distribution& distribution) {
    if (!std::isfinite(distribution.value + distribution.u))
      fail("this distribution is beyond the range of a double");
    input_.summary.value = distribution.value;
    input_.components.push_back({name,
                                 distribution.u,
                                 infinity,
                                 distribution.skewness,
                                 distribution.excess_kurtosis,
                                 {{}, curve_of(distribution.pdf)}});
    input_.pdf = [pdf = distribution.pdf] { return pdf; };
  }

  void add_family(const Family& family) {
    std::vector<double> parameters;
    parameters.reserve(quantity_.arguments.size());
    for (const Number& argument : quantity_.arguments) parameters.push_back(number(argument));
    phrases_.push_back(fmt::format("{}({})", family.name, fmt::join(parameters, ",")));
    for (std::size_t i = 0; i < family.locations; ++i)
      parameters[i] = place(quantity_.arguments[i]);
    if (!std::ranges::all_of(parameters, is_finite<double>) ||
        !family.is_valid(parameters.data())) {
      fail(fmt::format("{}({}) needs {}", family.name, family.parameters, family.requirement));
    }
    if (family.name == "normal") {
      input_.summary.value = parameters[0];
      return add({{parameters[1]}});
    }
    const Distribution made = family.make(parameters.data());
    add_distribution(family.name, made);
    if (family.locations < 2) return;
    const auto [low, high] = made.pdf.support;
    input_.components.back().tolerance = std::max(made.value - low, high - made.value);
  }

  void add_log_posterior() {
    const Interval range{number(quantity_.arguments[0]), number(quantity_.arguments[1])};
    if (!(range.low < range.high)) fail("logpdf(EXPR,lo,hi) needs lo < hi");
    LogPosterior posterior = log_posterior(name_, quantity_, range);
    add_distribution("logpdf", posterior.distribution);
    phrases_.emplace_back("mode and curvature of its log density");
    input_.warnings = std::move(posterior.warnings);
    input_.is_bounded = true;
    note_posterior();
  }

  void add(const Uncertainty& uncertainty) {
    if (uncertainty.is_of_fit)
      fail("±fit stands for the scatter of a fit, and there is none", "give its data with --fit");
    const double stated = static_cast<double>(input_.origin) + input_.summary.value;
    const double size = size_of(uncertainty, stated, row_);
    const Sides sides = sides_of(uncertainty, stated, row_);
    const double below = sides.below;
    const double above = sides.above;
    const double dof = uncertainty.dof && !std::isnan(number(*uncertainty.dof))
                           ? number(*uncertainty.dof)
                           : infinity;  // as an empty cell is
    if (size < 0) fail("an uncertainty can't be negative");
    if (uncertainty.computed && std::isnan(size)) fail("this uncertainty has no value");
    if (!(dof >= 1)) fail("dof must be at least 1");
    const double k = uncertainty.k          ? number(*uncertainty.k)
                     : uncertainty.coverage ? coverage_factor(*uncertainty.coverage, dof)
                                            : 1;
    if (!(k > 0 && k < infinity)) fail("a coverage factor k must be above 0");
    if (!std::isfinite(above / k + below)) fail("this uncertainty is beyond the range of a double");
    if (above == 0 && below == 0) return;

    std::vector<std::string> parts;
    if (uncertainty.relative)
      parts.push_back(fmt::format("{}% of the value", brief(100 * size * uncertainty.factor)));
    if (uncertainty.k) parts.push_back(fmt::format("{} at k = {}", brief(above), k));
    if (uncertainty.coverage)
      parts.push_back(
          fmt::format("{} at {}, k = {}", brief(above), percent(*uncertainty.coverage), brief(k)));
    if (uncertainty.computed && parts.empty() && uncertainty.shape == nullptr)
      parts.push_back("computed as " + brief(above));
    const double u = (below / 2 + above / 2) / k;
    const double value = input_.summary.value;
    if (uncertainty.shape != nullptr) {
      const Distribution shape = uncertainty.shape->make();
      parts.push_back(fmt::format("{}, half-width {}", uncertainty.shape->full_name, brief(u)));
      input_.components.push_back({uncertainty.shape->full_name,
                                   u * shape.u,
                                   dof,
                                   shape.skewness,
                                   shape.excess_kurtosis,
                                   {placed(u, u), shape_curve(*uncertainty.shape)}});
      input_.pdf = [=] { return shape.pdf.placed(value, u); };
    } else if (dof < infinity && below == above) {
      add_student(u, dof);
    } else {
      if (below != above)
        parts.push_back(fmt::format("two half-normals, +{} −{}", brief(above), brief(below)));
      input_.components.push_back({.distribution = below == above ? "normal" : "two-sided",
                                   .u = u,
                                   .dof = dof,
                                   .variate = {placed(below / k, above / k)}});
      if (below != above)
        input_.pdf = [=] {
          return normal_pdf(value, std::max(below / k, 1e-9 * u), std::max(above / k, 1e-9 * u));
        };
    }
    Component& added = input_.components.back();
    added.label = uncertainty.label;
    added.tolerance = std::max(below, above);
    added.stated = below / 2 + above / 2;
    added.typed = uncertainty.typed;
    if (dof < infinity) parts.push_back(fmt::format("{} dof", std::round(10 * dof) / 10));
    if (parts.empty() &&
        quantity_.uncertainties.size() + readings_.size() + quantity_.arguments.size() > 1 &&
        !quantity_.uncertainties.empty()) {
      parts.push_back("normal, " + brief(u));
    }
    if (!parts.empty()) phrases_.push_back(fmt::to_string(fmt::join(parts, ", ")));
  }

  void combine() {
    InputSummary& summary = input_.summary;
    const auto& components = input_.components;
    for (const Component& component : components)
      summary.u = summary.u == 0 ? component.u : std::hypot(summary.u, component.u);
    if (components.size() == 1) summary.dof = components[0].dof;
    if (components.size() > 1) {
      double sum = 0;  // Welch–Satterthwaite
      for (const Component& component : components)
        sum += std::pow(component.u / summary.u, 4) / component.dof;
      summary.dof = 1 / sum;
    }
    summary.distribution = components.empty()      ? "exact"
                           : components.size() > 1 ? "sum"
                                                   : components[0].distribution;
  }

  void constrain(bool is_correlated) {
    const InputSummary& summary = input_.summary;
    auto& components = input_.components;
    const Interval bounds{quantity_.min ? place(*quantity_.min) : -infinity,
                          quantity_.max ? place(*quantity_.max) : infinity};
    if (!(bounds.low < bounds.high)) fail("min must be below max");
    if (quantity_.log_prior && !(bounds.low > 0)) {
      fail("prior=log needs a lower bound above 0, or all its weight lies at 0",
           "add one, as in a=5±2,min=0.1,prior=log");
    }
    if (components.empty()) {
      if (summary.value < bounds.low || summary.value > bounds.high)
        fail("this exact value lies outside its bounds");
      return;
    }
    input_.is_bounded = true;
    const std::string phrase =
        quantity_.min && quantity_.max
            ? fmt::format("between {} and {}", number(*quantity_.min), number(*quantity_.max))
        : quantity_.min
            ? fmt::format("at least {}", number(*quantity_.min))
            : fmt::format("at most {}", number(quantity_.max.value_or(Number{infinity})));
    phrases_.push_back(quantity_.log_prior ? phrase + ", prior flat in the logarithm" : phrase);

    const Pdf normal = normal_pdf(summary.value, summary.u, summary.u);
    const bool all_normal =
        std::ranges::all_of(components, [](const Component& c) { return c.variate.is_normal(); });
    if (is_correlated || (components.size() > 1 && !all_normal)) {
      if (quantity_.log_prior)
        fail("prior=log can't go with a correlation, or with components of different shapes");
      input_.cut = bounds;
      return;
    }
    const auto posterior = [&](const Pdf& pdf) {
      return quantity_.log_prior ? pdf.cut(bounds).with_log_prior() : pdf.cut(bounds);
    };
    input_.pdf = [pdf = posterior(all_normal ? normal : input_.pdf())] { return pdf; };
    // A sum of normals is one normal, which the first component then draws for all.
    for (Component& component : components) component.variate = {{0, 0, 0}};
    components[0].variate = {{}, curve_of(input_.pdf())};
    if (components[0].as_normal) components[0].as_normal = Variate{{}, curve_of(posterior(normal))};
    note_posterior();
  }

  [[nodiscard]] Curve curve_of(const Pdf& pdf) const {
    try {
      return std::make_shared<QuantileCurve>(pdf);
    } catch (const Error& error) {
      fail(error.what(), error.hint);
    }
  }

  void note_posterior() {
    if (row_.columns != nullptr) return;  // a table doesn't show it
    const auto [mean, sd] = input_.components[0].variate.moments();
    const bool has_moments = input_.components[0].dof > 2 || !input_.components[0].as_normal ||
                             (quantity_.min && quantity_.max);
    input_.summary.posterior_mean = has_moments ? mean : undefined;
    input_.summary.posterior_sd = has_moments ? sd : undefined;
  }

  const std::string& name_;
  const Quantity& quantity_;
  Row row_;
  std::vector<Real> row_readings_;
  const std::vector<Real>& readings_ =
      quantity_.reading_columns.empty() ? quantity_.readings : row_readings_;
  Input input_;
  std::vector<std::string> phrases_;
};

}  // namespace

bool is_blurred(const Input& input) {
  constexpr double finest = 1e-10;  // at which a double has six digits of u
  const bool has_places =
      input.is_bounded || (!input.components.empty() && input.components[0].variate.curve);
  return has_places && input.summary.u > 0 &&
         input.summary.u < finest * std::abs(input.summary.value);
}

double departure(const Input& input) {
  const InputSummary& stated = input.summary;
  if (input.draws) return input.draws->departures[input.place_in_draws];
  if (input.cut)
    return std::max(0.0, 3 * stated.u - std::min(stated.value - input.cut->low,
                                                 input.cut->high - stated.value));
  double sum = 0;
  for (const Component& component : input.components) {
    const Variate& variate = component.as_normal ? *component.as_normal : component.variate;
    if (variate.is_normal()) continue;
    const double centre = &component == input.components.data() ? stated.value : 0;
    const double u = input.is_bounded ? stated.u : component.u;
    double worst = 0;
    for (const double z : {-2.0, -1.0, 1.0, 2.0})
      worst = std::max(worst, std::abs(variate(z) - centre - z * u));
    sum += worst * (stated.u > 0 ? u / stated.u : 1);
  }
  return sum;
}

Input make_input(const std::string& name, const Quantity& quantity, Row row, bool is_correlated,
                 Frame frame) {
  return InputMaker(name, quantity, row, frame).run(is_correlated);
}

}  // namespace errprop
