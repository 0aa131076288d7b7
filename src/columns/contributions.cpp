#include "columns/contributions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace errprop {
namespace {

/// An empty cell is infinite.
double dof_at(const Source& table, std::optional<std::size_t> column, std::size_t row) {
  return column && table.samples()[*column].at(row) > 0 ? table.samples()[*column].at(row)
                                                        : infinity;
}

/// The dof of the shared errors to which the own one is tied in a row, if it is.
std::optional<double> tied_dof(const Source& table, const std::string& name,
                               const std::vector<Contribution>& shared, std::size_t row) {
  constexpr double rounding = 1e-6;  // of cells, which are written with ten digits
  const auto variance_in = [&](std::size_t column) {
    return std::pow(table.samples()[column].at(row), 2);
  };
  const double own_dof = dof_at(table, column_named(table, name + "_own_dof"), row);
  if (own_dof == infinity || shared.empty()) return std::nullopt;

  // Welch–Satterthwaite with the own error apart, and all shared ones of equal dof as one term.
  const double own = variance_in(column_named(table, name + "_own").value());
  std::map<double, double> variances;  // by dof
  for (const Contribution& part : shared)
    variances[dof_at(table, part.dof, row)] += variance_in(part.column);
  double total = own;
  double apart = own * own / own_dof;
  for (const auto [dof, variance] : variances) {
    total += variance;
    apart += variance * variance / dof;
  }
  const double written = total * total / dof_at(table, column_named(table, name + "_dof"), row);
  if (!(written > apart * (1 + rounding)) || variances.begin()->first > own_dof)
    return std::nullopt;
  return variances.contains(own_dof) ? own_dof : variances.begin()->first;
}

}  // namespace

std::optional<std::size_t> column_named(const Source& table, const std::string& name) {
  const auto found = std::ranges::find(table.headings(), name, &Heading::name);
  return found == table.headings().end()
             ? std::nullopt
             : std::optional<std::size_t>(found - table.headings().begin());
}

bool is_written_by_errprop(const Source& table, std::size_t column) {
  const std::string& z = table.headings()[column].name;
  const std::size_t flag = column + (column_named(table, z + "_err_minus") == column + 2 ? 4 : 2);
  return column_named(table, z + "_err") == column + 1 &&
         column_named(table, z + "_flag") == flag && table.samples()[flag].numbers == 0;
}

std::vector<Contribution> contributions_to(const Source& table, std::size_t column,
                                           std::string_view infix) {
  const std::string prefix = fmt::format("{}{}", table.headings()[column].name, infix);
  std::vector<Contribution> found;
  for (std::size_t i = 0; i < table.headings().size(); ++i) {
    const std::string& name = table.headings()[i].name;
    if (!name.starts_with(prefix) || table.samples()[i].is_text()) continue;
    const bool is_dof =
        name.ends_with("_dof") && column_named(table, name.substr(0, name.size() - 4));
    // v_from_fit with v_from_fit_err is a quantity of its own.
    const bool is_quantity =
        column_named(table, name + "_err") ||
        (name.ends_with("_err") && column_named(table, name.substr(0, name.size() - 4)));
    if (!is_dof && !is_quantity && (infix != "_from_" || is_written_by_errprop(table, column)))
      found.push_back({name.substr(prefix.size()), i, column_named(table, name + "_dof")});
  }
  return found;
}

bool has_dof(const Source& table, const Contribution& part, double dof) {
  return part.dof && std::ranges::contains(table.samples()[*part.dof].cells, dof);
}

std::optional<EstimateDof> dof_of_one_estimate(const Source& table, const std::string& name,
                                               const std::vector<Contribution>& shared) {
  const auto column = column_named(table, name + "_own_dof");
  if (!column) return std::nullopt;
  const std::vector<double>& own_dofs = table.samples()[*column].cells;
  for (std::size_t row = 0; row < own_dofs.size(); ++row) {
    const std::optional<double> dof = tied_dof(table, name, shared, row);
    if (!dof) continue;
    const auto is_other = [&](double own) { return own > 0 && own != *dof; };
    return EstimateDof{*dof, std::ranges::none_of(own_dofs, is_other)};
  }
  return std::nullopt;
}

}  // namespace errprop
