#include "rows/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "model/labels.hpp"
#include "model/shared.hpp"
#include "propagation/components.hpp"

namespace errprop {
namespace {

/// As the stem of a column's name, in which brackets would pass for a unit.
std::string as_word(std::string text) {
  std::ranges::replace_if(text, [](char c) { return " ()[]/"sv.contains(c); }, '_');
  return text;
}

/// Whether the spread of an average is an error of its own. That of a mean is where its terms have
/// none.
bool has_spread(const Problem& problem, const Problem::Reduced& average) {
  const auto is_exact = [&](NodeId term) {
    return std::ranges::all_of(inputs_of(problem.graph, term), [&](std::size_t i) {
      return i < problem.shared_inputs || problem.inputs[i].quantity->is_bare();
    });
  };
  return average.kind == Reduction::consensus ||
         (average.kind == Reduction::mean && std::ranges::all_of(average.terms, is_exact));
}

std::string_view column_label(std::string_view label) {
  return label.empty() || label == "other" ? "other" : is_systematic(label) ? "syst" : "stat";
}

struct Uses {
  std::vector<bool> is_used;  ///< by the result, or as an axis of a shared input that is
  std::vector<bool> is_uncertain;
  std::vector<bool> may_have_dof;
};

Uses uses_of(const Problem& problem, const Problem::Output& result) {
  const std::vector<bool> none(problem.inputs.size());
  Uses uses{none, none, none};
  for (const std::size_t i : result.inputs) uses.is_used[i] = true;
  for (std::size_t i = 0; i < none.size(); ++i) {
    const Quantity& quantity = *problem.inputs[i].quantity;
    uses.is_uncertain[i] =
        !problem.inputs[i].name.empty() && (!quantity.is_bare() || quantity.has_uncertain_cells);
    uses.may_have_dof[i] = quantity.may_have_dof();
  }
  for (const Problem::Reduced& reduced : problem.reductions) {
    uses.is_uncertain[reduced.input] = has_spread(problem, reduced);
    uses.may_have_dof[reduced.input] =
        uses.is_uncertain[reduced.input] && reduced.kind == Reduction::mean;
    for (const NodeId term : uses.is_used[reduced.input] ? reduced.terms : std::vector<NodeId>()) {
      for (const std::size_t i : inputs_of(problem.graph, term)) uses.is_used[i] = true;
    }
  }
  for (const Cluster& cluster : linked_inputs(problem, uses.is_uncertain)) {
    const auto any = [&](const std::vector<bool>& flags) {
      return std::ranges::any_of(cluster.inputs, [&](std::size_t i) { return flags[i]; });
    };
    for (const std::size_t i : cluster.inputs) {
      if (i < problem.shared_inputs) uses.is_used[i] = any(uses.is_used);
      uses.may_have_dof[i] = any(uses.may_have_dof);
    }
  }
  return uses;
}

/// Welch–Satterthwaite over the axes from `first` on, with each cluster as one term.
double effective_dof(const Parts::Linearised& linear, std::size_t first) {
  const auto& [tangent, stated, dofs, k, row, inputs] = linear;
  double variance = 0;
  double sum = 0;
  const auto add = [&](std::span<const std::size_t> axes) {
    double share = 0;
    double least = infinity;
    for (const std::size_t i : axes) {
      if (i >= first) share += std::pow(tangent.gradient[i * stated.width + k] / tangent.u[k], 2);
      if (tangent.slopes[i * stated.width + k] != 0)
        least = std::min(least, dofs[i * stated.width + k]);
    }
    variance += share;
    sum += share * share / least;
  };
  for (std::size_t i = first; i < dofs.size() / stated.width; ++i) {
    if (!stated.is_correlated[i]) add({&i, 1});
  }
  for (const Cluster& cluster : stated.clusters) add(cluster.inputs);
  return variance * variance / sum;
}

/// An axis of correlated inputs has the least of theirs.
double dof_of_axis(const Parts::Linearised& linear, std::size_t axis) {
  double least = linear.dofs[axis * linear.stated.width + linear.point];
  for (const Cluster& cluster : linear.stated.clusters) {
    for (const std::size_t i : cluster.inputs) {
      if (std::ranges::binary_search(cluster.inputs, axis))
        least = std::min(least, linear.dofs[i * linear.stated.width + linear.point]);
    }
  }
  return least;
}

}  // namespace

Parts::Parts(const Problem& problem, std::size_t result, const std::vector<std::string>& names,
             const Options& options)
    : shared_inputs_(problem.shared_inputs),
      coverage_(options.coverage),
      normal_k_(coverage_factor(coverage_, infinity)),
      fixed_k_(options.coverage_factor) {
  if (options.omits_shared && options.budget)
    throw Error("--budget writes the parts that --omit-shared leaves out", "give one of them");
  const std::string& z = problem.results[result].name;
  if (options.expands_rows) parts_.push_back({z + "_U", Kind::expanded});
  if (options.omits_shared) return;
  const auto [is_used, is_uncertain, may_have_dof] = uses_of(problem, problem.results[result]);
  const std::vector<std::string> axes = axis_names(problem);
  const auto name_of = [&](std::size_t i) {
    const auto& [name, quantity] = problem.inputs[i];
    const std::string& own = i < shared_inputs_ ? axes[i]
                             : quantity->value.is_column() && !quantity->is_stand_in
                                 ? names[quantity->value.slot]
                                 : name;
    // No other job on this table can have a result of that name.
    return own.empty() ? fmt::format("{}_{}", as_word(problem.results[0].name), i + 1)
                       : as_word(own);
  };
  std::vector<std::size_t> shared;
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] && (i < shared_inputs_ || is_uncertain[i]))
      (i < shared_inputs_ ? shared : own).push_back(i);
  }
  has_own_ = !own.empty();
  add_labelled(problem, z, is_used);
  const auto has_dof = [&](std::size_t i) { return may_have_dof[i]; };
  if (std::ranges::any_of(shared, has_dof) || std::ranges::any_of(own, has_dof))
    parts_.push_back({z + "_dof", Kind::total, 0, true});
  for (const std::size_t i : shared) add(z + "_shared_" + name_of(i), Kind::shared, i, has_dof(i));
  if (!shared.empty()) add(z + "_own", Kind::own, 0, std::ranges::any_of(own, has_dof));
  if (!options.budget) return;
  for (const std::size_t i : own) add(z + "_from_" + name_of(i), Kind::from, i, has_dof(i));
  for (const auto& [a, b, r, rounding, spot] : problem.correlations) {
    if ((a < shared_inputs_) != (b < shared_inputs_))
      throw Error(
          spot,
          "a row's own error can't be listed apart from a shared one that it is correlated with",
          "leave out --budget");
    const std::string name = fmt::format("{}_{}_corr", name_of(a), name_of(b));
    if (result == 0 && a >= shared_inputs_ && !std::ranges::contains(names, name))
      parts_.push_back({name, Kind::correlation, 0, false, r});
  }
}

