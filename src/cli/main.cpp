#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "base/file.hpp"
#include "cli/help.hpp"
#include "cli/modes.hpp"

namespace errprop {
namespace {

int run(Command command) {
  if (command.csv) return run_table(command);
  if (command.statements.empty() && !command.file && !command.fit) {
    if (isatty(STDIN_FILENO) != 0) {
      write_diagnostic(fmt::format("{}{}{}", help::summary, help::examples, help::more));
      return static_cast<int>(Error::Kind::input);
    }
    command.file = "-";
  }
  return command.file && !command.fit ? run_batch(command) : run_job(command);
}

int run(const std::vector<std::string>& arguments) {
  Style style{.ascii = std::ranges::find(arguments, "--ascii") != arguments.end()};
  const auto fail = [&](const Error& error) {
    write_diagnostic(render_error(error, error.place, style));
    return static_cast<int>(error.kind);
  };
  try {
    std::optional<Command> command = read_command(arguments);
    if (!command) return 0;
    style = diagnostic_style(*command);
    return run(*std::move(command));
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
  return errprop::run({words + 1, words + count});
}
