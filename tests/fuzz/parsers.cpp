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

void ignore(std::string_view, std::size_t, double) {}

void run_on_file(char mode, std::string_view line, const TableFile& file, const Options& options) {
  const std::vector<std::string> words = statements_of_line(line, {});
  const auto supplied = [&](const Sources& sources) {
    render(Job(words, options, sources).evaluate());
  };
  switch (mode) {
    case 't':
    case 'l': return (void)Job(words, options).rows(file, {ignore});
    case 'f': return render(Job(words, options).fit(file));
    case 's': return render(Job(words, options).reduce(file));
    case 'g':
    case 'h': return (void)Job(words, options).groups(file, {{"g"}, mode == 'h'}, {ignore});
    case 'k': return (void)Job(words, options, {.calibration = file}).rows(file, {ignore});
    case 'r': return supplied({.readings = file});
    case 'd': return supplied({.draws = file});
    case 'c': return supplied({.covariance = file});
    default: return supplied({.saved = {file.path}});
  }
}

}  // namespace

void exercise(const std::string& bytes) {
  if (bytes.empty()) return;
  const char mode = bytes[0];
  const std::string_view text = std::string_view(bytes).substr(1);
  const std::string_view job = text.substr(0, text.find('\n'));
  const std::string_view file = text.substr(std::min(job.size() + 1, text.size()));
  const bool has_working = mode == 'w';
  const Options options{.method = mode == 'l' || has_working ? Method::linear : Method::automatic,
                        .budget = has_working || mode == 'l',
                        .steps = has_working,
                        .target = has_working ? std::optional(Target{0.01, true}) : std::nullopt,
                        .density = true,
                        .samples = 1024,
                        .threads = 1};

  try {
    if (mode == 'u') {
      const std::string typed = as_typed(text);
      (void)parse_unit({typed, typed});
    } else if ("tlfsghkrdcj"sv.contains(mode)) {
      run_on_file(mode, job, {file_holding(file)}, options);
    } else {
      run_lines(text, options, mode == 'b' || has_working);
    }
  } catch (const Error& error) {
    (void)Printer{}.print(error);
  }
}

}  // namespace errprop::test
