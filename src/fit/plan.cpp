#include "fit/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "columns/header_units.hpp"
#include "columns/pairing.hpp"
#include "errprop/limits.hpp"
#include "fit/dimensions.hpp"
#include "fit/parameters.hpp"
#include "language/binder.hpp"
#include "language/constants.hpp"
#include "lowering/make_problem.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

std::string label_of(const Statement& input) {
  const std::string& unit = input.quantity.unit.text;
  return unit.empty() ? std::string(input.name) : fmt::format("{} ({})", input.name, unit);
}

void require_exact(Spot quantity) {
  const std::optional<WrittenQuantity> read = parse_quantity(quantity);
  if (read && read->is_exact()) return;
  throw Error(quantity, "a quantity in a model needs a name",
              "as in a=5±1, which makes it a parameter with a prior");
}

/// No fit can tell that a constant is uncertain by less than this share. That leaves G, which
/// becomes a parameter with a prior.
constexpr double finest_constant = 1e-8;

Statement constant_in_model(Statement constant) {
  Quantity& quantity = constant.quantity;
  quantity.block = nullptr;
  std::erase_if(quantity.uncertainties, [&](const Uncertainty& u) {
    return u.plus.value < finest_constant * quantity.value.value;
  });
  return constant;
}

class Planner {
 public:
  Planner(const std::vector<Statement>& statements, Source& table, const Notify& notify,
          bool has_second_table)
      : statements_(statements),
        table_(table),
        notify_(notify),
        has_second_table_(has_second_table) {
    for (const Statement& statement : statements) {
      if (!statement.name.empty()) mention(std::string(statement.name));
      for (const Term& term : statement.terms()) {
        if (term.op == Op::input) mention(std::string(term.text));
      }
    }
  }

