#include "model/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.hpp"
#include "model/input.hpp"

namespace errprop {
namespace {

/// The inputs that have each systematic label.
using Users = std::map<std::string, std::vector<std::size_t>>;

Users users_of_labels(const Problem& problem) {
  Users users;
  for (const auto& [i, input] : std::views::enumerate(problem.inputs)) {
    for (const Uncertainty& u : input.quantity->uncertainties) {
      if (is_systematic(u.label) && !std::ranges::contains(problem.unused_inputs, input.name))
        users[u.label].push_back(i);
    }
  }
  return users;
}

[[noreturn]] void refuse_unknown_correlation(const std::string& label, const std::string& whose) {
  throw Error(
      fmt::format("the {} errors of {} may be one and the same, or independent", label, whose),
      fmt::format("add 'corr({0})=1' if they move together, 'corr({0})=0' if they are "
                  "independent, or a correlation between those",
                  label));
}

bool is_bounded(const Quantity& quantity) { return quantity.has_bounds() || quantity.log_prior; }

class Splitter {
 public:
  explicit Splitter(const Problem& given)
      : given_(given),
        problem_{.inputs = given.inputs, .unused_inputs = given.unused_inputs},
        is_correlated_(find_correlated(given)) {
    for (std::size_t i = 0; i < given.inputs.size(); ++i) {
      places_.emplace_back(i);
      nodes_.push_back(problem_.graph.input(i));
    }
  }

  void correlate(const std::string& label, const std::vector<std::size_t>& users, double r,
                 bool has_table) {
    std::vector<std::size_t> typed;
    std::optional<std::size_t> common;
    for (const std::size_t i : users) {
      const Quantity& quantity = *given_.inputs[i].quantity;
      const bool stays_whole = !has_table && quantity.uncertainties.size() == 1 &&
                               quantity.readings.empty() && quantity.arguments.empty();
      if (is_correlated_[i] || (!stays_whole && is_bounded(quantity)))
        throw Error(
            quantity.spot,
            fmt::format("{} has a {} of its own, which can't go with corr({})",
                        given_.inputs[i].name, is_correlated_[i] ? "correlation" : "bound", label),
            "make each of its components an input of its own");
      has_table ? share(i, label, r, common) : typed.push_back(stays_whole ? i : detach(i, label));
    }
    for (std::size_t i = 0; i < typed.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        problem_.correlations.push_back(
            {std::min(typed[i], typed[j]), std::max(typed[i], typed[j]), {r}, 0});
    }
  }

  /// A column keeps the errors with its first label, and those that rest on its value.
  void part_columns() {
    for (std::size_t i = 0; i < given_.inputs.size(); ++i) {
      const Quantity quantity = *problem_.inputs[i].quantity;
      if (!quantity.has_columns() || is_correlated_[i] || is_bounded(quantity)) continue;
      for (const Uncertainty& u : quantity.uncertainties) {
        if (u.label != quantity.uncertainties[0].label && u.plus.is_column() && !u.relative)
          detach(i, u.label);
      }
    }
  }

  Problem finish() {
    carry_formulas(given_, problem_, places_, [&](std::size_t i) { return nodes_[i]; });
    return std::move(problem_);
  }

 private:
  /// Returns the error as it was, of which `kept` stays with the input.
  Uncertainty take(std::size_t input, const std::string& label, double kept) {
    Quantity rest = *problem_.inputs[input].quantity;
    const auto found = std::ranges::find(rest.uncertainties, label, &Uncertainty::label);
    Uncertainty taken = *found;
    found->factor *= kept;
    if (kept == 0) rest.uncertainties.erase(found);
    problem_.inputs[input].quantity = std::make_shared<const Quantity>(std::move(rest));
    return taken;
  }

