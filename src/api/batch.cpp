#include "errprop/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/arguments.hpp"
#include "base/pipeline.hpp"
#include "language/script.hpp"
#include "language/words.hpp"
#include "lowering/make_problem.hpp"
#include "propagation/propagate.hpp"

namespace errprop {
namespace {

using Questions = std::vector<Script::Line>;

/// Lines in one task: enough that handing them out costs nothing.
constexpr std::size_t lines_a_task = 32;
/// With no more lines than this at hand, other cores are idle, and may share each line's draws.
constexpr std::size_t few_lines = 8;
constexpr unsigned most_threads_a_line = 32;

/// The lines that have arrived. Waiting for more would leave a coprocess without its answer.
std::optional<Questions> next_lines(Script& script, const LineReader& lines, std::size_t most) {
  Questions questions;
  while (questions.size() < most && (questions.empty() || lines.has_line())) {
    std::optional<Script::Line> line = script.next();
    if (!line) break;
    const BoundJob* job = std::get_if<BoundJob>(&line->job);
    if (job == nullptr || !job->asks_nothing()) questions.push_back(*std::move(line));
  }
  return questions.empty() ? std::nullopt : std::optional(std::move(questions));
}

Batch::Line answer(Script::Line question, const std::string& file, const Options& options,
                   const std::optional<Printer>& printer) {
  const std::size_t number = question.number;
  const std::string place = number == 0 ? "" : fmt::format("{}:{}", file, number);
  try {
    if (const Error* error = std::get_if<Error>(&question.job)) throw Error(*error);
    Report report = propagate(make_problem(std::get<BoundJob>(std::move(question.job))), options);
    report.line = number;
    Printout printout = printer ? printer->print(report, place) : Printout{};
    return {number, std::move(report), std::move(printout)};
  } catch (Error& error) {
    error.place = place;
    return {number, error, printer ? printer->print(error, number) : Printout{}};
  }
}

}  // namespace

void Batch::run(const std::function<void(std::vector<Line>&)>& use) const {
  check(options);
  const std::vector<std::string> texts = statements_of_arguments(statements);
  LineReader lines(path);
  std::vector<Statement> arguments = parse_statements(texts);
  if (sources.has_inputs())
    refuse_row_covariance(
        add_supplied(arguments, sources, undefined_names(lines.look_ahead(), arguments), options));
  Script script(lines, std::move(arguments));

  const unsigned threads = thread_count(options.threads);
  const bool are_long = options.samples || options.budget;
  const auto answer_all = [&](Questions questions) {
    Options own = options;
    own.progress = nullptr;
    own.threads = questions.size() > few_lines ? 1 : std::min(threads, most_threads_a_line);
    std::vector<Line> answers;
    answers.reserve(questions.size());
    for (Script::Line& question : questions)
      answers.push_back(answer(std::move(question), lines.name(), own, printer));
    return answers;
  };
  bool has_answered = false;
  run_in_order(
      threads, [&] { return next_lines(script, lines, are_long ? 1 : lines_a_task); },
      [&] { return answer_all; },
      [&](std::vector<Line> answers) {
        has_answered = true;
        use(answers);
      });
  if (!has_answered) {
    throw Error(fmt::format("{} holds nothing to calculate", lines.name()),
                "give a formula, as in: errprop x/y x=10±1 y=2±0.1");
  }
  for (const std::string& name : script.unused()) {
    const auto defines = [&](const std::string& text) {
      return text == name || defined_name(text) == name;
    };
    if (std::ranges::none_of(texts, defines)) continue;
    options.notify({NoteCode::unused_input,
                    name + ": No line uses it. Check its spelling, or leave it out.",
                    Severity::warning});
  }
}

}  // namespace errprop
