#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/pipeline.hpp"
#include "cli/modes.hpp"
#include "cli/sources.hpp"
#include "language/make_problem.hpp"
#include "language/script.hpp"
#include "propagation/propagate.hpp"
#include "report/plot.hpp"

namespace errprop {
namespace {

using Lines = std::vector<Script::Line>;

struct Outcome {
  Printout printout;
  bool has_failed = false;
  std::vector<Result> to_plot;
};

class Batch {
 public:
  explicit Batch(const Command& command)
      : command_(command),
        style_(command.style),
        lines_(command.file.value()),
        script_(lines_, arguments()) {
    style_.batch = true;
    if (command.format->header != nullptr)
      header_ = command.format->header(style_, coverage_of(command.options));
  }

  int run() {
    run_in_order(
        thread_count(command_.options.threads), [&] { return next_lines(); },
        [&] { return [&](Lines lines) { return answer(std::move(lines)); }; },
        [&](Outcome outcome) { print(std::move(outcome)); });
    if (!has_answered_) {
      throw Error(fmt::format("{} holds nothing to calculate", lines_.name()),
                  "give a formula, as in: errprop x/y x=10±1 y=2±0.1");
    }
    for (const std::string& name : script_.unused()) {
      if (std::ranges::none_of(command_.statements, [&](const std::string& text) {
            return text == name || defined_name(text) == name;
          }))
        continue;
      const Warning warning{WarningCode::unused_input,
                            "No line uses it. Check its spelling, or leave it out."};
      write_diagnostic(render_warnings({.results = {{.name = name, .warnings = {warning}}}}, "",
                                       diagnostic_style(command_)));
    }
    if (command_.plot) write_plot(plotted_, *command_.plot, style_);
    return has_failed_ ? status_failed : command_.strict && !is_linear_ ? status_not_linear : 0;
  }

 private:
  std::vector<Statement> arguments() {
    std::vector<Statement> statements = parse_statements(command_.statements);
    if (!command_.readings) return statements;
    std::ranges::move(readings_for(undefined_names(lines_.look_ahead(), statements), command_),
                      std::back_inserter(statements));
    return statements;
  }

  /// The lines that have arrived. Waiting for more would leave a coprocess without its answer.
  std::optional<Lines> next_lines() {
    const std::size_t most = command_.options.samples || command_.options.budget ? 1 : 32;
    Lines lines;
    while (lines.size() < most && (lines.empty() || lines_.has_line())) {
      std::optional<Script::Line> line = script_.next();
      if (!line) break;
      const Job* job = std::get_if<Job>(&line->job);
      if (job == nullptr || !job->asks_nothing()) lines.push_back(*std::move(line));
    }
    return lines.empty() ? std::nullopt : std::optional(std::move(lines));
  }

  [[nodiscard]] Outcome answer(Lines&& lines) const {
    Options options = command_.options;
    // The other cores have lines of their own, unless the lines are few or long.
    options.threads = lines.size() > 8 ? 1 : std::min(thread_count(options.threads), 32U);
    Outcome outcome;
    for (auto& [number, job] : lines) {
      const std::string place = number == 0 ? "" : fmt::format("{}:{}", lines_.name(), number);
      try {
        if (const Error* error = std::get_if<Error>(&job)) throw Error(*error);
        Report report = propagate(make_problem(std::get<Job>(std::move(job))), options);
        report.line = number;
        outcome.printout.add(report, place, command_, style_);
        if (command_.plot) std::ranges::move(report.results, std::back_inserter(outcome.to_plot));
      } catch (const Error& error) {
        outcome.has_failed = true;
        outcome.printout.diagnostics += render_error(error, place, diagnostic_style(command_));
        if (command_.format->failure != nullptr)
          outcome.printout.output += command_.format->failure(error, number, style_);
      }
    }
    return outcome;
  }

  void print(Outcome outcome) {
    write_output(std::exchange(header_, {}) + outcome.printout.output);
    write_diagnostic(outcome.printout.diagnostics);
    has_answered_ = true;
    has_failed_ |= outcome.has_failed;
    is_linear_ &= outcome.printout.is_linear;
    for (Result& result : outcome.to_plot) {
      if (plotted_.results.size() <= limits::plot_panels)
        plotted_.results.push_back(std::move(result));
    }
  }

  const Command& command_;
  Style style_;
  LineReader lines_;
  Script script_;
  std::string header_;
  Report plotted_{.coverage = coverage_of(command_.options)};
  bool has_answered_ = false;
  bool has_failed_ = false;
  bool is_linear_ = true;
};

}  // namespace

int run_batch(const Command& command) { return Batch(command).run(); }

}  // namespace errprop
