#include "fit/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "columns/pairing.hpp"
#include "fit/data.hpp"
#include "fit/estimate.hpp"
#include "fit/parameters.hpp"
#include "fit/plan.hpp"
#include "language/binder.hpp"
#include "lowering/make_problem.hpp"
#include "propagation/propagate.hpp"
#include "propagation/warnings.hpp"
#include "report/quote.hpp"
#include "rows/row_result.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

/// Prior odds times evidence, among the models of each column.
void compare(std::vector<Fit>& fits, const std::vector<double>& prior_odds) {
  for (Fit& fit : fits) {
    std::vector<std::size_t> rivals;
    for (std::size_t i = 0; i < fits.size(); ++i) {
      if (fits[i].column == fit.column) rivals.push_back(i);
    }
    if (rivals.size() == 1) continue;
    const bool by_laplace = std::ranges::all_of(
        rivals, [&](std::size_t i) { return std::isfinite(fits[i].log_evidence); });
    const auto log_weight = [&](std::size_t i) {
      // Of two models that fit exactly, the simpler one wins.
      const double bic = std::isinf(fits[i].bic) ? -1e6 * fits[i].dof : fits[i].bic;
      return (by_laplace ? fits[i].log_evidence : -bic / 2) +
             (prior_odds.empty() ? 0 : std::log(prior_odds[i]));
    };
    const auto own = static_cast<std::size_t>(&fit - fits.data());
    double against = 0;
    for (const std::size_t i : rivals) against += std::exp(log_weight(i) - log_weight(own));
    fit.probability = 1 / against;
    fit.odds_from = by_laplace ? "laplace" : "bic";
    fit.chosen = own == std::ranges::max(rivals, {}, log_weight);
  }
}

/// A new reading that is taken as exact would lose most of its uncertainty.
void refuse_bare_reading(const Statement& formula, const std::vector<Fit>& fits) {
  for (const Term& term : formula.expression) {
    if (term.op != Op::input || !std::ranges::contains(fits, term.text, &Fit::column)) continue;
    throw Error(
        formula.spot(term.text),
        fmt::format("{} is what the model is fitted to, so new readings of it need a name and an "
                    "uncertainty",
                    term.text),
        fmt::format("write {0}0 here, with {0}0=@{0}±fit for the scatter of the fit", term.text));
  }
}

/// Leave out the models' helpers that make no sense alone: those that use a column, or a parameter
/// of a model that lost. Any other formula that does is an error.
void drop_helpers(FitPlan& plan, const std::vector<Fit>& fits, bool has_second_table) {
  std::map<std::string, std::string> lost;
  for (const Statement& series : plan.data)
    lost.emplace(series.name, "stands for a whole column, so only a model can use it");
  for (const bool chosen : {false, true}) {
    for (const Fit& fit : fits) {
      for (const Fit::Parameter& parameter : fit.parameters) {
        if (fit.chosen && chosen) lost.erase(parameter.name);
        if (!fit.chosen && !chosen)
          lost[parameter.name] =
              fmt::format("is a parameter of {}, which is not the most probable model", fit.model);
      }
    }
  }
  for (auto statement = plan.rest.begin(); statement != plan.rest.end();) {
    const auto term = std::ranges::find_if(statement->terms(), [&](const Term& t) {
      return t.is_reference() && lost.contains(std::string(t.name()));
    });
    const std::string name(statement->name);
    const bool is_helper = std::ranges::any_of(
        plan.models, [&](const FitModel& model) { return model.names.contains(name); });
    if (has_second_table && !is_helper) refuse_bare_reading(*statement, fits);
    // The second table may have a column of the same name.
    if (term == statement->terms().end() ||
        (has_second_table && !is_helper &&
         std::ranges::contains(plan.data, term->name(), &Statement::name))) {
      ++statement;
      continue;
    }
    const std::string why = lost[std::string(term->name())];
    if (!is_helper) {
      throw Error(statement->spot(term->text), fmt::format("'{}' {}", term->name(), why),
                  "write the formula in the parameters of the model that is used");
    }
    lost[name] = fmt::format("uses '{}', which {}", term->name(), why);
    plan.rest.erase(statement);
    statement = plan.rest.begin();
  }
}

std::vector<std::string> names_in_formulas(std::vector<Statement> statements) {
  std::erase_if(statements, [](const Statement& s) { return s.kind == Kind::input; });
  return free_names(statements);
}

