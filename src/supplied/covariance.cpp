#include "supplied/covariance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/number.hpp"
#include "columns/load.hpp"
#include "distribution/symmetric.hpp"
#include "errprop/limits.hpp"
#include "table/file_source.hpp"

namespace errprop {
namespace {

/// What a program's own rounding may leave in a correlation.
constexpr double rounding = 1e-7;

/// By column.
std::vector<Series> read_entries(FileSource& table, Covariance& covariance, Options options) {
  std::vector<std::size_t> labels;
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < table.headings().size(); ++i) {
    const ColumnSample& sample = table.samples()[i];
    if (sample.is_text() && labels.empty()) labels.push_back(i);
    if (sample.is_text() || sample.numbers + sample.quantities == 0) continue;
    columns.push_back(i);
    covariance.units.push_back(table.ignores_units() ? "" : table.headings()[i].unit);
    if (table.has_header()) covariance.names.push_back(table.headings()[i].name);
  }
  if (columns.empty()) throw Error(fmt::format("{} holds no matrix of numbers", table.name()));
  if (columns.size() > limits::covariance_rows)
    throw Error(fmt::format("{} has {} columns; the limit for a covariance is {}", table.name(),
                            columns.size(), limits::covariance_rows));
  options.notify = [](const Note& note) {
    if (note.code == NoteCode::incomplete_rows)
      throw Error("a covariance matrix needs every entry: " + note.message,
                  "give both of its triangles");
  };

  LoadedGroups rows = load_columns(table, columns, labels, options);
  std::vector<Series> entries(columns.size());
  for (std::size_t row = 0; row < rows.series.size(); ++row) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (!rows.series[row][i].sigmas.empty())
        throw Error(fmt::format("the entries of {} must be plain numbers", table.name()));
      entries[i].values.append_range(rows.series[row][i].values);
    }
    if (labels.empty()) continue;
    const std::string label = rows.index.described(row, table, labels).key[0].second;
    if (!table.has_header()) covariance.names.push_back(label);
    if (row < covariance.names.size() && key_of(label) != key_of(covariance.names[row]))
      throw Error(fmt::format("row {0} of {1} is {2}, but column {0} is {3}", row + 1, table.name(),
                              label, covariance.names[row]),
                  "put both in the same order");
  }
  return entries;
}

/// A name in the matrix means a plain value in any letter case, unless either has a closer match.
std::string as_in_job(const std::string& name, const std::vector<Statement>& statements,
                      const std::vector<std::string>& names) {
  if (std::ranges::contains(statements, name, &Statement::name)) return name;
  const auto alike = std::ranges::find_if(statements, [&](const Statement& s) {
    return s.kind == Statement::Kind::input && s.quantity.is_bare() &&
           key_of(s.name) == key_of(name) && !std::ranges::contains(names, s.name);
  });
  return alike == statements.end() ? name : std::string(alike->name);
}

void require_possible(const Covariance& covariance) {
  const std::size_t n = covariance.sigmas.size();
  std::vector<double> factor = covariance.correlation;
  for (std::size_t i = 0; i < n; ++i) factor[i * n + i] += rounding * static_cast<double>(n);
  cholesky(factor.data(), n);
  if (std::isnan(factor.back()))
    throw Error(
        fmt::format("the covariances in {} are impossible: together they give a negative variance",
                    covariance.file),
        "check their signs; if they are rounded, give more digits");
}

}  // namespace

Covariance read_covariance(const TableFile& file, const Options& options) {
  FileSource table(file, {});
  Covariance covariance{table.name()};
  const std::vector<Series> entries = read_entries(table, covariance, options);
  const std::size_t n = entries.size();
  if (entries[0].values.size() != n)
    throw Error(fmt::format("{} is not square: it has {} rows and {} columns", table.name(),
                            entries[0].values.size(), n));
  for (std::size_t i = 0; i < n; ++i) {
    if (entries[i].values[i] < 0)
      throw Error(
          fmt::format("{} is impossible: the variance in row {} is negative", table.name(), i + 1));
    covariance.sigmas.push_back(std::sqrt(entries[i].values[i]));
  }
  covariance.correlation.assign(n * n, 1);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double entry = entries[j].values[i];
      const double most = covariance.sigmas[i] * covariance.sigmas[j];
      if (std::abs(entry - entries[i].values[j]) > rounding * std::max(most, std::abs(entry)))
        throw Error(fmt::format(
            "{0} is not symmetric: row {1}, column {2} has {3}, but row {2}, column {1} has {4}",
            table.name(), i + 1, j + 1, entry, entries[i].values[j]));
      if (std::abs(entry) > (1 + rounding) * most)
        throw Error(fmt::format("{} is impossible: row {}, column {} gives a correlation of {}",
                                table.name(), i + 1, j + 1, brief(entry / most)),
                    "its diagonal holds variances, which are the squares of the uncertainties");
      covariance.correlation[i * n + j] = covariance.correlation[j * n + i] =
          entry == 0 ? 0 : std::clamp(entry / most, -1.0, 1.0);
    }
  }
  require_possible(covariance);
  return covariance;
}

void add_covariance(std::vector<Statement>& statements, const Covariance& covariance) {
  const std::vector<std::string> undefined_names = free_names(statements);
  std::vector<std::string> names = covariance.names;
  for (std::string& name : names) name = as_in_job(name, statements, covariance.names);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    if (std::ranges::count(names, name) > 1)
      throw Error(fmt::format("{} names {} twice", covariance.file, name));
    if (std::ranges::contains(undefined_names, name))
      throw Error(
          fmt::format("{} gives the uncertainty of {}, but not its value", covariance.file, name),
          fmt::format("add it, as in {0}=5, or {0}=@{0} for a column", name));
    const auto input = std::ranges::find(statements, name, &Statement::name);
    if (input == statements.end()) continue;
    if (input->kind != Statement::Kind::input || !input->quantity.is_bare())
      throw Error(input->spot(*input->text),
                  fmt::format("{} gives the uncertainty of {}, so it takes a plain value",
                              covariance.file, name));
    Uncertainty& u =
        input->quantity.uncertainties.emplace_back(Uncertainty{{covariance.sigmas[i]}});
    if (const std::string& unit = covariance.units[i];
        !unit.empty() && unit != input->quantity.unit.text)
      give_unit(u, parse_unit({unit, unit}), input->quantity);
    found.push_back(i);
  }
  if (found.empty())
    throw Error(fmt::format("the job has none of the inputs that {} names: {}", covariance.file,
                            listed(covariance.names)),
                "for the covariance of a column's rows, leave out its header");
  for (const std::size_t i : found) {
    for (const std::size_t j : found) {
      const double r = covariance.correlation[i * covariance.names.size() + j];
      if (j >= i || r == 0) continue;
      statements.emplace_back(correlation_statement(names[j], names[i], r)).correlation.rounding =
          rounding;
    }
  }
}

}  // namespace errprop
