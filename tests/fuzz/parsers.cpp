#include "fuzz/parsers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/text.hpp"
#include "fit/fitting.hpp"
#include "language/make_problem.hpp"
#include "language/script.hpp"
#include "language/words.hpp"
#include "propagation/propagate.hpp"
#include "report/formats.hpp"
#include "table/apply.hpp"

namespace errprop::test {
namespace {

std::string file_holding(std::string_view text) {
  static const int descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, text.data(), text.size(), 0) < 0)
    std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void render(const Report& report) {
  for (const Format& format : formats())
    (void)format.render(report, {.budget = true, .histogram = true});
}

void run_lines(std::string_view text, const Options& options, bool answers) {
  LineReader lines(file_holding(text));
  Script script(lines, {});
  while (auto line = script.next()) {
    if (const Error* error = std::get_if<Error>(&line->job)) (void)render_error(*error, "", {});
    if (Job* job = std::get_if<Job>(&line->job); answers && job != nullptr && !job->asks_nothing())
      render(propagate(make_problem(std::move(*job)), options));
  }
}

}  // namespace

void exercise(const std::string& bytes) {
  if (bytes.empty()) return;
  const std::string_view text = std::string_view(bytes).substr(1);
  const std::string_view job = text.substr(0, text.find('\n'));
  const std::string_view table = text.substr(std::min(job.size() + 1, text.size()));
  const Options options{.method = bytes[0] == 'l' ? Method::linear : Method::automatic,
                        .density = true,
                        .samples = 1024,
                        .threads = 1};
  const Notify ignore = [](const std::string&) {};
  try {
    if (bytes[0] == 'u') {
      const std::string typed = as_typed(text);
      (void)parse_unit({typed, typed});
    } else if (bytes[0] == 't' || bytes[0] == 'l') {
      const TableRequest request{.path = file_holding(table),
                                 .notify = ignore,
                                 .write = [](std::string_view, std::size_t, double) {}};
      apply_to_table(parse_statements(statements_of_arguments({std::string(job)})), request,
                     options);
    } else if (bytes[0] == 'f') {
      render(fit_and_propagate(parse_statements(statements_of_line(job, {})),
                               {.path = file_holding(table), .notify = ignore}, options));
    } else {
      run_lines(text, options, bytes[0] == 'b');
    }
  } catch (const Error& error) {
    (void)render_error(error, "", {});
  }
}

}  // namespace errprop::test
