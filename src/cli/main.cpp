#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "help.hpp"
#include "modes.hpp"
#include "output.hpp"

namespace errprop {
namespace {

int run(const Command& command) {
  if (command.csv) return run_table(command, *command.csv);
  if (command.fit) return run_table(command, *command.fit);
  if (command.file) return run_batch(command, *command.file);
  if (!command.words.empty()) return run_job(command);
  if (isatty(STDIN_FILENO) == 0) return run_batch(command, "-");
  write_diagnostic(fmt::format("{}{}{}", help::summary, help::examples, help::more));
  return static_cast<int>(Error::Kind::input);
}

int run(const std::vector<std::string>& arguments) {
  Printer printer{.style = {.ascii = std::ranges::find(arguments, "--ascii") != arguments.end()}};
  const auto fail = [&](const Error& error) {
    write_diagnostic(printer.print(error).diagnostics);
    return static_cast<int>(error.kind);
  };
  try {
    const std::optional<Command> command = read_command(arguments);
    if (!command) return 0;
    printer = command->printer;
    return run(*command);
  } catch (const Error& error) {
    return fail(error);
  } catch (const std::bad_alloc&) {
    return fail(Error("there is not enough memory for this job", {}, Error::Kind::computation));
  } catch (const std::exception&) {
    return fail(Error("errprop has met a fault of its own", "please report this command",
                      Error::Kind::computation));
  }
}

}  // namespace
}  // namespace errprop

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  // Each line of a batch frees what the next one needs. Handing that back to the system between
  // them would take longer than the arithmetic.
  constexpr int kept_bytes = 1 << 22;
  mallopt(M_TRIM_THRESHOLD, kept_bytes);
  mallopt(M_MMAP_THRESHOLD, kept_bytes);
  return errprop::run({words + 1, words + count});
}
