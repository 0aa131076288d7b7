#include "cli/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/lines.hpp"
#include "language/words.hpp"
#include "table/readings.hpp"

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

std::vector<Statement> readings_for(const std::vector<std::string>& names, const Command& command) {
  if (!command.readings) return {};
  return read_readings(*command.readings, names, command.dialect,
                       [&](const std::string& note) { write_note(note, command); });
}

std::vector<Statement> gather_statements(const Command& command) {
  std::vector<Statement> statements = parse_statements(command.statements);
  if (command.file) {
    const std::vector<Statement> model = read_model_file(*command.file, statements);
    statements.insert(statements.begin(), model.begin(), model.end());
  }
  if (command.readings)
    std::ranges::move(readings_for(free_names(statements), command),
                      std::back_inserter(statements));
  return statements;
}

void write_note(const std::string& note, const Command& command) {
  if (!command.style.quiet || note.starts_with("warning"))
    write_diagnostic(command.style.finish(fmt::format("errprop: {}\n", note)));
}

}  // namespace errprop
