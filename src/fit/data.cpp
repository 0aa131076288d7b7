#include "fit/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "columns/carried.hpp"
#include "distribution/symmetric.hpp"
#include "model/shared.hpp"
#include "rows/slopes.hpp"

namespace errprop {
namespace {

/// With each series as a result.
Problem problem_of(const FitPlan& plan) {
  Problem problem = problem_of_series(plan.data, plan.rest);
  for (std::size_t i = 0; i < plan.data.size(); ++i)
    problem.results.push_back(
        {.name = problem.inputs[i].name, .node = problem.graph.input(i), .inputs = {i}});
  const auto place = [&](std::string_view name) {
    return static_cast<std::size_t>(std::ranges::find(plan.data, name, &Statement::name) -
                                    plan.data.begin());
  };
  for (const Statement& pair : plan.correlations) {
    const auto& [a, b, r, rounding] = pair.correlation;
    if (r.is_column() || r.value != 0)
      problem.correlations.push_back({std::min(place(a), place(b)), std::max(place(a), place(b)), r,
                                      rounding, pair.spot(*pair.text)});
  }
  return with_labelled_errors(std::move(problem), plan.labels, {.are_joined = true});
}

/// Where the further series lie.
struct Layout {
  std::size_t data;
  std::size_t sources;

  /// Of a below b.
  [[nodiscard]] std::size_t correlation(std::size_t a, std::size_t b) const {
    return data + b * (b - 1) / 2 + a;
  }
  [[nodiscard]] std::size_t contributions(std::size_t source) const {
    return correlation(0, data) + source * (data + 1);
  }
  [[nodiscard]] std::size_t dof(std::size_t source) const { return contributions(source) + data; }
};

void append_row(RowSlopes& slopes, std::size_t k, Layout layout, std::vector<Series>& series) {
  const std::size_t width = slopes.width();
  const auto covariance = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for (std::size_t at = layout.sources * width + k; at < slopes.of(a).gradient.size();
         at += width)
      sum += slopes.of(a).gradient[at] * slopes.of(b).gradient[at];
    return sum;
  };
  for (std::size_t b = 0; b < layout.data; ++b) {
    auto& [values, sigmas, digits] = series[b];
    const double sigma = std::sqrt(covariance(b, b));
    if (sigma != 0 || !sigmas.empty()) sigmas.resize(values.size());
    if (sigma != 0 || !sigmas.empty()) sigmas.push_back(sigma);
    values.push_back(slopes.of(b).value[k]);
    for (std::size_t a = 0; a < b; ++a) {
      const double both = covariance(a, b);
      series[layout.correlation(a, b)].values.push_back(
          both == 0 ? 0 : both / (sigma * std::sqrt(covariance(a, a))));
    }
    for (std::size_t source = 0; source < layout.sources; ++source)
      series[layout.contributions(source) + b].values.push_back(
          slopes.of(b).gradient[source * width + k]);
  }
  for (std::size_t source = 0; source < layout.sources; ++source)
    series[layout.dof(source)].values.push_back(
        slopes.dofs().empty() ? infinity : slopes.dofs()[source * width + k]);
}

std::vector<Fault> append_block(RowSlopes& slopes, const ColumnBlock& block, Layout layout,
                                std::vector<Series>& series) {
  std::vector<Fault> faults;
  for (std::size_t first = 0, size = 0; first < block.size; first += size) {
    size = slopes.load(block, first);
    for (std::size_t k = 0; k < size; ++k) {
      const auto is_known = [&](std::size_t i) { return std::isfinite(slopes.of(i).value[k]); };
      if (std::ranges::all_of(std::views::iota(0UZ, layout.data), is_known)) {
        append_row(slopes, k, layout, series);
      } else {
        faults.push_back(
            slopes.inputs()
                .lack(k)
                .or_else([&] { return slopes.inputs().fault(k); })
                .value_or(Fault{first + k, std::nullopt,
                                "the correlations or the parts of its errors are impossible"}));
      }
    }
  }
  return faults;
}

void tell_model(FitModel& model, const FitPlan& plan, const LoadedGroups& groups, Layout layout) {
  const auto correlation = [&](std::size_t a, std::size_t b) {
    const std::size_t series = layout.correlation(std::min(a, b), std::max(a, b));
    const auto has_any = [&](const std::vector<Series>& data) {
      return std::ranges::any_of(data[series].values, [](double r) { return r != 0; });
    };
    return a != b && std::ranges::any_of(groups.series, has_any) ? std::optional(series)
                                                                 : std::nullopt;
  };
  for (FitModel::Variable& variable : model.variables) {
    variable.correlation = correlation(variable.series, model.response);
    for (const FitModel::Variable& other : model.variables) {
      if (variable.series != other.series && correlation(variable.series, other.series))
        throw Error(fmt::format(
            "{} and {} are correlated, and a fit takes a correlation only with {}",
            plan.data[variable.series].name, plan.data[other.series].name, model.column));
    }
  }
  for (std::size_t source = 0; source < layout.sources; ++source)
    model.shared_errors.push_back({layout.contributions(source), layout.data, layout.dof(source)});
  // Where all of its error is shared, the rest is its scatter.
  if (layout.sources != 0) model.has_error_column = false;
}

void add_covariance(FitPlan& plan, LoadedGroups& groups, const Covariance& covariance) {
  const FitModel& first = plan.models[0];
  if (std::ranges::count(plan.models, first.response, &FitModel::response) !=
          std::ssize(plan.models) ||
      groups.series.size() != 1)
    throw Error(fmt::format(
        "{} is the covariance of one column's rows, and can't serve several columns or groups",
        covariance.file));
  Series& y = groups.series[0][first.response];
  if (!y.sigmas.empty() || first.is_of_counts)
    throw Error(
        fmt::format("{} has uncertainties of its own, beside those in {}", first.column,
                    covariance.file),
        fmt::format("write {0}=@{0} if the matrix holds them all; else add them to its diagonal",
                    first.column));
  const std::size_t n = covariance.sigmas.size();
  if (y.values.size() != n)
    throw Error(fmt::format("{} is the covariance of {} rows, but the table has {} complete ones",
                            covariance.file, n, y.values.size()));
  y.sigmas = covariance.sigmas;
  const auto factor = std::make_shared<std::vector<double>>(covariance.correlation);
  cholesky(factor->data(), n);
  if (is_nearly_singular(factor->data(), n))
    throw Error(
        fmt::format("{} is singular, which would give some combination of the rows infinite weight",
                    covariance.file),
        "leave out the rows that follow from the others");
  for (FitModel& model : plan.models) model.row_factor = factor;
}

}  // namespace

