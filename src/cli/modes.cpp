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

Sources sources_of(const Command& command) {
  const auto table = [&](const std::string& path) { return command.table(path); };
  return {command.file,
          command.readings.transform(table),
          command.draws.transform(table),
          command.covariance.transform(table),
          command.saved,
          command.csv ? command.fit.transform(table) : std::nullopt};
}

Job job_of(const Command& command, ProgressBar& bar) {
  return Job(command.words, options_of(command, command.printer, bar), sources_of(command));
}

int print(const Command& command, const Report& report, ProgressBar& bar) {
  bar.clear();
  if (!report.has_values && (command.plot || command.strict))
    throw Error("--plot and --strict need the values of the inputs");
  Printout printout = command.printer.print(report);
  printout.output.insert(0, command.printer.header(report.coverage));
  write(printout);
  if (command.plot) write_plot(report, *command.plot, command.printer.style);
  return status_of(command, false, is_linear(report));
}

int print_groups(const Command& command, const Job& job, const TableFile& table, ProgressBar& bar) {
  bool has_failed = false;
  bool all_linear = true;
  job.groups(table, {command.by, command.fits()}, [&](const Group& group) {
    bar.clear();
    write(command.printer.print(group));
    const auto* report = std::get_if<Report>(&group.answer);
    has_failed |= report == nullptr;
    all_linear &= report == nullptr || is_linear(*report);
  });
  return status_of(command, has_failed, all_linear);
}

int write_table(const Command& command, const Job& job, const TableFile& table, ProgressBar& bar) {
  if (command.options.gum_terms) throw Error("--gum-terms describes one job, not a table's rows");
  if (command.printer.format != Format::text && command.printer.format != Format::csv) {
    throw Error(
        command.by.empty()
            ? "--csv writes a table like the one that it reads, in no other format"
            : "--by writes a table like the one that it reads, or JSON for sums, means and fits",
        "a job whose results are all sums or means has a report; a leading _ hides a helper");
  }
  const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  const auto write_piece = [&](std::string_view text, std::size_t rows, double fraction) {
    write_output(text);
    if (!shares_terminal) bar.show(fraction, rows, "rows");
  };
  const TableOutput output{write_piece, command.write_header};
  const RowCounts counts = command.by.empty()
                               ? job.rows(table, output)
                               : job.groups(table, {command.by, command.fits()}, output);
  if (counts.failed != 0) {
    Error error(counts.cause, counts.failed > 1 ? "the flag column says why each row failed" : "");
    if (counts.failed_line != 0)
      error.place =
          (table.path == "-" ? "stdin" : table.path) + ":" + std::to_string(counts.failed_line);
    write(command.printer.print(error));
  }
  return status_of(command, counts.failed != 0, counts.other_method == 0);
}

}  // namespace

int run_job(const Command& command) {
  ProgressBar bar;
  return print(command,
               sources_of(command).has_inputs()
                   ? job_of(command, bar).evaluate()
                   : evaluate(command.words, options_of(command, command.printer, bar)),
               bar);
}

int run_batch(const Command& command, const std::string& path) {
  ProgressBar bar;
  Printer printer = command.printer;
  printer.style.batch = true;
  Report plotted{.coverage = coverage_of(command.options)};
  std::string header = printer.header(plotted.coverage);
  bool has_failed = false;
  bool all_linear = true;
  const Batch batch{path, command.words, options_of(command, printer, bar), sources_of(command),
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
  const Job job = job_of(command, bar);
  const TableFile table = command.table(path);
  const bool has_reports = command.fits() || job.is_reduction();
  if (has_reports && command.by.empty())
    return print(command, command.fits() ? job.fit(table) : job.reduce(table), bar);
  if (command.plot) throw Error("--plot describes one job, not a table's rows");
  return has_reports && command.printer.format == Format::json
             ? print_groups(command, job, table, bar)
             : write_table(command, job, table, bar);
}

}  // namespace errprop