/// The job's other statements, after an input for each parameter.
std::vector<Statement> statements_after(FitPlan& plan, const std::vector<Fit>& fits,
                                        const std::vector<FittedModel>& fitted,
                                        bool has_second_table) {
  drop_helpers(plan, fits, has_second_table);
  const auto reading = std::ranges::find_if(plan.rest, is_new_reading);
  if (reading != plan.rest.end() && std::ranges::count_if(fits, &Fit::chosen) > 1)
    throw Error(reading->quantity.spot,
                "several columns are fitted, so ±fit could mean the scatter of any",
                "fit one at a time");
  const std::vector<std::string> wanted = names_in_formulas(plan.rest);
  std::erase_if(plan.rest, [&](const Statement& s) {
    const auto uses = [&](const FitModel& model) {
      return model.names.contains(std::string(s.name));
    };
    return s.kind == Kind::input && !std::ranges::contains(wanted, s.name) &&
           std::ranges::any_of(plan.models, uses);
  });
  std::vector<Statement> statements;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (fits[i].chosen)
      statements.append_range(fitted_inputs(plan.models[i], fitted[i], plan.rest));
  }
  statements.append_range(plan.rest);
  return statements;
}

Report propagate_rest(FitPlan& plan, std::vector<Fit>& fits, const std::vector<FittedModel>& fitted,
                      const Options& options) {
  BoundJob job =
      sorted_into_job(bind_names(statements_after(plan, fits, fitted, false), nullptr, 0));
  const std::vector<std::string> wanted = names_in_formulas(plan.rest);
  Options with_budgets = options;  // for `warn_of_valley`
  with_budgets.details = true;
  if (!job.asks_nothing()) return propagate(make_problem(std::move(job)), with_budgets);
  if (options.steps || options.target)
    throw Error(fmt::format("{} is for a formula of the fitted parameters, and there is none",
                            options.steps ? "--steps" : "--target"),
                "add one, as in x0=-a/b");
  for (const Statement& statement : plan.rest) {
    if (statement.kind == Kind::condition)
      throw Error(statement.spot(*statement.text), "a condition doesn't constrain a fit",
                  "bound a parameter by a prior, as in a=uniform(0,9)");
    if (statement.kind == Kind::input && !std::ranges::contains(wanted, statement.name)) {
      fits[0].warnings.push_back(unused_input_warning(statement.name));
    }
  }
  return {.seed = options.seed,
          .coverage = coverage_of(options),
          .coverage_factor = options.coverage_factor};
}

/// For a fit whose parameters lie along a curved valley.
void warn_of_valley(const Fit& fit, const Report& report, Result& result) {
  const auto is_parameter = [&](const BudgetRow& row) {
    return std::ranges::contains(fit.parameters, report.inputs[row.input].name,
                                 &Fit::Parameter::name);
  };
  if (result.linear_holds || !result.monte_carlo ||
      (result.linear && std::ranges::none_of(result.budget, is_parameter)))
    return;
  result.warnings.push_back(
      {WarningCode::poor_covariance,
       fmt::format("The parameters of {} lie along a curved valley, which Monte Carlo's normal "
                   "draws don't follow. To be sure of {}, make it a parameter of the model.",
                   fit.model, result.name)});
}

std::pair<std::vector<Fit>, std::vector<FittedModel>> fit_models(const FitPlan& plan,
                                                                 const std::vector<Series>& data,
                                                                 const Options& options) {
  if (!options.prior_odds.empty() && options.prior_odds.size() != plan.models.size())
    throw Error(fmt::format("--prior-odds has {} weights for {} models", options.prior_odds.size(),
                            plan.models.size()));
  std::vector<Fit> fits;
  std::vector<FittedModel> fitted;
  fits.reserve(plan.models.size());
  for (const FitModel& model : plan.models)
    fits.push_back(fitted.emplace_back(estimate(model, data, options)).fit);
  compare(fits, options.prior_odds);
  for (const Fit& fit : fits) {
    if (fit.chosen && !fit.odds_from.empty())
      options.notify({NoteCode::chosen_model, fmt::format("{} is the most probable model ({})",
                                                          fit.model, percent(fit.probability))});
  }
  return {std::move(fits), std::move(fitted)};
}

Report fit_and_propagate(FitPlan plan, const std::vector<Series>& data, const Options& options) {
  auto [fits, fitted] = fit_models(plan, data, options);
  Report report = propagate_rest(plan, fits, fitted, options);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (!fits[i].chosen) continue;
    if (!fitted[i].is_curved) continue;
    for (Result& result : report.results) warn_of_valley(fits[i], report, result);
  }
  for (const FitModel& model : plan.models)
    report.has_natural_log |= model.compiled.has_natural_log;
  report.fits = std::move(fits);
  return report;
}