  FitPlan run() {
    refuse_units_like_columns(statements_, table_, true);
    std::vector<Statement> own;  // what names this table's columns
    for (const Statement& statement : statements_) {
      const bool is_column = statement.kind == Kind::input && statement.quantity.has_columns();
      if (is_column && is_new_reading(statement) && !has_second_table_)
        throw Error(statement.quantity.spot, "new readings in a column need a table of their own",
                    "give it with --csv");
      if (is_column && has_second_table_ && !is_modelled(statement.name)) {
        pending_.push_back(statement);
        continue;
      }
      if (is_column) add_series(statement);
      if (statement.kind != Kind::correlation || !has_second_table_) own.push_back(statement);
    }
    const std::vector<const Statement*> models = find_models();
    used_ = named_columns(table_, own);
    for (const Statement& statement : statements_) {
      if (!std::ranges::contains(models, &statement) &&
          !(statement.kind == Kind::input && statement.quantity.has_columns()))
        note(statement);
    }
    for (const Statement* model : models) plan_.models.push_back(model_of(*model));
    plan_.rest.append_range(pending_);
    take_correlations();
    take_labels();
    for (const auto& [name, start] : starts_) {
      if (!parameters_.contains(name))
        throw Error(start->spot(start->name),
                    fmt::format("'{}' has a starting value, but is no parameter of a model", name));
    }
    for (const Statement& statement : plan_.rest) {
      const auto is_fitted = [&](std::string_view name) {
        return parameters_.contains(std::string(name)) || known_series(name);
      };
      if (statement.kind == Kind::correlation &&
          (is_fitted(statement.correlation.a) || is_fitted(statement.correlation.b))) {
        throw Error(
            statement.spot(*statement.text),
            "a fit takes no correlation for its priors, and for its columns only among themselves");
      }
    }
    std::erase_if(plan_.rest, [&](const Statement& s) {
      return s.kind == Kind::input && parameters_.contains(std::string(s.name));
    });
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool is_modelled(std::string_view name) const {
    return std::ranges::any_of(
        statements_, [&](const Statement& s) { return s.kind == Kind::formula && s.name == name; });
  }

  void take_correlations() {
    std::erase_if(plan_.rest, [&](const Statement& s) {
      const bool is_of_data = s.kind == Kind::correlation && known_series(s.correlation.a) &&
                              known_series(s.correlation.b);
      if (is_of_data) plan_.correlations.push_back(s);
      return is_of_data;
    });
    std::vector<Statement> statements = plan_.data;
    statements.append_range(plan_.correlations);
    plan_.correlations.append_range(column_correlations(statements, table_, used_));
    for (Statement& pair : plan_.correlations) {
      if (std::string phrase = bind_columns(pair, table_); !phrase.empty())
        notify_({NoteCode::column_read, std::move(phrase)});
    }
  }

  void take_labels() {
    const auto is_in = [](const std::vector<Statement>& inputs, const std::string& label) {
      return std::ranges::any_of(inputs, [&](const Statement& s) {
        return std::ranges::contains(s.quantity.uncertainties, label, &Uncertainty::label);
      });
    };
    for (const Statement& s : statements_) {
      if (s.kind != Kind::label) continue;
      const std::string label = usual_label(s.correlation.a);
      plan_.labels[label] = s.correlation.r.value;
      if (plan_.labels[label] > 0 && is_in(plan_.data, label) && is_in(plan_.rest, label))
        throw Error(
            s.spot(s.correlation.a),
            fmt::format(
                "a fit can't correlate the {} errors of its rows with those of other inputs",
                label),
            "make that error a parameter of the model, as in y=k*(a+b*x) k=1±0.02");
      if (is_in(plan_.data, label) && !is_in(plan_.rest, label))
        std::erase_if(plan_.rest, [&](const Statement& other) { return is_same_pair(other, s); });
    }
  }

  void mention(const std::string& name) {
    if (!std::ranges::contains(mentioned_, name)) mentioned_.push_back(name);
  }

  void note(const Statement& statement) {
    if (statement.kind != Kind::start) plan_.rest.push_back(statement);
    if (statement.name.empty()) return;
    if (!(statement.kind == Kind::start ? starts_ : definitions_)
             .emplace(statement.name, &statement)
             .second) {
      throw Error(statement.spot(statement.name),
                  fmt::format("'{}' is defined twice", statement.name));
    }
  }

  std::size_t add_series(Statement input) {
    Quantity& quantity = input.quantity;
    const bool is_count = is_modelled(input.name) && quantity.family != nullptr &&
                          quantity.family->name == "count" && quantity.uncertainties.empty();
    if (is_count) {
      counts_.insert(plan_.data.size());
      quantity = {.spot = quantity.spot, .value = quantity.arguments[0], .unit = quantity.unit};
    }
    notify_({NoteCode::column_read,
             bind_columns(input, table_,
                          is_count                  ? "as counts"
                          : is_modelled(input.name) ? "with no errors, so its scatter is estimated"
                                                    : "taken as exact")});
    plan_.data.push_back(std::move(input));
    return plan_.data.size() - 1;
  }

  [[nodiscard]] std::optional<std::size_t> known_series(std::string_view name) const {
    const auto found = std::ranges::find(plan_.data, name, &Statement::name);
    return found == plan_.data.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - plan_.data.begin());
  }

  std::optional<std::size_t> series_of(const std::string& name) {
    if (const auto known = known_series(name)) return known;
    if (const auto given = std::ranges::find(pending_, name, &Statement::name);
        given != pending_.end()) {
      const std::size_t series = add_series(*given);
      pending_.erase(given);
      return series;
    }
    const auto column =
        starts_.contains(name) ? std::nullopt : find_column(table_, name, mentioned_);
    return column ? std::optional(add_series(column_input(table_, name, *column, used_)))
                  : std::nullopt;
  }

