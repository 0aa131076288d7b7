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

  void correlate(const std::string& label, const std::vector<std::size_t>& users, double r) {
    std::vector<std::size_t> typed;
    std::optional<std::size_t> common;
    for (const std::size_t i : users) {
      const Quantity& quantity = *given_.inputs[i].quantity;
      const bool stays_whole = !quantity.has_columns() && quantity.uncertainties.size() == 1 &&
                               quantity.readings.empty() && quantity.arguments.empty();
      if (is_correlated_[i] || (!stays_whole && (quantity.has_bounds() || quantity.log_prior)))
        throw Error(
            quantity.spot,
            fmt::format("{} has a {} of its own, which can't go with corr({})",
                        given_.inputs[i].name, is_correlated_[i] ? "correlation" : "bound", label),
            "make each of its components an input of its own");
      quantity.has_columns() ? share(i, label, r, common)
                             : typed.push_back(stays_whole ? i : detach(i, label));
    }
    const auto link = [&](std::size_t a, std::size_t b, double value) {
      problem_.correlations.push_back({std::min(a, b), std::max(a, b), {value}, 0});
    };
    for (std::size_t i = 0; i < typed.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) link(typed[i], typed[j], r);
      if (common) link(typed[i], *common, std::sqrt(r));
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
    const Uncertainty taken = *found;
    found->factor *= kept;
    if (kept == 0) rest.uncertainties.erase(found);
    problem_.inputs[input].quantity = std::make_shared<const Quantity>(std::move(rest));
    return taken;
  }

  std::size_t detach(std::size_t input, const std::string& label) {
    const auto& [name, quantity] = given_.inputs[input];
    const double value = make_input(name, *quantity, {}, false).summary.value;
    Uncertainty error = take(input, label, 0);
    if (error.computed) error.plus = {size_of(error, value, {})};
    if (error.relative) error.factor *= std::abs(value);
    error.computed = nullptr;
    error.relative = false;
    const NodeId piece = add_input(problem_, fmt::format("{}[{}]", name, label),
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
    const NodeId size = add_input(problem_, "",
                                  {.spot = quantity.spot,
                                   .value = quantity.value,
                                   .uncertainties = {error},
                                   .aspect = Aspect::u});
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
  const std::string folded = fold_case(typed);
  if (folded == "sys" || folded == "syst") return "syst";
  if (folded == "stat") return folded;
  std::string label(typed);
  std::ranges::replace_if(label, [](char c) { return " ,.-()[]/"sv.contains(c); }, '_');
  return label;
}

bool is_systematic(std::string_view label) {
  return !label.empty() && !fold_case(label).starts_with("stat");
}

Problem with_labelled_errors(Problem problem, const LabelCorrelations& given, bool joins_rows) {
  std::optional<Splitter> splitter;
  for (const auto& [label, users] : users_of_labels(problem)) {
    std::vector<std::string> names;
    bool is_in_rows = false;
    for (const std::size_t i : users) {
      names.push_back(problem.inputs[i].name);
      is_in_rows |= problem.inputs[i].quantity->has_columns();
    }
    const auto r = given.find(label);
    if (r == given.end()) {
      if (users.size() > 1) refuse_unknown_correlation(label, listed(names));
      if (is_in_rows && joins_rows) refuse_unknown_correlation(label, "the rows of " + names[0]);
    } else if (r->second > 0 && (users.size() > 1 || is_in_rows)) {
      if (!splitter) splitter.emplace(problem);
      splitter->correlate(label, users, r->second);
    }
  }
  return splitter ? splitter->finish() : std::move(problem);
}

}  // namespace errprop
