#include "output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace errprop {

void write_output(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, text.data(), text.size());
    if (count < 0) {
      throw Error("can't write the output: " + std::generic_category().message(errno), {},
                  Error::Kind::computation);
    }
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_diagnostic(std::string_view text) {
  if (!text.empty()) (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

void write(const Printout& printout) {
  write_output(printout.output);
  write_diagnostic(printout.diagnostics);
}

}  // namespace errprop
