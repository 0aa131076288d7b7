#include <fmt/format.h>
#include <unistd.h>

#include "cli/modes.hpp"
#include "cli/progress.hpp"
#include "cli/sources.hpp"
#include "report/quote.hpp"
#include "table/apply.hpp"

namespace errprop {
namespace {

std::string summary_of(const RowCounts& counts, Method method) {
  std::string text = fmt::format("{} row{}: ", counts.rows(), counts.rows() == 1 ? "" : "s");
  if (method == Method::automatic) {
    text += fmt::format("{} linear, {} sampled", counts.linear, counts.other_method);
  } else {
    text +=
        fmt::format("{} {} ({} with a warning in the flag)", counts.linear + counts.other_method,
                    method == Method::monte_carlo ? "sampled" : method_name(method), counts.warned);
  }
  text += fmt::format(", {} failed", counts.failed);
  return counts.comments == 0
             ? text
             : fmt::format("{}; {} starting with # passed through", text, counts.comments);
}

}  // namespace

int run_table(const Command& command) {
  ProgressBar bar;
  const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  const TableRequest request{.path = command.csv.value(),
                             .dialect = command.dialect,

                             .write_header = command.write_header,
                             .notify = [&](const std::string& note) { write_note(note, command); },
                             .write =
                                 [&](std::string_view text, std::size_t rows, double fraction) {
                                   write_output(text);
                                   if (!shares_terminal) bar.show(fraction, rows, "rows");
                                 }};
  const RowCounts counts = apply_to_table(gather_statements(command), request, command.options);
  bar.clear();
  write_note(summary_of(counts, command.options.method), command);
  if (counts.failed == 0) return command.strict && counts.other_method != 0 ? status_not_linear : 0;
  const Error error(counts.cause,
                    counts.failed > 1 ? "the flag column says why each row failed" : "");
  const std::string place =
      fmt::format("{}:{}", request.path == "-" ? "stdin" : request.path, counts.failed_line);
  write_diagnostic(render_error(error, place, diagnostic_style(command)));
  return status_failed;
}

}  // namespace errprop
