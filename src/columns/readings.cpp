#include "columns/readings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "columns/load.hpp"
#include "columns/pairing.hpp"
#include "columns/spellings.hpp"
#include "errprop/limits.hpp"
#include "model/readings.hpp"

namespace errprop {

namespace {

/// An input such as g=@"Acceleration z", which may have further uncertainties that are typed.
bool is_of_readings(const Statement& input) {
  return input.kind == Statement::Kind::input && input.quantity.value.is_column();
}

void warn_of_errors(const Source& table, const Statement& input,
                    const std::vector<std::size_t>& used, const Options& options) {
  for (const ErrorColumns& errors :
       find_errors(table, table.used_columns()[input.quantity.value.slot], used).found) {
    if (std::ranges::contains(used, errors.plus)) continue;
    options.notify({NoteCode::ignored_errors,
                    fmt::format("{} is not used: the uncertainty of readings comes from their "
                                "scatter. To weigh them, use --fit with {}=mean",
                                table.headings()[errors.plus].name, input.name),
                    Severity::warning});
  }
}

}  // namespace

void read_readings(Source& table, std::vector<Statement>& job,
                   const std::vector<std::string>& names, const Options& options) {
  std::vector<Statement> statements;
  std::ranges::copy_if(job, std::back_inserter(statements), is_of_readings);
  std::erase_if(job, is_of_readings);
  for (const std::string& name : names) {
    if (const auto column = find_column(table, name, names))
      statements.push_back(bare_column_input(table, name, *column));
  }
  for (Statement& input : statements) {
    if (input.columns().size() > 1)
      throw Error(input.spot(input.body),
                  "the uncertainty of readings comes from their scatter, and from no column");
    bind_columns(input, table);
  }
  for (const Statement& input : statements)
    warn_of_errors(table, input, table.used_columns(), options);
  if (statements.empty()) {
    if (names.empty())
      throw Error(fmt::format("the job names no column of {}", table.name()),
                  "name one in a formula, or as in x=@1");
    if (!table.has_header())
      throw Error(fmt::format("{} has no header", table.name()),
                  fmt::format("name its columns by position, as in {}=@1", names[0]));
    refuse_missing_column(table, names[0]);
  }
  if (statements.size() > limits::reading_columns) {
    throw Error(fmt::format("the job uses too many columns of readings: the limit is {}",
                            limits::reading_columns));
  }
  std::vector<Statement> bare = statements;
  for (Statement& input : bare)
    input.quantity = {{.value = input.quantity.value, .limit_flag = input.quantity.limit_flag}};
  std::vector<Series> series =
      std::move(load_inputs(table, problem_of_series(bare, {}), {}, options, true).series[0]);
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
    quantity.limit_flag.reset();
    for (std::size_t row = 0; row < series[i].values.size(); ++row)
      quantity.readings.push_back({series[i].values[row], series[i].digits[row]});
    deviations.push_back(deviations_of(quantity.readings, quantity.readings[0].precise()));
    // Their correlation would then hold for only a part of each uncertainty.
    if (series.size() > 1 && !statements[i].quantity.uncertainties.empty())
      throw Error(statements[i].quantity.spot,
                  "simultaneous readings take no further uncertainty here",
                  "add it in the formula, as an input of its own such as dx=0±0.1");
    for (std::size_t j = 0; j < i; ++j)
      statements.push_back(correlation_statement(statements[j].name, statements[i].name,
                                                 correlation_of(deviations[j], deviations[i])));
  }
  std::ranges::move(statements, std::back_inserter(job));
}

}  // namespace errprop