  /// The formulas that are named after a column; in another letter case only if none is exactly.
  [[nodiscard]] std::vector<const Statement*> find_models() const {
    std::vector<const Statement*> exact;
    std::vector<const Statement*> loose;
    for (const Statement& statement : statements_) {
      if (statement.kind != Kind::formula || statement.name.empty()) continue;
      if (known_series(statement.name) ||
          std::ranges::contains(table_.headings(), statement.name, &Heading::name)) {
        exact.push_back(&statement);
      } else if (find_column(table_, statement.name, mentioned_)) {
        loose.push_back(&statement);
      }
    }
    if (!exact.empty() || !loose.empty()) return exact.empty() ? loose : exact;
    std::vector<std::string> names;
    for (const Heading& column : table_.headings()) names.push_back(column.name);
    throw Error(fmt::format("no formula is named after a column of {}, so there is no model to fit",
                            table_.name()),
                table_.has_header()
                    ? "write a model as in y=a+b*x; the columns are " + listed(names)
                    : "it has no header, so name its columns too: y=a+b*x x=@1 y=@2±@3");
  }

  /// The model with all that it draws on. Columns and parameters stand in as inputs to be set.
  std::vector<Statement> gather(const Statement& model, FitModel& fit) {
    std::vector<Statement> job{model};
    job[0].name = {};
    for (std::size_t i = 0; i < job.size(); ++i) {
      const Statement user = job[i];
      for (const Term& term : user.terms()) {
        if (!term.is_reference() || (user.kind == Kind::input && term.text == user.name)) continue;
        const std::string name(term.name());
        if (term.construct == Construct::call && !definitions_.contains(name))
          continue;  // the binder says so
        if (!is_name(name)) {
          require_exact(user.spot(term.text));
          continue;
        }
        if (name == model.name)
          throw Error(user.spot(term.text), fmt::format("a model of {0} can't use {0}", name));
        const auto defined = definitions_.find(name);
        const bool is_given = defined != definitions_.end() || starts_.contains(name);
        if (fit.names.contains(name) ||
            (!is_given && !series_of(name) && default_constant(user, term.text)))
          continue;
        fit.names.insert(name);
        if (defined != definitions_.end()) {
          job.push_back(*defined->second);
        } else if (is_constant_of_nature(name)) {
          if (const Defined constant = find_constant(name))
            job.push_back(constant_in_model(constant->statement));
        } else if (const auto series = series_of(name)) {
          job.push_back(plan_.data[*series]);
        } else {
          job.push_back(input_statement(name, {.is_free = true}));
          if (is_given) job.back().quantity.unit = starts_[name]->quantity.unit;
        }
      }
    }
    return job;
  }

  [[nodiscard]] bool is_parameter(const Statement& statement) const {
    return statement.kind == Kind::input && !known_series(statement.name) &&
           !statement.quantity.is_exact();
  }

  void give_units(std::vector<Statement>& job, const Unit& response) {
    const auto has_own_unit = [](const Statement& s) {
      const auto has_unit = [&](const Term& term) {
        const auto literal = term.op == Op::input && !is_name(term.text)
                                 ? parse_quantity(s.spot(term.text))
                                 : std::nullopt;
        return literal && !literal->unit.dimension.is_number();
      };
      return !is_constant_of_nature(s.name) && (!s.quantity.unit.dimension.is_number() ||
                                                std::ranges::any_of(s.expression, has_unit));
    };
    for (Statement& s : job) {
      if (is_constant_of_nature(s.name) && response.dimension.is_number() &&
          std::ranges::none_of(job, has_own_unit))
        s.quantity.unit = {};
    }
    std::vector<std::string> unknowns;
    for (const bool parameters : {true, false}) {
      for (const Statement& s : job) {
        if (s.kind == Kind::input && !known_series(s.name) && s.quantity.unit.text.empty() &&
            is_parameter(s) == parameters)
          unknowns.emplace_back(s.name);
      }
    }
    for (auto& [name, unit] : infer_units(*bind_names(job, nullptr, 0)[0], response, unknowns)) {
      for (auto* list : {&job, &plan_.rest}) {
        const auto input = std::ranges::find_if(*list, [&, &name = name](const Statement& s) {
          return s.kind == Kind::input && s.name == name;
        });
        if (input == list->end()) continue;
        input->quantity.unit = unit;
        input->quantity.has_inferred_unit = is_parameter(*input) || !unit.text.empty();
      }
    }
    job[0].to = response.text.empty() ? Unit{.text = "plain numbers, as its column is"} : response;
  }