LoadedGroups load_fit_data(FitPlan& plan, Source& table,
                           const std::vector<std::size_t>& key_columns,
                           const Covariance* covariance, const Options& options) {
  std::vector<Note> notes;
  const Model model(with_carried_errors(problem_of(plan), table, plan.correlations, false, notes));
  require_common_errors(model, table, key_columns);
  std::ranges::for_each(notes, options.notify);
  for (const auto& [name, quantity] : std::span(model.inputs).first(model.shared_inputs)) {
    const std::vector<std::string> members = members_of_axis(name);
    for (const Statement& typed : plan.rest) {
      if (typed.name == name || std::ranges::contains(members, typed.name))
        throw Error(
            typed.spot(typed.name),
            fmt::format(
                "the rows share an error named {}, which can't be an input beside their fit",
                typed.name),
            "if this is another, give it another name");
    }
  }
  const Layout layout{plan.data.size(), model.shared_inputs};
  const bool is_plain = model.inputs.size() == plan.data.size() && model.correlations.empty();
  LoadedGroups groups =
      is_plain
          ? load_inputs(table, model, key_columns, options)
          : load_rows(table, model, layout.contributions(layout.sources), key_columns, options,
                      [&]() -> SeriesReader {
                        return [&, slopes = std::make_unique<RowSlopes>(model, table.slot_names())](
                                   const ColumnBlock& block, std::vector<Series>& series) {
                          return append_block(*slopes, block, layout, series);
                        };
                      });
  if (groups.series.empty() || groups.series[0][0].values.empty())
    throw Error(fmt::format("{} has no complete row of data", table.name()));
  for (FitModel& fitted : is_plain ? std::span<FitModel>() : plan.models)
    tell_model(fitted, plan, groups, layout);
  if (covariance != nullptr) add_covariance(plan, groups, *covariance);
  return groups;
}

}  // namespace errprop
