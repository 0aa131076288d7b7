#include "api/arguments.hpp"
#include <algorithm>
#include <set>
#include "base/lines.hpp"
#include "columns/memory_source.hpp"
#include "columns/pairing.hpp"
#include "columns/readings.hpp"
#include "errprop/limits.hpp"
#include "language/words.hpp"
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
      for (Statement& statement : parse_statements(statements_of_line(
               *line, [&](std::string_view name) { return names.contains(name); }))) {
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
  require(options.notify != nullptr, "notify must be a function");
}

std::unique_ptr<Source> open(const Table& table, const std::vector<std::string>& names) {
  if (const auto* file = std::get_if<TableFile>(&table))
    return std::make_unique<FileSource>(*file, names);
  return std::make_unique<MemorySource>(std::get<Columns>(table));
}

void add_readings(std::vector<Statement>& statements, const Table& readings,
                  const std::vector<std::string>& names, const Options& options) {
  std::vector<std::string> wanted = column_names(statements);
  wanted.insert(wanted.end(), names.begin(), names.end());
  const std::unique_ptr<Source> table = open(readings, wanted);
  refuse_units_like_columns(statements, *table);
  read_readings(*table, statements, names, options);
}

std::vector<Statement> gather_statements(const std::vector<std::string>& words,
                                         const Sources& sources, const Options& options) {
  std::vector<Statement> statements = parse_statements(statements_of_arguments(words));
  if (sources.model_file) {
    const std::vector<Statement> model = read_model_file(*sources.model_file, statements);
    statements.insert(statements.begin(), model.begin(), model.end());
  }
  if (sources.readings)
    add_readings(statements, *sources.readings, free_names(statements), options);
  return statements;
}

}  // namespace errprop