/// A shared error has a column of its own, and counts here only beside a shared syst. A later job
/// then reads the total; see columns/spellings.cpp.
void Parts::add_labelled(const Problem& problem, const std::string& result,
                         const std::vector<bool>& is_used) {
  const bool counts_shared = std::ranges::contains(std::span(problem.inputs).first(shared_inputs_),
                                                   "syst", &NamedQuantity::name);
  std::set<std::string_view> labels;
  first_labelled_ = counts_shared ? 0 : shared_inputs_;
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    // A sum in a row's formula has pooled the labels of the other rows.
    if (is_used[i] && problem.inputs[i].name.contains("__sum")) return;
  }
  for (std::size_t i = first_labelled_; i < is_used.size(); ++i) {
    const Quantity& quantity = *problem.inputs[i].quantity;
    if (!is_used[i] || quantity.aspect != Aspect::whole) continue;
    labelled_inputs_.emplace_back(i, problem.inputs[i]);
    for (const Uncertainty& u : quantity.uncertainties) labels.insert(column_label(u.label));
    if (quantity.uncertainties.empty() && (!quantity.is_bare() || quantity.has_uncertain_cells))
      labels.insert("other");
  }
  if (!labels.contains("stat") && !labels.contains("syst")) return labelled_inputs_.clear();
  for (const std::string label : {"stat", "syst", "other"}) {
    if (labels.contains(label))
      parts_.push_back(
          {.name = fmt::format("{}_{}", result, label), .kind = Kind::labelled, .label = label});
  }
}

