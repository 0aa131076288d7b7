#include "api/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/lines.hpp"
#include "columns/memory_source.hpp"
#include "columns/pairing.hpp"
#include "columns/readings.hpp"
#include "errprop/limits.hpp"
#include "language/words.hpp"
#include "supplied/draws.hpp"
#include "supplied/saved.hpp"
#include "table/file_source.hpp"

namespace errprop {
namespace {

std::vector<Statement> read_model_file(const std::string& path,
                                       const std::vector<Statement>& overriding) {
  std::vector<Statement> statements;
  std::set<std::string_view> names;
  const auto is_overridden = [&](const Statement& statement) {
    return std::ranges::any_of(overriding, [&](const Statement& given) {
      const bool are_alike =
          is_value(given) ? is_value(statement)
                          : given.kind == Statement::Kind::start && statement.kind == given.kind;
      return is_same_pair(given, statement) || (are_alike && given.name == statement.name);
    });
  };
  LineReader lines(path);
  while (const auto line = lines.next()) {
    try {
      for (Statement& statement :
           parse_statements(statements_of_line(
                                *line, [&](std::string_view name) { return names.contains(name); }),
                            comment_of(*line))) {
        if (is_overridden(statement)) continue;
        names.insert(statement.name);
        statements.push_back(std::move(statement));
      }
    } catch (Error& error) {
      error.place = lines.place();
      throw;
    }
  }
  return statements;
}

}  // namespace

void check(const Options& options) {
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw Error(cause);
  };
  require(options.coverage > 0 && options.coverage < 1, "the coverage must lie between 0 and 1");
  require(options.coverage_factor.value_or(1) > 0, "the coverage factor must be above 0");
  require(options.digits >= 0 && options.digits <= limits::digits,
          "digits must be from 1 to 15, or pdg_digits");
  require(options.samples != 0 && options.samples <= limits::draws,
          "samples must be from 1 to 1e10");
  require(options.threads <= limits::threads, "threads must be at most 1024");
  require(std::ranges::all_of(options.prior_odds,
                              [](double odds) { return odds > 0 && odds < infinity; }),
          "prior odds must be above 0");
  require(!options.target || (options.target->size > 0 && options.target->size < infinity),
          "a target must be above 0");
  require(options.notify != nullptr, "notify must be a function");
}

std::unique_ptr<Source> open(const Table& table, const std::vector<std::string>& names) {
  if (const auto* file = std::get_if<TableFile>(&table))
    return std::make_unique<FileSource>(*file, names);
  return std::make_unique<MemorySource>(std::get<Columns>(table));
}

std::optional<Covariance> add_supplied(std::vector<Statement>& statements, const Sources& sources,
                                       std::vector<std::string> names, const Options& options) {
  const auto open_for_names = [&](const Table& table) {
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::contains(statements, name, &Statement::name);
    });
    std::vector<std::string> wanted = column_names(statements);
    wanted.append_range(names);
    std::unique_ptr<Source> source = open(table, wanted);
    refuse_units_like_columns(statements, *source);
    return source;
  };
  std::optional<Covariance> covariance = sources.covariance.transform(
      [&](const TableFile& file) { return read_covariance(file, options); });
  if (covariance && !covariance->names.empty())
    add_covariance(statements, *std::exchange(covariance, std::nullopt));
  if (!sources.saved.empty()) add_saved(statements, sources.saved, names);
  if (sources.draws) add_draws(statements, *open_for_names(*sources.draws), names, options);
  if (sources.readings)
    read_readings(*open_for_names(*sources.readings), statements, names, options);
  return covariance;
}

void refuse_row_covariance(const std::optional<Covariance>& covariance) {
  if (!covariance) return;
  throw Error(fmt::format("{} has no header, so it is the covariance of a column's rows, which "
                          "only a fit or a job of sums and means can take",
                          covariance->file),
              "for that of some inputs, give it a header with their names");
}

std::vector<Statement> typed_statements(const std::vector<std::string>& words,
                                        const std::optional<std::string>& model_file) {
  std::vector<Statement> statements = parse_statements(statements_of_arguments(words));
  if (model_file)
    statements.insert_range(statements.begin(), read_model_file(*model_file, statements));
  return statements;
}

}  // namespace errprop