  FitModel model_of(const Statement& model) {
    FitModel fit{.text = fmt::format("{}={}", model.name, model.body),
                 .response = series_of(std::string(model.name)).value()};
    fit.column = plan_.data[fit.response].name;
    fit.label = label_of(plan_.data[fit.response]);
    fit.unit = plan_.data[fit.response].quantity.unit;
    fit.is_of_counts = counts_.contains(fit.response);
    fit.has_error_column = !plan_.data[fit.response].quantity.is_bare();
    std::vector<Statement> job = gather(model, fit);
    for (Statement& input : job) {  // which are correlated where the data are loaded
      if (is_parameter(input)) continue;
      for (Uncertainty& u : input.quantity.uncertainties) u.label.clear();
    }
    give_units(job, plan_.data[fit.response].quantity.unit);
    const std::vector<Defined> definitions = bind_names(std::move(job), nullptr, 0);
    try {
      fit.compiled = Model(make_problem({.results = {definitions[0]}}));
    } catch (Error& error) {
      advise_on_units(error, table_);
      throw;
    }

    if (fit.compiled.results.size() > 1)
      throw Error(model.spot(model.body), "a model must be real",
                  "fit its abs(…), arg(…), re(…) or im(…)");
    for (const std::string& name : mentioned_) {
      const auto& inputs = fit.compiled.inputs;
      const auto found = std::ranges::find(inputs, name, &NamedQuantity::name);
      if (found == inputs.end()) continue;
      const auto index = static_cast<std::size_t>(found - inputs.begin());
      if (const auto series = known_series(name)) {
        fit.variables.push_back({index, *series, label_of(plan_.data[*series])});
      } else if (!found->quantity->is_exact()) {
        fit.parameters.push_back(parameter_of(*found, index));
      }
    }
    if (fit.parameters.empty())
      throw Error(model.spot(*model.text), "this model has no parameter to fit",
                  "a parameter is a name that is neither a column nor fixed");
    if (fit.parameters.size() > limits::fit_parameters)
      throw Error(
          fmt::format("a model has too many parameters: the limit is {}", limits::fit_parameters));
    for (const FitModel::Parameter& parameter : fit.parameters) {
      if (parameters_.emplace(parameter.name, fit.response).first->second == fit.response) continue;
      throw Error(
          fmt::format(
              "models of different columns are fitted each on its own, so they can't share {}",
              parameter.name),
          "give each its own name");
    }
    return fit;
  }

  FitModel::Parameter parameter_of(const NamedQuantity& input, std::size_t index) {
    const Quantity& quantity = *input.quantity;
    FitModel::Parameter parameter{input.name, quantity.unit, index};
    if (!quantity.is_free)
      parameter.start =
          parameter.prior.emplace(make_input(input.name, quantity, {}, false)).centre();
    if (const auto start = starts_.find(parameter.name); start != starts_.end()) {
      const Quantity& given = start->second->quantity;
      if (given.has_columns() ||
          (!given.unit.text.empty() && given.unit.text != quantity.unit.text)) {
        throw Error(given.spot, "a starting value is a number, in the unit of its prior");
      }
      parameter.start = given.value.value;
      parameter.has_start = true;
    }
    return parameter;
  }

  const std::vector<Statement>& statements_;
  Source& table_;
  const Notify& notify_;
  bool has_second_table_;
  std::vector<Statement>
      pending_;  ///< inputs with columns, which are the second table's unless a model uses them
  std::set<std::size_t> counts_;        ///< series
  std::vector<std::string> mentioned_;  ///< in the order in which they were first written
  std::map<std::string, const Statement*> definitions_;
  std::map<std::string, const Statement*> starts_;
  std::map<std::string, std::size_t> parameters_;  ///< with the series that their models describe
  std::vector<std::size_t> used_;                  ///< the columns that the job names
  FitPlan plan_;
};

}  // namespace

FitPlan plan_fits(const std::vector<Statement>& statements, Source& table, const Notify& notify,
                  bool has_second_table) {
  return Planner(statements, table, notify, has_second_table).run();
}

}  // namespace errprop
