#include "supplied/saved.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>

#include "base/file.hpp"
#include "model/labels.hpp"

namespace errprop {
namespace {

/// With the 19 digits of a long double, since a result may have more than a double holds.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, long double>;

/// A u below this share of its value needs more digits than are read.
constexpr double finest_u = 1e-18;
/// What writing and reading may do to a correlation that was computed.
constexpr double rounding = 1e-9;

struct SavedJob {
  std::string file;
  Json report;
};

/// A result of a job, or a parameter of one of its fits.
struct Saved {
  std::string name;
  const SavedJob* job;
  const Json* fit;
  std::size_t index;

  [[nodiscard]] const Json& record() const {
    return fit != nullptr ? fit->at("parameters").at(index) : job->report.at("results").at(index);
  }
  [[nodiscard]] const Json& figures() const {
    return fit != nullptr ? record() : record().at("best");
  }
  [[nodiscard]] bool is_exact() const { return figures().at("u") == 0; }
};

double number_or(const Json& number, double absent) {
  return number.is_null() ? absent : number.get<double>();
}

void read_jobs(const std::string& path, std::deque<SavedJob>& jobs) {
  InputFile file(path);
  std::string text;
  while (file.read_some(text, 1 << 16)) continue;
  std::istringstream stream(std::move(text));
  const std::size_t known = jobs.size();
  try {
    for (Json report; !(stream >> std::ws).eof();) {
      stream >> report;
      if (!report.contains("error"))
        (void)jobs.emplace_back(file.name(), std::move(report)).report.at("results");
    }
  } catch (const Json::exception&) {
    throw Error(fmt::format("{} is not errprop's JSON", file.name()), "write it with --json");
  }
  if (jobs.size() == known)
    throw Error(fmt::format("{} holds no results", file.name()), "did the job that wrote it fail?");
}

std::vector<Saved> list_saved(const std::deque<SavedJob>& jobs) {
  std::vector<Saved> all;
  for (const SavedJob& job : jobs) {
    for (std::size_t i = 0; i < job.report.at("results").size(); ++i)
      all.push_back({job.report["results"].at(i).at("name"), &job, nullptr, i});
    for (const Json& fit : job.report.at("fits")) {
      for (std::size_t i = 0; fit.at("chosen") && i < fit.at("parameters").size(); ++i)
        all.push_back({fit["parameters"].at(i).at("name"), &job, &fit, i});
    }
  }
  return all;
}

/// Those that leave its figures in doubt. The others only say why a method was chosen.
std::vector<Warning> doubts_of(const Saved& saved) {
  using enum WarningCode;
  std::vector<Warning> doubts;
  for (const Json& warning : (saved.fit != nullptr ? *saved.fit : saved.record()).at("warnings")) {
    for (const WarningCode doubt :
         {outside_domain, no_moments, precision_limit, unsettled, multimodal, poor_fit,
          poor_covariance, rare_branch, inconsistent, biased}) {
      if (warning.at("code").get<std::string>() == code(doubt))
        doubts.push_back({doubt, fmt::format("{} was saved with a warning: {}", saved.name,
                                             warning.at("message").get<std::string>())});
    }
  }
  return doubts;
}

/// Release 0.1.0 gave only the linear dof, and those of a fit, which count where its scatter was
/// estimated.
double dof_of(const Saved& saved) {
  if (saved.fit != nullptr && !saved.figures().contains("dof"))
    return saved.fit->at("sigma").is_null() ? infinity : number_or(saved.fit->at("dof"), infinity);
  const Json& figures =
      saved.figures().contains("dof") ? saved.figures() : saved.record().at("linear");
  return figures.is_null() ? infinity : number_or(figures.at("dof"), infinity);
}

/// Monte Carlo is quoted where no normal fits, or where it is asked for.
bool is_far_from_normal(const Saved& saved) {
  using enum WarningCode;
  const auto is_of_shape = [](const Json& warning) {
    return std::ranges::contains(std::array{not_normal, nonlinear, zero_slope, not_smooth},
                                 warning.at("code").get<std::string>(),
                                 [](WarningCode shape) { return code(shape); });
  };
  return saved.figures().at("method") == "monte_carlo" &&
         std::ranges::any_of(saved.record().at("warnings"), is_of_shape);
}

Quantity quantity_of(const Saved& saved) {
  const Json& figures = saved.figures();
  if (figures.at("value").is_null() || figures.at("u").is_null())
    throw Error(fmt::format("{} has no value and uncertainty in {}", saved.name, saved.job->file));
  const auto value = figures["value"].get<long double>();
  const auto u = figures["u"].get<double>();
  if (u > 0 && u < finest_u * std::abs(value))
    throw Error(fmt::format("{} has more digits than --load reads", saved.name),
                "type it, or save its difference from a round number");
  Quantity quantity{.value = Number::of(Real::of(value)), .warnings = doubts_of(saved)};
  if (const Json& unit = saved.record().at("unit"); !unit.is_null()) {
    const std::string text = unit;
    quantity.unit = parse_unit({text, text});
  }
  quantity.has_inferred_unit = saved.fit != nullptr;
  if (u == 0) return quantity;

  for (const Json& row : saved.fit == nullptr ? saved.record().at("budget") : Json::array()) {
    const std::string name = row.at("input");
    if (row.at("contribution") != 0) quantity.origins.push_back(name.substr(0, name.find('[')));
  }
  Uncertainty& uncertainty = quantity.uncertainties.emplace_back(Uncertainty{{u}});
  if (saved.fit == nullptr && figures.at("minus") != figures.at("plus")) {
    uncertainty = {{figures["plus"].get<double>()}, Number{figures["minus"].get<double>()}};
    quantity.warnings.push_back(
        {WarningCode::not_normal,
         fmt::format("{} is skewed, and only its median and its two sides were saved. For its "
                     "tails, write its formula in this job.",
                     saved.name)});
  } else if (saved.fit == nullptr && is_far_from_normal(saved)) {
    quantity.warnings.push_back(
        {WarningCode::not_normal,
         fmt::format("{} is not normal, and only its value and its u were saved. For its tails, "
                     "write its formula in this job.",
                     saved.name)});
  }
  if (const double dof = dof_of(saved); dof < infinity)
    uncertainty.dof = Number{std::max(dof, 1.0)};
  return quantity;
}

/// Its dof go to the largest, so that they come to the same.
void take_components(Quantity& quantity, const Json& components) {
  const Uncertainty whole = quantity.uncertainties.at(0);
  std::vector<Uncertainty> parts;
  for (const auto& [label, u] : components.items())
    parts.push_back({.plus = {u.get<double>()}, .label = label == "other" ? "" : label});
  if (parts.empty() || whole.minus) return;
  Uncertainty& largest =
      *std::ranges::max_element(parts, {}, [](const Uncertainty& u) { return u.plus.value; });
  if (whole.dof)
    largest.dof = {
        std::max(1.0, whole.dof->value * std::pow(largest.plus.value / whole.plus.value, 4))};
  quantity.uncertainties = std::move(parts);
}

bool has_label(const Statement& statement) {
  return statement.kind == Statement::Kind::label ||
         std::ranges::any_of(statement.quantity.uncertainties, is_systematic, &Uncertainty::label);
}

bool rest_on_same_input(const SavedJob& a, const SavedJob& b) {
  return std::ranges::any_of(a.report.at("inputs"), [&](const Json& input) {
    return input.at("u") != 0 && std::ranges::any_of(b.report.at("inputs"), [&](const Json& other) {
             return other.at("name") == input.at("name") &&
                    other.at("value") == input.at("value") && other.at("u") == input["u"];
           });
  });
}

/// NaN where the files don't tell. Two files are independent unless they show otherwise.
double correlation_of(const Saved& a, const Saved& b) {
  if (a.job->file != b.job->file) return rest_on_same_input(*a.job, *b.job) ? undefined : 0;
  if (a.job != b.job || a.fit != b.fit) return undefined;
  if (a.fit != nullptr)
    return number_or(a.fit->at("correlation").at(a.index).at(b.index), undefined);
  const Json& matrices = a.job->report.at("correlation");
  const auto entry = [&](const char* method) {
    return matrices.is_null() || matrices.at(method).is_null()
               ? undefined
               : number_or(matrices[method].at(a.index).at(b.index), undefined);
  };
  const bool are_linear =
      a.figures().at("method") == "linear" && b.figures().at("method") == "linear";
  return are_linear || std::isnan(entry("monte_carlo")) ? entry("linear") : entry("monte_carlo");
}

bool is_settled(const std::vector<Statement>& statements, const Statement& pair) {
  return std::ranges::any_of(statements, [&](const Statement& s) { return is_same_pair(s, pair); });
}

/// An input that is typed again may be the one that a result came from.
void refuse_inputs_typed_again(const std::vector<Statement>& statements, const Saved& saved) {
  if (saved.fit != nullptr) return;
  const Json& record = saved.record();
  for (const Statement& input : statements) {
    if (input.kind != Statement::Kind::input || input.quantity.is_bare()) continue;
    double along = 0;
    for (const Json& row : record.at("budget")) {
      const std::string name = row.at("input");
      if (name == input.name || name.starts_with(fmt::format("{}[", input.name)))
        along = std::copysign(std::hypot(along, row.at("contribution").get<double>()),
                              number_or(row.at("sensitivity"), 1));
    }
    const Statement pair = correlation_statement(saved.name, input.name, 0);
    if (along == 0 || is_settled(statements, pair)) continue;
    const bool is_known = record.at("correlation_share") == 0;
    throw Error(
        input.spot(input.name),
        fmt::format("{} in {} came from an input named {}, which may be this one", saved.name,
                    saved.job->file, input.name),
        fmt::format("add '{0}={1}' if it is, or '{0}=0' if it isn't", *pair.text,
                    is_known
                        ? fmt::format("{:.10g}", along / record.at("linear").at("u").get<double>())
                        : "…"));
  }
}

void add_wanted(std::vector<Statement>& statements, const std::vector<Saved>& all,
                const std::vector<std::string>& names) {
  std::vector<Statement> added;
  std::vector<const Saved*> wanted;
  for (const Saved& saved : all) {
    if (!std::ranges::contains(names, saved.name)) continue;
    if (std::ranges::count(all, saved.name, &Saved::name) > 1)
      throw Error(fmt::format("{} has more than one result named {}", saved.job->file, saved.name),
                  "keep the line that is meant, or give each result its own name");
    added.push_back(input_statement(saved.name, quantity_of(saved)));
    if (saved.is_exact()) continue;
    // Results of one job have their whole correlation, and need their labels only beside others.
    const auto is_sibling = [&](const Saved& other) {
      return &other != &saved && other.job == saved.job && std::ranges::contains(names, other.name);
    };
    if (saved.record().contains("components") &&
        (std::ranges::none_of(all, is_sibling) || std::ranges::any_of(statements, has_label)))
      take_components(added.back().quantity, saved.record()["components"]);
    refuse_inputs_typed_again(statements, saved);
    for (const Saved* other : wanted) {
      Statement pair =
          correlation_statement(other->name, saved.name, correlation_of(*other, saved));
      pair.correlation.rounding = rounding;
      if (is_settled(statements, pair)) continue;
      if (std::isnan(pair.correlation.r.value))
        throw Error(
            fmt::format("{} doesn't give the correlation of {} and {}", saved.job->file,
                        other->name, saved.name),
            fmt::format("save both as results of one job, or add '{}=0' if they are independent",
                        *pair.text));
      added.push_back(std::move(pair));
    }
    wanted.push_back(&saved);
  }
  if (added.empty()) {
    const auto known = all | std::views::transform(&Saved::name) | std::ranges::to<std::vector>();
    throw Error("the job uses nothing that is loaded",
                known.empty()
                    ? ""
                    : fmt::format("the saved results are {}; only those with a name can be used",
                                  listed(known)));
  }
  statements.append_range(added);
}

}  // namespace

void add_saved(std::vector<Statement>& statements, const std::vector<std::string>& paths,
               const std::vector<std::string>& names) {
  std::deque<SavedJob> jobs;
  for (const std::string& path : paths) read_jobs(path, jobs);
  try {
    add_wanted(statements, list_saved(jobs), names);
  } catch (const Json::exception&) {
    throw Error("a file given to --load lacks a field of errprop's JSON",
                "write it with --json, and keep all of it");
  }
}

}  // namespace errprop
