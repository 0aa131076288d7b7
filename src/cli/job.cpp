#include <algorithm>

#include "base/file.hpp"
#include "cli/modes.hpp"
#include "cli/progress.hpp"
#include "cli/sources.hpp"
#include "fit/fitting.hpp"
#include "language/make_problem.hpp"
#include "propagation/propagate.hpp"
#include "report/plot.hpp"

namespace errprop {
namespace {

Report answer(const Command& command) {
  std::vector<Statement> statements = gather_statements(command);
  ProgressBar bar;
  Options options = command.options;
  options.progress = [&](std::uint64_t done, std::uint64_t planned) {
    bar.show(static_cast<double>(done) / static_cast<double>(planned), done, "draws");
  };
  if (!command.fit) return propagate(make_problem(make_job(std::move(statements))), options);
  const Notify notify = [&](const std::string& note) { write_note(note, command); };
  return fit_and_propagate(statements, {*command.fit, command.dialect, command.prior_odds, notify},
                           options);
}

}  // namespace

void Printout::add(const Report& report, std::string_view place, const Command& command,
                   const Style& style) {
  output += command.format->render(report, style);
  if (!command.format->shows_warnings(style))
    diagnostics += render_warnings(report, place, diagnostic_style(command));
  is_linear &= std::ranges::all_of(report.results, &Result::linear_holds) &&
               std::ranges::all_of(
                   report.fits, [](const Fit& fit) { return !fit.chosen || fit.warnings.empty(); });
}

int run_job(const Command& command) {
  const Report report = answer(command);
  Printout printout;
  if (command.format->header != nullptr)
    printout.output = command.format->header(command.style, report.coverage);
  printout.add(report, "", command, command.style);
  write_output(printout.output);
  write_diagnostic(printout.diagnostics);
  if (command.plot) write_plot(report, *command.plot, command.style);
  return command.strict && !printout.is_linear ? status_not_linear : 0;
}

}  // namespace errprop
