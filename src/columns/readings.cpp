#include "columns/readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "columns/pairing.hpp"
#include "errprop/limits.hpp"
#include "model/readings.hpp"

namespace errprop {

std::vector<Statement> read_readings(Source& table, const std::vector<std::string>& names,
                                     const Options& options) {
  std::vector<Statement> statements;
  for (const std::string& name : names) {
    const auto column = find_column(table, name, names);
    if (column)
      bind_columns(statements.emplace_back(column_input(table, name, *column, false)), table);
  }
  for (const Statement& input : statements) {
    if (const std::string errors = fmt::format("{}_err", input.name);
        find_column(table, errors, names) && std::ranges::count(names, errors) == 0) {
      options.notify({NoteCode::ignored_errors,
                      fmt::format("{} is not used: the uncertainty of readings comes from their "
                                  "scatter. To weigh them, use --fit with {}=mean",
                                  errors, input.name),
                      Severity::warning});
    }
  }
  if (statements.empty()) {
    if (names.empty())
      throw Error(fmt::format("the job names no column of {}", table.name()),
                  "name one in a formula; @ is for --csv and --fit");
    if (!table.has_header())
      throw Error(fmt::format("{} has no header", table.name()),
                  "name its columns in a first line");
    refuse_missing_column(table, names[0]);
  }
  if (statements.size() > limits::reading_columns) {
    throw Error(fmt::format("the job uses too many columns of readings: the limit is {}",
                            limits::reading_columns));
  }
  std::vector<Series> series = load_series(table, statements, {}, options, true);
  if (series[0].values.size() < 2) {
    throw Error(fmt::format(
        "{} has fewer than two complete rows, which it takes to estimate an uncertainty",
        table.name()));
  }
  std::vector<std::vector<double>> deviations;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (!series[i].sigmas.empty())
      throw Error(fmt::format("the readings of {} must be plain numbers", statements[i].name));
    Quantity& quantity = statements[i].quantity;
    quantity.value = {};
    for (std::size_t row = 0; row < series[i].values.size(); ++row)
      quantity.readings.push_back({series[i].values[row], series[i].digits[row]});
    deviations.push_back(deviations_of(quantity.readings, quantity.readings[0].precise()));
    for (std::size_t j = 0; j < i; ++j)
      statements.push_back(correlation_statement(statements[j].name, statements[i].name,
                                                 correlation_of(deviations[j], deviations[i])));
  }
  return statements;
}

}  // namespace errprop
