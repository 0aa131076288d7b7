#pragma once

// The ways to run a command. Each gives the exit status.

#include "cli/command.hpp"

namespace errprop {

inline constexpr int status_failed = static_cast<int>(Error::Kind::computation);
inline constexpr int status_not_linear = 3;

/// A one-liner, or a fit.
int run_job(const Command& command);
int run_batch(const Command& command);
int run_table(const Command& command);

/// The style for standard error.
inline Style diagnostic_style(const Command& command) {
  return {.ascii = command.style.ascii, .colour = command.colour_errors};
}

/// What a report adds to standard output and to standard error.
struct Printout {
  std::string output;
  std::string diagnostics;
  bool is_linear = true;

  /// `place` is "file:line", or empty.
  void add(const Report& report, std::string_view place, const Command& command,
           const Style& style);
};

}  // namespace errprop
