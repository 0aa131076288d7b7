#include "modes.hpp"
#include <unistd.h>
#include <algorithm>
#include <utility>
#include "errprop/errprop.hpp"
#include "errprop/limits.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace errprop {
namespace {

constexpr int status_failed = static_cast<int>(Error::Kind::computation);
constexpr int status_not_linear = 3;

int status_of(const Command& command, bool has_failed, bool is_linear) {
  return has_failed ? status_failed : command.strict && !is_linear ? status_not_linear : 0;
}

bool is_linear(const Report& report) {
  return std::ranges::all_of(report.results, &Result::linear_holds) &&
         std::ranges::all_of(report.fits,
                             [](const Fit& fit) { return !fit.chosen || fit.warnings.empty(); });
}

/// The command's options, with notes and progress going to standard error.
Options options_of(const Command& command, const Printer& printer, ProgressBar& bar) {
  Options options = command.options;
  options.details = printer.needs_details() || command.plot;
  options.shares = printer.needs_shares() || command.plot;
  options.notify = [&](const Note& note) {
    bar.clear();
    write(command.printer.print(note));
  };
  options.progress = [&](std::uint64_t done, std::uint64_t planned) {
    bar.show(static_cast<double>(done) / static_cast<double>(planned), done, "draws");
  };
  return options;
}

std::optional<Table> readings_of(const Command& command) {
  if (!command.readings) return std::nullopt;
  return command.table(*command.readings);
}

Job job_of(const Command& command, ProgressBar& bar) {
  return Job(command.words, options_of(command, command.printer, bar),
             {command.file, readings_of(command)});
}

}  // namespace

int run_job(const Command& command) {
  ProgressBar bar;
  const Report report = command.fit ? job_of(command, bar).fit(command.table(*command.fit))
                        : command.file || command.readings
                            ? job_of(command, bar).evaluate()
                            : evaluate(command.words, options_of(command, command.printer, bar));
  bar.clear();
  Printout printout = command.printer.print(report);
  printout.output.insert(0, command.printer.header(report.coverage));
  write(printout);
  if (command.plot) write_plot(report, *command.plot, command.printer.style);
  return status_of(command, false, is_linear(report));
}

int run_batch(const Command& command, const std::string& path) {
  ProgressBar bar;
  Printer printer = command.printer;
  printer.style.batch = true;
  Report plotted{.coverage = coverage_of(command.options)};
  std::string header = printer.header(plotted.coverage);
  bool has_failed = false;
  bool all_linear = true;
  const Batch batch{path, command.words, options_of(command, printer, bar), readings_of(command),
                    printer};
  batch.run([&](std::vector<Batch::Line>& lines) {
    Printout all{std::exchange(header, {})};
    for (Batch::Line& line : lines) {
      all.output += line.printout.output;
      all.diagnostics += line.printout.diagnostics;
      auto* report = std::get_if<Report>(&line.answer);
      has_failed |= report == nullptr;
      if (report == nullptr) continue;
      all_linear &= is_linear(*report);
      if (command.plot && plotted.results.size() <= limits::plot_panels)
        std::ranges::move(report->results, std::back_inserter(plotted.results));
    }
    write(all);
  });
  if (command.plot) write_plot(plotted, *command.plot, printer.style);
  return status_of(command, has_failed, all_linear);
}

int run_table(const Command& command, const std::string& path) {
  ProgressBar bar;
  const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  const auto write_piece = [&](std::string_view text, std::size_t rows, double fraction) {
    write_output(text);
    if (!shares_terminal) bar.show(fraction, rows, "rows");
  };
  const RowCounts counts =
      job_of(command, bar).rows(command.table(path), {write_piece, command.write_header});
  if (counts.failed != 0) {
    Error error(counts.cause, counts.failed > 1 ? "the flag column says why each row failed" : "");
    error.place = (path == "-" ? "stdin" : path) + ":" + std::to_string(counts.failed_line);
    write(command.printer.print(error));
  }
  return status_of(command, counts.failed != 0, counts.other_method == 0);
}

}  // namespace errprop