std::vector<LabelledPart> Parts::labelled(const Linearised& linear) const {
  std::vector<LabelledShare> shares;
  for (std::size_t i = first_labelled_; linear.inputs && i < linear.inputs->size(); ++i)
    add_shares(shares, i, (*linear.inputs)[i]);
  for (const auto& [i, input] : labelled_inputs_) {
    if (linear.inputs) break;
    const std::vector<Uncertainty>& all = input.quantity->uncertainties;
    if (all.size() > 1) {
      add_shares(shares, i, make_input(input.name, *input.quantity, linear.row, true));
    } else {
      shares.push_back({i, all.empty() ? "" : all[0].label, 1});
    }
  }
  for (LabelledShare& share : shares) share.label = column_label(share.label);
  return labelled_parts(linear.tangent, linear.stated, linear.point, shares);
}

void Parts::add(const std::string& name, Kind kind, std::size_t input, bool may_have_dof) {
  parts_.push_back({name, kind, input});
  if (may_have_dof) parts_.push_back({name + "_dof", kind, input, true});
}

std::vector<PartColumn> Parts::columns() const {
  std::vector<PartColumn> columns;
  columns.reserve(parts_.size());
  for (const Part& part : parts_)
    columns.push_back({part.name, !part.is_dof && part.kind != Kind::correlation});
  return columns;
}

double Parts::coverage_factor_of(const Linearised& linear, const RowResult& result) const {
  if (result.k > 0) return result.k;
  if (fixed_k_) return *fixed_k_;
  const double dof = linear.dofs.empty() ? infinity : effective_dof(linear, 0);
  return dof < infinity ? coverage_factor(coverage_, dof) : normal_k_;
}

void Parts::add_row(const Linearised& linear, const RowResult& result,
                    std::vector<PartColumn>& columns) const {
  const Tangent& tangent = linear.tangent;
  const double u = result.u;
  const auto at = [&](std::size_t input) { return input * linear.stated.width + linear.point; };
  const bool has_slopes = std::isfinite(tangent.value[linear.point]) && tangent.u[linear.point] > 0;
  double own_share = 0;
  for (std::size_t i = shared_inputs_; has_slopes && at(i) < tangent.gradient.size(); ++i)
    own_share += std::pow(tangent.gradient[at(i)] / tangent.u[linear.point], 2);
  const double linear_own = has_slopes ? std::sqrt(own_share) * tangent.u[linear.point] : 0;
  // A shape alone leaves u as the slopes give it. What curvature adds goes to the own part, if
  // there is one.
  WarningCodes of_shape;
  of_shape.add(WarningCode::not_normal);
  const bool is_curved = !result.is_linear && result.warnings != of_shape;
  const double shared =
      has_slopes ? std::sqrt(std::max(0.0, 1 - own_share)) * tangent.u[linear.point] : 0;
  const double own =
      is_curved && has_own_
          ? std::max(linear_own, std::sqrt(std::max(0.0, (u - shared) * (u + shared))))
          : linear_own;
  // Without slopes there is no telling the parts, so the first takes all.
  bool is_spent = false;
  const std::vector<LabelledPart> by_label =
      labelled_inputs_.empty() || !has_slopes || std::isnan(u) ? std::vector<LabelledPart>()
                                                               : labelled(linear);
  const auto contribution = [&](const Part& part) {
    if (part.kind == Kind::expanded) return u * coverage_factor_of(linear, result);
    if (part.kind == Kind::labelled) {
      const auto found = std::ranges::find(by_label, part.label, &LabelledPart::label);
      if (found != by_label.end()) return found->u * (u / tangent.u[linear.point]);
      return !by_label.empty() || u == 0 ? 0 * u : undefined;
    }
    if (std::isnan(u) || part.kind == Kind::own) return own + 0 * u;
    if (part.kind == Kind::from)
      return linear_own > 0                  ? tangent.slopes[at(part.input)] * (own / linear_own)
             : std::exchange(is_spent, true) ? 0
                                             : own;
    if (has_slopes)
      return tangent.gradient[at(part.input)] * (is_curved && !has_own_ ? u / shared : 1);
    return has_own_ || std::exchange(is_spent, true) ? 0 : u;
  };
  const auto dof = [&](const Part& part) {
    if (linear.dofs.empty() || std::isnan(u)) return infinity;
    if (part.kind == Kind::shared || part.kind == Kind::from)
      return dof_of_axis(linear, part.input);
    return effective_dof(linear, part.kind == Kind::own ? shared_inputs_ : 0);
  };
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    columns[i].rows.push_back(part.kind == Kind::correlation ? linear.row[part.r]
                              : part.is_dof                  ? dof(part)
                                                             : contribution(part));
  }
}

}  // namespace errprop