/// The parameters and then the results, with the correlations that a later job needs.
std::vector<ResultColumn> columns_of(const Report& report, const Options& options) {
  std::vector<ResultColumn> columns;
  const auto add = [&](const Result& result, double dof) {
    ResultColumn& column = columns.emplace_back(column_of(result, options));
    if (!options.omits_shared) column.parts.push_back({result.name + "_dof", false, {dof}});
  };
  const auto correlate = [&](std::size_t first, const Matrix& correlation) {
    for (std::size_t i = 0; i < correlation.size() && !options.omits_shared; ++i) {
      for (std::size_t j = 0; j < i; ++j)
        columns[first + i].parts.push_back(
            {fmt::format("{}_{}_corr", columns[first + j].name, columns[first + i].name),
             false,
             {correlation[i][j]}});
    }
  };

  for (const Fit& fit : report.fits) {
    const std::size_t first = columns.size();

    for (const auto& [name, unit, value, u, interval, dof] : fit.parameters)
      add({.name = name,
           .unit = unit,
           .best = {Method::linear, value, u, u, u},
           .linear = Linear{value, u},
           .warnings = fit.warnings},
          dof);
    correlate(first, fit.correlation);
  }
  for (const Result& result : report.results) add(result, result.best.dof);
  for (const Probability& probability : report.probabilities)
    columns.emplace_back(column_of(as_result(probability), options)).is_probability = true;
  return columns;
}

}  // namespace

std::vector<std::string> fit_column_names(const std::vector<Statement>& statements) {
  std::vector<std::string> names = column_names(statements);
  for (const Statement& statement : statements) {
    const auto reads_it = [&](const Statement& s) {
      return s.name == statement.name && s.has_columns();
    };
    if (statement.kind == Kind::formula && !statement.name.empty() &&
        std::ranges::none_of(statements, reads_it))
      names.emplace_back(statement.name);
  }
  return names;
}

std::vector<Statement> after_fits(const std::vector<Statement>& statements, Source& table,
                                  const Covariance* covariance, const Options& options) {
  FitPlan plan = plan_fits(statements, table, options.notify, true);
  const auto [fits, fitted] =
      fit_models(plan, load_fit_data(plan, table, {}, covariance, options).series[0], options);
  for (const Fit& fit : fits) {
    if (!fit.chosen) continue;
    std::vector<std::string> parameters;
    parameters.reserve(fit.parameters.size());
    for (const Fit::Parameter& p : fit.parameters)
      parameters.push_back(fmt::format("{} = {}", p.name, quoted(p.value, p.u, p.unit, {})));
    options.notify(
        {NoteCode::fitted_model, fmt::format("{} gives {}", fit.model, listed(parameters))});
    for (const Warning& warning : fit.warnings)
      options.notify({NoteCode::fitted_model,
                      fmt::format("{}: {} [{}]", fit.model, warning.message, code(warning.code)),
                      Severity::warning});
  }
  std::vector<Statement> rest = statements_after(plan, fits, fitted, true);
  if (std::ranges::all_of(rest, [](const Statement& s) { return s.kind == Kind::input; }))
    throw Error("every formula is a model, so none is left for the rows",
                "give a result a name that is no column of the fitted table, as in c0=(A0-a)/b");
  return rest;
}

void fit_groups(const std::vector<Statement>& statements, Source& table,
                const std::vector<std::size_t>& key_columns, const Covariance* covariance,
                const Options& options, const GroupUse& use) {
  FitPlan plan = plan_fits(statements, table, options.notify, false);
  for (const FitModel& model : plan.models) {
    if (use.row && std::ranges::count(plan.models, model.column, &FitModel::column) > 1)
      throw Error("a table of groups has no room for rival models",
                  "add --json, or fit one at a time");
  }
  const LoadedGroups data = load_fit_data(plan, table, key_columns, covariance, options);
  Options own = use.row ? options_for_rows(options) : options;
  if (!key_columns.empty()) {
    std::tie(own.threads, own.progress) = std::pair(1, nullptr);
    own.notify = [](const Note&) {};
  }
  const auto answer = [&](std::size_t group) {
    GroupRow row{data.index.described(group, table, key_columns)};
    row.group.rows = data.series[group][0].values.size();
    try {
      Report report = fit_and_propagate(plan, data.series[group], own);
      use.row ? (void)(row.columns = columns_of(report, own))
              : (void)(row.group.answer = std::move(report));
    } catch (const Error& error) {
      row.group.answer = error;
    }
    return row;
  };
  answer_groups(data.series.size(), options, answer, use);
}

}  // namespace errprop
