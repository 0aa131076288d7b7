#include "language/script.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "errprop/limits.hpp"
#include "language/words.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

bool is_question(const Statement& statement) {
  return (statement.kind == Kind::formula && !is_value(statement)) ||
         statement.kind == Kind::probability;
}

std::vector<Statement> those(std::vector<Statement> statements, bool questions) {
  std::erase_if(statements,
                [&](const Statement& statement) { return is_question(statement) != questions; });
  return statements;
}

/// Whether the text is a formula, well formed or not, as far as can be told.
bool seems_formula(const std::string& text) {
  try {
    return is_question(parse_statement(text));
  } catch (const Error&) {
    return defined_name(text).empty() && !text.starts_with("corr(") && !text.starts_with("given(");
  }
}

/// Of a line that can't be split: each `name=`, and each `--corr x,y`.
std::vector<std::string> rough_statements(std::string_view line) {
  std::vector<std::string> texts;
  line = line.substr(0, line.find('#'));
  for (; !line.empty(); line.remove_prefix(std::max<std::size_t>(name_length(line), 1))) {
    if (line.starts_with("--corr"))
      texts.push_back("corr(" + std::string(line.substr(6, line.find('=', 7) - 6)));
    if (const std::string_view name = defined_name(line); !name.empty())
      texts.push_back(std::string(name) + "=");
  }
  return texts;
}

/// The names that a line would have defined for later ones, had it not failed.
std::vector<std::string> lost_names(std::vector<std::string> texts) {
  if (std::ranges::any_of(texts, seems_formula)) {
    std::erase_if(texts, [](const std::string& text) { return !seems_formula(text); });
  }
  std::vector<std::string> names;
  for (std::string_view text : texts) {
    if (!defined_name(text).empty()) names.emplace_back(defined_name(text));
    if (!text.starts_with("corr(") && !text.starts_with("given(")) continue;
    // Without what it says of them, its inputs aren't what the file means.
    for (text.remove_prefix(text.find('(')); !text.empty();
         text.remove_prefix(std::max<std::size_t>(name_length(text), 1))) {
      if (name_length(text) != 0) names.emplace_back(text.substr(0, name_length(text)));
    }
  }
  return names;
}

}  // namespace

Script::Script(LineReader& lines, std::vector<Statement> arguments)
    : lines_(&lines),
      last_line_(those(arguments, true)),
      scope_(those(std::move(arguments), false)) {}

std::optional<Script::Line> Script::next() {
  const auto line = lines_->next();
  const std::size_t number = line ? lines_->number() : 0;
  try {
    if (line) return Line{number, read(*line)};
    const auto unreported = std::exchange(unreported_, std::nullopt);
    if (!last_line_.empty()) return Line{0, scope_.read_line(std::exchange(last_line_, {}))};
    if (unreported && !unreported->empty())
      return Line{0, scope_.read_line(parse_statements(*unreported))};
    return std::nullopt;
  } catch (const Error& error) {
    unreported_.reset();
    return Line{number, error};
  }
}

BoundJob Script::read(std::string_view line) {
  std::vector<std::string> texts;
  try {
    texts = statements_of_line(line,
                               [&](std::string_view name) { return scope_.find(name) != nullptr; });
    if (texts.empty()) return {};
    BoundJob job = scope_.read_line(parse_statements(texts, comment_of(line)));
    if (!job.asks_nothing() || (unreported_ && unreported_->size() > limits::results))
      unreported_.reset();
    for (const std::string& text : texts) {
      const std::string_view name = defined_name(text);
      if (unreported_ && !name.empty() && name[0] != '_' && scope_.find(name) &&
          scope_.find(name)->statement.kind != Kind::function &&
          std::ranges::find(*unreported_, name) == unreported_->end()) {
        unreported_->emplace_back(name);
      }
    }
    return job;
  } catch (const Error&) {
    if (texts.empty()) texts = rough_statements(line);
    for (const std::string& name : lost_names(texts)) scope_.forget(name);
    throw;
  }
}

std::vector<std::string> undefined_names(const std::vector<std::string>& lines,
                                         const std::vector<Statement>& arguments) {
  std::set<std::string> shared;
  for (const Statement& argument : arguments) {
    if (is_value(argument)) shared.emplace(argument.name);
  }
  std::vector<std::string> names;
  const auto note = [&](const std::vector<Statement>& statements) {
    for (const std::string& name : free_names(statements)) {
      if (shared.insert(name).second) names.push_back(name);
    }
    const bool asks = std::ranges::any_of(statements, is_question);
    for (const Statement& s : statements) {
      if (s.kind == Kind::formula || s.kind == Kind::function || (s.kind == Kind::input && !asks))
        shared.emplace(s.name);
    }
  };
  for (const std::string& line : lines) {
    try {
      note(parse_statements(statements_of_line(line, {})));
    } catch (const Error&) {
      continue;  // reported when the line runs
    }
  }
  note(arguments);
  return names;
}

}  // namespace errprop
