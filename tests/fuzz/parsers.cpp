#include "fuzz/parsers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/text.hpp"
#include "errprop/errprop.hpp"
#include "language/script.hpp"
#include "language/words.hpp"
#include "lowering/make_problem.hpp"
#include "propagation/propagate.hpp"

namespace errprop::test {
namespace {

std::string file_holding(std::string_view text) {
  static const int descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, text.data(), text.size(), 0) < 0)
    std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void render(const Report& report) {
  for (std::size_t i = 0; i < format_names().size(); ++i)
    (void)Printer{
        static_cast<Format>(i),
        {.budget = true, .histogram = true, .steps = true, .expanded = true, .rounds_up = true}}
        .print(report);
}

void run_lines(std::string_view text, const Options& options, bool answers) {
  LineReader lines(file_holding(text));
  Script script(lines, {});
  while (auto line = script.next()) {
    if (const Error* error = std::get_if<Error>(&line->job)) (void)Printer{}.print(*error);
    if (auto* job = std::get_if<BoundJob>(&line->job);
        answers && job != nullptr && !job->asks_nothing())
      render(propagate(make_problem(std::move(*job)), options));
  }
}

}  // namespace

void exercise(const std::string& bytes) {
  if (bytes.empty()) return;
  const std::string_view text = std::string_view(bytes).substr(1);
  const std::string_view job = text.substr(0, text.find('\n'));
  const std::string_view table = text.substr(std::min(job.size() + 1, text.size()));
  const bool has_working = bytes[0] == 'w';
  const Options options{
      .method = bytes[0] == 'l' || has_working ? Method::linear : Method::automatic,
      .budget = has_working,
      .steps = has_working,
      .target = has_working ? std::optional(Target{0.01, true}) : std::nullopt,
      .density = true,
      .samples = 1024,
      .threads = 1};

  try {
    if (bytes[0] == 'u') {
      const std::string typed = as_typed(text);
      (void)parse_unit({typed, typed});
    } else if (bytes[0] == 't' || bytes[0] == 'l') {
      Job({std::string(job)}, options)
          .rows(TableFile{file_holding(table)}, {[](std::string_view, std::size_t, double) {}});
    } else if (bytes[0] == 'f') {
      render(Job(statements_of_line(job, {}), options).fit(TableFile{file_holding(table)}));
    } else {
      run_lines(text, options, bytes[0] == 'b' || has_working);
    }
  } catch (const Error& error) {
    (void)Printer{}.print(error);
  }
}

}  // namespace errprop::test
