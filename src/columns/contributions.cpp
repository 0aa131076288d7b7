#include "columns/contributions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace errprop {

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

double first_dof(const Source& table, std::optional<std::size_t> column) {
  return column && table.samples()[*column].first > 0 ? table.samples()[*column].first : infinity;
}

std::optional<EstimateDof> dof_of_one_estimate(const Source& table, const std::string& name,
                                               const std::vector<Contribution>& shared) {
  constexpr double rounding = 1e-6;  // of cells, which are written with ten digits
  const auto variance_in = [&](std::size_t column) {
    return std::pow(table.samples()[column].first, 2);
  };
  const auto own_column = column_named(table, name + "_own");
  const double own_dof = first_dof(table, column_named(table, name + "_own_dof"));
  if (!own_column || own_dof == infinity) return std::nullopt;

  // Welch–Satterthwaite with the own error apart, and all shared ones of equal dof as one term.
  const double own = variance_in(*own_column);
  std::map<double, double> variances;  // by dof
  for (const Contribution& part : shared)
    variances[first_dof(table, part.dof)] += variance_in(part.column);
  double total = own;
  double apart = own * own / own_dof;
  for (const auto [dof, variance] : variances) {
    total += variance;
    apart += variance * variance / dof;
  }
  const double written = total * total / first_dof(table, column_named(table, name + "_dof"));
  if (!(written > apart * (1 + rounding))) return std::nullopt;
  if (variances.contains(own_dof)) return EstimateDof{own_dof, true};
  if (variances.empty() || variances.begin()->first > own_dof) return std::nullopt;
  return EstimateDof{variances.begin()->first, false};
}

}  // namespace errprop