  std::size_t detach(std::size_t input, const std::string& label) {
    const auto& [name, quantity] = given_.inputs[input];
    const double value =
        quantity->has_columns() ? 0 : make_input(name, *quantity, {}, false).summary.value;
    Uncertainty error = take(input, label, 0);
    if (error.computed) error.plus = {size_of(error, value, {})};
    if (error.relative) error.factor *= std::abs(value);
    error.computed = nullptr;
    error.relative = false;
    const NodeId piece =
        add_input(problem_, fmt::format("{}[{}]", name, label.empty() ? "other" : label),
                  {.spot = quantity->spot,
                   .uncertainties = {error},
                   .unit = quantity->unit,
                   .description = quantity->description});
    nodes_[input] = problem_.graph.apply(Op::add, {nodes_[input], piece});
    return problem_.inputs.size() - 1;
  }

  void share(std::size_t input, const std::string& label, double r,
             std::optional<std::size_t>& common) {
    const Quantity& quantity = *given_.inputs[input].quantity;
    const Uncertainty error = take(input, label, std::sqrt(1 - r));
    if (!common) {
      Uncertainty unit{.plus = {1}, .shape = r == 1 ? error.shape : nullptr, .label = label};
      if (unit.shape != nullptr) unit.factor = 1 / unit.shape->make().u;
      if (error.dof && !error.dof->is_column()) unit.dof = error.dof;
      common = problem_.inputs.size();
      add_input(problem_, label, {.uncertainties = {unit}});
    }
    Graph& graph = problem_.graph;
    Quantity alone{.spot = quantity.spot,
                   .value = quantity.value,
                   .uncertainties = {error},
                   .aspect = Aspect::u};
    if (!quantity.has_columns()) alone.value = {make_input("", quantity, {}, false).summary.value};
    const NodeId size = alone.has_columns()
                            ? add_input(problem_, "", alone)
                            : graph.constant({make_input("", alone, {}, false).summary.value});
    const NodeId error_node = graph.apply(
        Op::multiply,
        {graph.apply(Op::multiply, {graph.constant({std::sqrt(r)}), size}), graph.input(*common)});
    nodes_[input] = graph.apply(Op::add, {nodes_[input], error_node});
  }

  const Problem& given_;
  Problem problem_;
  std::vector<bool> is_correlated_;
  std::vector<std::optional<std::size_t>> places_;
  std::vector<NodeId> nodes_;
};

}  // namespace

std::string usual_label(std::string_view typed) {
  std::string folded = fold_case(typed);
  if (folded == "sys" || folded == "syst") return "syst";
  if (folded == "stat") return folded;
  std::string label(typed);
  std::ranges::replace_if(label, [](char c) { return " ,.-()[]/"sv.contains(c); }, '_');
  return label;
}

bool has_several_labels(const NamedQuantity& input) {
  const std::vector<Uncertainty>& all = input.quantity->uncertainties;
  return std::ranges::adjacent_find(all, std::not_equal_to(), &Uncertainty::label) != all.end();
}

bool is_systematic(std::string_view label) {
  return !label.empty() && !fold_case(label).starts_with("stat");
}

Problem with_labelled_errors(Problem problem, const LabelCorrelations& given,
                             const LabelsInRows& rows) {
  const auto has_columns = [](const NamedQuantity& input) { return input.quantity->has_columns(); };
  std::optional<Splitter> splitter;
  for (const auto& [label, users] : users_of_labels(problem)) {
    std::vector<std::string> names;
    bool is_in_rows = false;
    for (const std::size_t i : users) {
      names.push_back(problem.inputs[i].name);
      is_in_rows |= has_columns(problem.inputs[i]);
    }
    if (rows.carried.contains(label)) names.emplace_back("the table");
    const bool has_table = std::ranges::any_of(problem.inputs, has_columns);
    const auto r = given.find(label);
    if (r == given.end()) {
      if (names.size() > 1) refuse_unknown_correlation(label, listed(names));
      if (is_in_rows && rows.are_joined)
        refuse_unknown_correlation(label, "the rows of " + names[0]);
    } else if (r->second > 0 && (users.size() > 1 || has_table)) {
      if (!splitter) splitter.emplace(problem);
      splitter->correlate(label, users, r->second, has_table);
    }
  }
  if (rows.stay_apart && std::ranges::any_of(problem.inputs, has_several_labels)) {
    if (!splitter) splitter.emplace(problem);
    splitter->part_columns();
  }
  return splitter ? splitter->finish() : std::move(problem);
}

}  // namespace errprop
